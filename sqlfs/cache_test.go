package sqlfs_test

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// contentsOf reads a directory's regular files together, as grep does.
func contentsOf(t *testing.T, files *sqlfs.FS, dir string) map[string]string {
	t.Helper()
	entries := slices.DeleteFunc(get(files.ReadDir(dir)), func(entry sqlfs.Entry) bool { return !entry.Mode.IsRegular() })
	var inos []sqlfs.Ino
	size := 0
	for _, entry := range entries {
		inos = append(inos, entry.Ino)
		size += int(entry.Size)
	}
	found := map[string]string{}
	for i, content := range get(lowlevel.FS.Inodes(files).ReadFiles(inos, bytes.Repeat([]byte("?"), size))) {
		found[entries[i].Name] = string(content)
	}
	return found
}

// wantAsStored compares what a store shows, often enough to fill its caches, with what a new one reads.
func wantAsStored(t *testing.T, store *sqlfs.Store, when string) {
	t.Helper()
	files := store.FS().Batched()
	shown := treeOf(t, files) // before any batch is committed
	ok(t, files.Flush())
	fresh := get(sqlfs.Open(store.Path(), sqlfs.Options{}))
	defer fresh.Close()
	stored := treeOf(t, fresh.FS())
	if differences := stored.changes(shown); differences != nil {
		t.Fatalf("%s: the caches are stale for %v", when, differences)
	}
	for range 3 {
		for name, content := range contentsOf(t, files, "d") {
			if content != string(get(fresh.FS().ReadFile("d/"+name))) {
				t.Fatalf("%s: the content of %s is stale", when, name)
			}
		}
		wantTree(t, files, stored)
	}
}

func writeAt(t *testing.T, files *sqlfs.FS, name, text string, offset int64) {
	t.Helper()
	file := get(files.OpenFile(name, syscall.O_WRONLY|syscall.O_CREAT, 0o666))
	get(file.WriteAt([]byte(text), offset))
	ok(t, file.Close())
}

func TestCachedListingsAndContentFollowEveryKindOfChange(t *testing.T) {
	changes := []struct {
		name string
		make func(files *sqlfs.FS)
	}{
		{"a rewrite", func(files *sqlfs.FS) { write(t, files, "d/a", string(noise(9, 5000))) }},
		{"a write in the middle", func(files *sqlfs.FS) { writeAt(t, files, "d/c", "changed", 70_000) }},
		{"a write at the end", func(files *sqlfs.FS) { writeAt(t, files, "d/b", "more", 5000) }},
		{"a hole", func(files *sqlfs.FS) { writeAt(t, files, "d/sparse", "end", 140_000) }},
		{"a truncation", func(files *sqlfs.FS) { ok(t, files.Truncate("d/c", 66_000)) }},
		{"a longer file", func(files *sqlfs.FS) { ok(t, files.Truncate("d/a", 6000)) }},
		{"a copy", func(files *sqlfs.FS) { ok(t, files.CopyFile("d/c", "d/b", 0o666)) }},
		{"a link", func(files *sqlfs.FS) { ok(t, files.Link("d/a", "linked")) }},
		{"a mode, by the other name", func(files *sqlfs.FS) { ok(t, files.Chmod("linked", 0o600)) }},
		{"a rename", func(files *sqlfs.FS) { ok(t, files.Rename("d/small", "d/b")) }},
		{"a directory", func(files *sqlfs.FS) { ok(t, files.MkdirAll("d/e/f", 0o777)) }},
		{"a removal", func(files *sqlfs.FS) { ok(t, files.Unlink("d/c")) }},
	}
	for _, writer := range []string{"the same store", "its open batch", "a mount", "another store"} {
		store := storetest.New(t)
		changing := store
		if writer == "another store" {
			changing = storetest.Open(t, store.Path())
		}
		unrecorded := changing.FS()
		switch writer {
		case "its open batch":
			unrecorded = unrecorded.Batched()
		case "a mount":
			view, stop, err := lowlevel.FS.Watch(unrecorded, func(wiring.Stale) {})
			ok(t, err)
			defer stop()
			unrecorded = view
		}
		ok(t, store.FS().Mkdir("d", 0o777))
		for i, size := range []int{5000, 5000, 150_000} {
			write(t, store.FS(), "d/"+string(rune('a'+i)), string(noise(uint64(i), size)))
		}
		write(t, store.FS(), "d/small", "in the row")
		ok(t, store.CreateSnapshot(t.Context(), "start"))
		wantAsStored(t, store, "at first")
		for _, change := range changes {
			when := change.name + " by " + writer
			run(t, changing, change.make)
			wantAsStored(t, store, when)
			get(changing.Undo(t.Context(), 0, false))
			wantAsStored(t, store, "the undo of "+when)
			change.make(unrecorded)
			wantAsStored(t, store, when+", again")
		}
		get(changing.RestoreSnapshot(t.Context(), "start"))
		wantAsStored(t, store, "a restore by "+writer)
	}
}

