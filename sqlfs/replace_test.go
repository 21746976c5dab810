package sqlfs_test

import (
	"errors"
	"io"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

var regular = sqlfs.Node{Mode: sqlfs.TypeRegular | 0o666}

func TestAReplacementShowsOnlyWhenWholeAndHistoryTakesItBack(t *testing.T) {
	store := storetest.New(t)
	other, content := storetest.Open(t, store.Path()), string(noise(1, 200_000))
	write(t, store.FS(), "a", "old")
	before := treeOf(t, store.FS())
	logged := run(t, store, func(f *sqlfs.FS) {
		ok(t, f.Replace("a", regular, func(file *sqlfs.File) error {
			get(file.WriteString(content[:100_000]))
			ok(t, errors.Join(file.Flush(), other.GC(t.Context()), other.CreateSnapshot(t.Context(), "midway")))
			wantTree(t, other.FS(), before)
			_, err := file.WriteString(content[100_000:])
			return err
		}))
	})
	wantContent(t, other.FS(), "a", content)
	if mode := get(other.FS().Stat("a")).Mode; mode.Perm() != 0o644 || logged.ChangeCount != 1 {
		t.Errorf("mode %o, %+v", mode, logged)
	}
	after := treeOf(t, store.FS())
	undone := get(store.Undo(t.Context(), logged.ID, false))
	wantTree(t, store.FS(), before)
	get(store.Undo(t.Context(), undone.ID, false))
	wantTree(t, store.FS(), after)
	get(store.RestoreSnapshot(t.Context(), "midway"))
	wantTree(t, store.FS(), before)
}

func TestAReplacementThatFailsLeavesNothing(t *testing.T) {
	files := storetest.New(t).FS()
	write(t, files, "a", "old")
	before, usage := treeOf(t, files), get(files.Usage())
	for name, want := range map[string]error{
		"a": io.ErrUnexpectedEOF, "a/": syscall.ENOTDIR, "absent/a": syscall.ENOENT, "/tmp": syscall.EISDIR,
	} {
		wantError(t, files.Replace(name, regular, func(file *sqlfs.File) error {
			get(file.Write(noise(1, 200_000)))
			return io.ErrUnexpectedEOF
		}), want)
	}
	wantTree(t, files, before)
	if get(files.Usage()) != usage {
		t.Errorf("%+v became %+v", usage, get(files.Usage()))
	}
}

func TestAReplacementThatLostAWriteIsNotNamed(t *testing.T) {
	store := storetest.Open(t, closedWorkspace(t))
	for lost := false; !lost; {
		write(t, store.FS(), "a", "old")
		err := store.FS().Replace("a", regular, func(file *sqlfs.File) error {
			ok(t, store.FS().Flush())
			get(file.WriteString("new"))
			loseBatch(store)
			lost = get(file.Stat()).Size == 0
			return nil
		})
		if lost != (err != nil) {
			t.Fatalf("lost is %t, and the error %v", lost, err)
		}
	}
	wantContent(t, store.FS(), "a", "old")
}
