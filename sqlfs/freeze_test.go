package sqlfs_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

// pastTheTail is the size of a file that Freeze does not copy whole.
const pastTheTail = 2<<20 + 5000

func freeze(t *testing.T, files *sqlfs.FS, name string) *io.SectionReader {
	t.Helper()
	file := get(files.Open(name))
	t.Cleanup(func() { ok(t, file.Close()) })
	return get(file.Freeze())
}

func wantFrozen(t *testing.T, frozen io.Reader, want []byte) {
	t.Helper()
	if got, err := io.ReadAll(frozen); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("read %d bytes that are not the %d wanted, %v", len(got), len(want), err)
	}
}

func TestAFrozenFileOutlivesACommandThatRewritesIt(t *testing.T) {
	store := storetest.New(t)
	old := noise(1, pastTheTail)
	write(t, store.FS(), "a", string(old))
	usage := get(store.FS().Usage())
	frozen := freeze(t, store.FS(), "a")
	if now := get(store.FS().Usage()); now != usage {
		t.Errorf("freezing made %+v of %+v", now, usage)
	}
	run(t, storetest.Open(t, store.Path()), func(files *sqlfs.FS) {
		write(t, files, "a", string(noise(2, pastTheTail)))
		ok(t, files.Unlink("a"))
	})
	wantFrozen(t, frozen, old)
}

func TestAFrozenFileFailsWhenItsChunksAreGone(t *testing.T) {
	for name, next := range map[string][]byte{"deleted": nil, "their ids reused": noise(2, pastTheTail)} {
		t.Run(name, func(t *testing.T) {
			files := storetest.New(t).FS()
			write(t, files, "a", string(noise(1, pastTheTail)))
			frozen := freeze(t, files, "a")
			write(t, files, "a", string(next))
			_, err := io.ReadAll(frozen)
			wantError(t, err, syscall.ESTALE)
		})
	}
}

func TestAShortFrozenFileNeedsNoHistory(t *testing.T) {
	files := storetest.New(t).FS()
	for _, size := range []int{0, 1, 70_000, 1 << 20} {
		write(t, files, "a", string(noise(1, size)))
		frozen := freeze(t, files, "a")
		write(t, files, "a", "new")
		wantFrozen(t, frozen, noise(1, size))
	}
}

func TestAFrozenLogIsReadWhileItGrows(t *testing.T) {
	files := storetest.New(t).FS().Batched()
	content := noise(1, pastTheTail)
	write(t, files, "log", string(content))
	log := get(files.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0))
	defer log.Close()
	for _, size := range []int{10, 600, 600, 5000, 70_000} {
		frozen := freeze(t, files, "log")
		more := noise(2, size)
		get(log.Write(more))
		wantFrozen(t, frozen, content)
		content = append(content, more...)
	}
}

func TestAFrozenFileHasItsHolesAndItsUncommittedWrites(t *testing.T) {
	files := storetest.New(t).FS().Batched()
	file := get(files.Create("a"))
	defer file.Close()
	random := rand.New(rand.NewPCG(1, 2))
	get(file.WriteString("in the inode's row"))
	ok(t, file.Truncate(pastTheTail))
	for round := range 20 {
		get(file.WriteAt(noise(uint64(round), 1+random.IntN(3000)), 1<<16+random.Int64N(pastTheTail)))
		wantFrozen(t, get(file.Freeze()), get(files.ReadFile("a")))
	}
}

func TestAHugeSparseFileFreezes(t *testing.T) {
	const size = 8 << 40
	file := get(storetest.New(t).FS().Create("a"))
	defer file.Close()
	get(file.WriteAt([]byte("middle"), size/2))
	ok(t, file.Truncate(size))
	frozen := get(file.Freeze())
	if frozen.Size() != size {
		t.Errorf("the size is %d", frozen.Size())
	}
	wantFrozen(t, io.NewSectionReader(frozen, size/2-1, 8), []byte("\x00middle\x00"))
}

func TestASnapshotsFileFreezesAsItWas(t *testing.T) {
	store := storetest.New(t)
	write(t, store.FS(), "a", "old")
	ok(t, store.CreateSnapshot(t.Context(), "s"))
	write(t, store.FS(), "a", "newer")
	ok(t, iotest.TestReader(freeze(t, get(store.SnapshotFS("s")), "a"), []byte("old")))
}