func TestAChunkThatTakesADeletedOnesIDIsNotReadFromTheCache(t *testing.T) {
	store := storetest.New(t)
	other := storetest.Open(t, store.Path())
	for seed := range uint64(3) {
		content := string(noise(seed, 5000))
		write(t, other.FS(), "file", content)
		for range 3 {
			wantContent(t, store.FS(), "file", content)
		}
		ok(t, other.FS().Unlink("file"))
	}
}

func TestACachedListingIsPagedLikeAStoredOne(t *testing.T) {
	files := storetest.New(t).FS().Batched()
	ok(t, files.Mkdir("d", 0o777))
	dir := get(files.Stat("d")).Ino
	var want []string
	for round := range 3 {
		for i := range 100 {
			name := fmt.Sprint(i, "-", round)
			write(t, files, "d/"+name, "")
			want = append(want, name)
		}
		ok(t, files.Unlink("d/"+want[7]))
		want = slices.Sorted(slices.Values(slices.Delete(want, 7, 8)))
		for _, limit := range []int{3, 0, 3, 99} {
			var got []string
			for after := ""; ; after = got[len(got)-1] {
				page := get(lowlevel.FS.Inodes(files).List(dir, after, limit))
				if len(page) == 0 {
					break
				}
				for _, entry := range page {
					got = append(got, entry.Name)
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("pages of %d gave %q, want %q", limit, got, want)
			}
		}
	}
}

func TestFilesThatAreReadTogetherAreVerified(t *testing.T) {
	for _, script := range []string{
		"UPDATE contents SET data = zeroblob(length(data))",
		"DELETE FROM contents",
		"DELETE FROM chunks",
		"DELETE FROM extents",
		"UPDATE extents SET chunk = chunk + 1",
	} {
		path := closedWorkspace(t)
		runSQL(t, path, script)
		store := get(sqlfs.Open(path, sqlfs.Options{}))
		inos := []sqlfs.Ino{get(store.FS().Stat("small")).Ino, get(store.FS().Stat("large")).Ino}
		for range 3 {
			_, err := lowlevel.FS.Inodes(store.FS()).ReadFiles(inos, make([]byte, 1<<20))
			wantError(t, err, syscall.EIO)
		}
		ok(t, store.Close())
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestListedRowsAreBoundedForTheWholeProcess(t *testing.T) {
	first := storetest.New(t)
	for i := range 200 {
		name := fmt.Sprint(i)
		write(t, first.FS().Batched(), name, "")
		ino := get(first.FS().Stat(name)).Ino
		ok(t, lowlevel.FS.Inodes(first.FS().Batched()).SetXattr(ino, "user.large", make([]byte, 60<<10), 0))
	}
	ok(t, first.FS().Flush())
	before := liveHeap()
	for range 16 {
		store := get(sqlfs.Open(first.Path(), sqlfs.Options{}))
		defer store.Close()
		if entries := get(store.FS().ReadDir(".")); len(entries) != 200 {
			t.Fatalf("the listing has %d entries", len(entries))
		}
	}
	if growth := liveHeap() - before; growth > 160<<20 {
		t.Errorf("sixteen stores that each listed 12 MiB of rows hold %d MiB", growth>>20)
	}
}

func TestCachedContentIsBoundedForTheWholeProcess(t *testing.T) {
	path := storetest.New(t).Path()
	write(t, storetest.Open(t, path).FS(), "file", string(noise(1, 8<<20)))
	before := liveHeap()
	for range 12 {
		store := get(sqlfs.Open(path, sqlfs.Options{}))
		defer store.Close()
		for range 2 {
			get(store.FS().ReadFile("file"))
		}
	}
	if growth := liveHeap() - before; growth > 70<<20 {
		t.Errorf("twelve stores that each read 8 MiB twice hold %d MiB", growth>>20)
	}
}
