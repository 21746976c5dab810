package sqlfs_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

const quota = 2_000_000

func smallStore(t *testing.T) *sqlfs.Store {
	store := storetest.New(t)
	ok(t, store.SetQuota(quota))
	return store
}

func TestTheFileAtRestStaysNearTheCapAndSpaceIsUsedAgain(t *testing.T) {
	for _, size := range []int{0, 700, 4200, 9000, 100000} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "w.db")
			store := get(sqlfs.Open(path, sqlfs.Options{Create: true}))
			ok(t, store.SetQuota(quota))
			var counts [2]int
			for round := range counts {
				run(t, store, func(f *sqlfs.FS) {
					err := f.Mkdir("d", 0o777)
					for ; err == nil; counts[round]++ {
						err = f.WriteFile(fmt.Sprint("d/", counts[round]), noise(uint64(round<<20+counts[round]), size), 0o666)
					}
					wantError(t, err, syscall.ENOSPC)
				})
				if used := get(store.FS().Usage()).Used; used > quota {
					t.Errorf("%d bytes are used", used)
				}
				run(t, store, func(f *sqlfs.FS) { ok(t, f.RemoveAll("d")) })
			}
			if counts[1] < counts[0]*8/10 {
				t.Errorf("files that fitted: %v", counts)
			}
			storetest.Check(t, store)
			ok(t, store.Close())
			if size := get(os.Stat(path)).Size(); size > quota*11/10 {
				t.Errorf("the file has %d bytes", size)
			}
		})
	}
}

func TestARefusedWriteChangesNothing(t *testing.T) {
	store := smallStore(t)
	write(t, store.FS(), "a", "old")
	wantError(t, store.FS().WriteFile("a", noise(1, quota), 0o666), syscall.ENOSPC)
	wantContent(t, store.FS(), "a", "old")
}

func TestHolesCopiesAndOverwritesAreFree(t *testing.T) {
	files := smallStore(t).FS()
	write(t, files, "sparse", "")
	ok(t, files.Truncate("sparse", 1<<40))
	file := get(files.Create("a"))
	defer file.Close()
	for seed := uint64(0); ; seed++ {
		if _, err := file.Write(noise(seed, 1<<16)); errors.Is(err, syscall.ENOSPC) {
			break
		}
	}
	ok(t, files.CopyFile("sparse", "sparse-copy", 0o666))
	get(file.WriteAt([]byte("x"), 70000))
	ok(t, files.CopyFile("a", "copy", 0o666))
}

func TestHistoryGivesWayAndSnapshotsDoNot(t *testing.T) {
	store, big := smallStore(t), quota*6/10
	write(t, store.FS(), "a", string(noise(1, big)))
	removal := run(t, store, func(f *sqlfs.FS) { ok(t, f.Unlink("a")) })
	write(t, store.FS(), "b", string(noise(2, big)))
	_, err := store.Undo(t.Context(), removal.ID, false)
	wantError(t, err, sqlfs.ErrNotKept)

	ok(t, store.CreateSnapshot(t.Context(), "s"))
	ok(t, store.FS().Unlink("b"))
	wantError(t, store.FS().WriteFile("c", noise(3, big), 0o666), syscall.ENOSPC)
	if info := get(store.Info(t.Context())); info.SnapshotBytes < int64(big) {
		t.Errorf("%+v", info)
	}
	wantContent(t, get(store.SnapshotFS("s")), "b", string(noise(2, big)))
}

func TestARunningCommandGivesUpItsOwnHistoryLast(t *testing.T) {
	store, big := smallStore(t), quota*6/10
	write(t, store.FS(), "a", string(noise(1, big)))
	logged := run(t, store, func(f *sqlfs.FS) {
		ok(t, f.Unlink("a"))
		write(t, f, "b", string(noise(2, big)))
	})
	if logged.Kept || logged.ChangeCount != -1 {
		t.Fatalf("%+v", logged)
	}
}

func TestGCShrinksTheFileAndDroppedHistoryLeavesNoTrace(t *testing.T) {
	path, secret := filepath.Join(t.TempDir(), "w.db"), []byte("hunter2-is-the-secret")
	store := get(sqlfs.Open(path, sqlfs.Options{Create: true}))
	write(t, store.FS(), "big", string(noise(1, 5<<20)))
	ok(t, store.FS().Unlink("big"))
	ok(t, store.GC(t.Context()))
	if size := get(os.Stat(path)).Size(); size > 1<<20 {
		t.Errorf("the file has %d bytes", size)
	}
	run(t, store, func(f *sqlfs.FS) {
		write(t, f, string(secret), string(secret))
		write(t, f, "long", string(bytes.Repeat(secret, 1000)))
	})
	run(t, store, func(f *sqlfs.FS) { ok(t, f.Unlink(string(secret))); ok(t, f.Unlink("long")) })
	ok(t, store.DropHistory(t.Context()))
	ok(t, store.Close())
	if bytes.Contains(get(os.ReadFile(path)), secret) {
		t.Error("the secret is still in the file")
	}
}

func TestRowsSavedForSnapshotsAreHeldToTheCap(t *testing.T) {
	store := smallStore(t)
	files, count := store.FS().Batched(), 0
	for files.WriteFile(fmt.Sprint("f", count), noise(uint64(count), 1000), 0o666) == nil {
		count++
	}
	ok(t, store.CreateSnapshot(t.Context(), "s"))
	for i := range count {
		name := fmt.Sprint("f", i)
		_, _, _ = files.Chmod(name, 0o700), files.Link(name, "link"), files.Unlink("link")
		_, _ = files.Rename(name, "g"+name[1:]), files.Rename("g"+name[1:], name)
	}
	if used := get(files.Usage()).Used; used > quota {
		t.Errorf("%d bytes are used", used)
	}
	ok(t, files.Truncate("f900", 0))
	ok(t, files.Unlink("f901"))
}
