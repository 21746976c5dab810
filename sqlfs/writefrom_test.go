package sqlfs_test

import (
	"bytes"
	"io"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

// interlude is an empty reader that runs when its turn comes.
type interlude func()

func (i interlude) Read([]byte) (int, error) {
	i()
	return 0, io.EOF
}

func TestStreamedContentShowsOnlyWhenWholeAndHistoryTakesItBack(t *testing.T) {
	store := storetest.New(t)
	other := storetest.Open(t, store.Path())
	content := noise(1, 3<<20+100)
	ok(t, store.FS().WriteFile("a", noise(2, 200_000), 0o751))
	ok(t, store.FS().Link("a", "hard"))
	ok(t, store.FS().Symlink("a", "soft"))
	before := treeOf(t, store.FS())
	logged := run(t, store, func(files *sqlfs.FS) {
		midway := interlude(func() {
			ok(t, files.Flush())
			ok(t, other.GC(t.Context()))
			wantTree(t, other.FS(), before)
		})
		stream := io.MultiReader(bytes.NewReader(content[:2<<20]), midway, bytes.NewReader(content[2<<20:]))
		ok(t, files.WriteFileFrom("soft", stream, 0o666))
	})
	wantContent(t, other.FS(), "hard", string(content))
	if mode := get(other.FS().Stat("a")).Mode; mode.Perm() != 0o751 {
		t.Errorf("the mode is %o", mode)
	}
	after := treeOf(t, store.FS())
	undone := get(store.Undo(t.Context(), logged.ID, false))
	wantTree(t, store.FS(), before)
	get(store.Undo(t.Context(), undone.ID, false))
	wantTree(t, store.FS(), after)
}

func TestStreamedContentMakesTheTargetOfADanglingSymlink(t *testing.T) {
	files := storetest.New(t).FS()
	for _, content := range []string{"", "short", string(noise(1, 70_000))} {
		ok(t, files.Symlink("target", "link"))
		ok(t, files.WriteFileFrom("link", strings.NewReader(content), 0o666))
		wantContent(t, files, "target", content)
		if mode := get(files.Stat("target")).Mode; mode.Perm() != 0o644 {
			t.Errorf("the mode is %o", mode)
		}
		ok(t, files.Unlink("link"))
		ok(t, files.Unlink("target"))
	}
}

func TestAStreamThatFailsLeavesNothing(t *testing.T) {
	files := storetest.New(t).FS()
	write(t, files, "a", "old")
	before := treeOf(t, files)
	usage := get(files.Usage())
	for name, want := range map[string]error{
		"a": io.ErrUnexpectedEOF, "new": io.ErrUnexpectedEOF, "absent/a": syscall.ENOENT, "/tmp": syscall.EISDIR,
	} {
		broken := io.MultiReader(bytes.NewReader(noise(1, 2<<20)), iotest.ErrReader(io.ErrUnexpectedEOF))
		wantError(t, files.WriteFileFrom(name, broken, 0o666), want)
	}
	wantTree(t, files, before)
	if now := get(files.Usage()); now != usage {
		t.Errorf("%+v became %+v", usage, now)
	}
}
