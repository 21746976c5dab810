package sqlfs_test

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

func runWrite(t testing.TB, store *sqlfs.Store, name, content string) sqlfs.Command {
	return run(t, store, func(f *sqlfs.FS) { write(t, f, name, content) })
}

func keptInLog(t *testing.T, store *sqlfs.Store) map[int64]bool {
	kept := map[int64]bool{}
	for _, logged := range get(store.Log(t.Context(), 0, 0)) {
		if logged.Kept {
			kept[logged.ID] = true
		}
	}
	return kept
}

func TestFiveThousandCommandsAreKeptAndIncidentalOnesGoFirst(t *testing.T) {
	t.Parallel()
	store := storetest.New(t)
	write(t, store.FS(), "precious", "1")
	removal := run(t, store, func(f *sqlfs.FS) { ok(t, f.Unlink("precious")) })
	second := runWrite(t, store, "second", "1")
	for i := range 4998 {
		runWrite(t, store, "counter", fmt.Sprint(i))
	}
	firstScratch := runWrite(t, store, "/tmp/x", "")
	for i := range 199 {
		if scratch := runWrite(t, store, "/tmp/x", fmt.Sprint(i)); !scratch.Kept {
			t.Fatalf("lost its undo as it ended: %+v", scratch)
		}
	}
	kept := keptInLog(t, store)
	if len(kept) != 5050 || !kept[removal.ID] || kept[firstScratch.ID] {
		t.Fatalf("%d are kept; the removal: %v, the first in /tmp: %v", len(kept), kept[removal.ID], kept[firstScratch.ID])
	}
	get(store.Undo(t.Context(), removal.ID, false))
	wantContent(t, store.FS(), "precious", "1")

	for i := range 99 {
		runWrite(t, store, "counter", fmt.Sprint(i))
	}
	_, err := store.Undo(t.Context(), second.ID, false)
	wantError(t, err, sqlfs.ErrNotKept)
	if lines := get(store.Log(t.Context(), 0, 0)); len(lines) != 5050+200 {
		t.Errorf("the log has %d lines", len(lines))
	}
}

func TestTheLogDropsOldLinesButNotThoseOfKeptCommands(t *testing.T) {
	t.Parallel()
	store := storetest.New(t)
	first := runWrite(t, store, "a", "1")
	for range 1199 {
		run(t, store, func(*sqlfs.FS) {})
	}
	if lines := get(store.Log(t.Context(), 0, 0)); len(lines) != 1001 || lines[1000].ID != first.ID {
		t.Fatalf("the log has %d lines, and ends with %+v", len(lines), lines[len(lines)-1])
	}
}

func TestIncidentalHistoryGoesFirstWhenSpaceIsShort(t *testing.T) {
	store := smallStore(t)
	write(t, store.FS(), "precious", string(noise(0, quota/10)))
	removal := run(t, store, func(f *sqlfs.FS) { ok(t, f.Unlink("precious")) })
	for seed := range uint64(20) {
		if scratch := runWrite(t, store, "/tmp/x", string(noise(seed+1, quota/5))); !scratch.Kept {
			t.Fatalf("lost its undo as it ended: %+v", scratch)
		}
	}
	get(store.Undo(t.Context(), removal.ID, false))
}

func TestCommandsThatChangeNothingDoNotCrowdOutHistory(t *testing.T) {
	store := smallStore(t)
	first := runWrite(t, store, "a", "1")
	for range 400 {
		get(lowlevel.FS.Record(store.FS(), sqlfs.Invocation{Script: strings.Repeat("#", 8000)}, nil).Finish(0))
	}
	get(store.Undo(t.Context(), first.ID, false))
}

func TestHistoryIsSpentOnALargeWriteOnlyIfThatMakesItFit(t *testing.T) {
	store := storetest.New(t)
	ok(t, store.SetQuota(5_000_000))
	runWrite(t, store, "stays", string(noise(1, 2_000_000)))
	runWrite(t, store, "goes", string(noise(2, 2_000_000)))
	removal := run(t, store, func(f *sqlfs.FS) { ok(t, f.Unlink("goes")) })
	wantError(t, store.FS().WriteFile("large", noise(3, 3_500_000), 0o666), syscall.ENOSPC)
	if !keptInLog(t, store)[removal.ID] {
		t.Fatal("history was deleted for a write that failed")
	}
	write(t, store.FS(), "large", string(noise(3, 2_500_000)))
}

// fillDirectory makes empty files until the workspace is full.
func fillDirectory(t *testing.T, store *sqlfs.Store, dir string) {
	files := store.FS().Batched()
	ok(t, files.Mkdir(dir, 0o777))
	for i := 0; files.WriteFile(fmt.Sprint(dir, "/", i), nil, 0o666) == nil; {
		i++
	}
	ok(t, files.Flush())
}

func TestACommandKnowsThatItsLastCommitDroppedItsHistory(t *testing.T) {
	store := smallStore(t)
	fillDirectory(t, store, "d")
	removal := run(t, store, func(f *sqlfs.FS) { ok(t, f.RemoveAll("d")) })
	if !removal.CannotUndo() {
		t.Fatalf("%d changes, kept: %v", removal.ChangeCount, removal.Kept)
	}
	_, err := store.Undo(t.Context(), removal.ID, false)
	wantError(t, err, sqlfs.ErrNotKept)
}

func TestARestoreKnowsThatItCannotBeUndone(t *testing.T) {
	store := smallStore(t)
	ok(t, store.CreateSnapshot(t.Context(), "empty"))
	fillDirectory(t, store, "d")
	restore := get(store.RestoreSnapshot(t.Context(), "empty"))
	if !restore.CannotUndo() || len(restore.Changes) == 0 {
		t.Fatalf("%d changes, kept: %v", restore.ChangeCount, restore.Kept)
	}
	_, err := store.Undo(t.Context(), restore.ID, false)
	wantError(t, err, sqlfs.ErrNotKept)
}

func TestAListOfChangesThatIsCutKeepsEachDeletedTree(t *testing.T) {
	store := storetest.New(t)
	files := store.FS().Batched()
	ok(t, files.Mkdir("big", 0o777))
	for i := range sqlfs.MaxListedChanges {
		write(t, files, fmt.Sprint("big/", i), "")
	}
	write(t, files, "precious", "1")
	ok(t, files.Flush())
	logged := run(t, store, func(f *sqlfs.FS) {
		write(t, f, "added", "")
		ok(t, f.RemoveAll("big"))
		ok(t, f.Unlink("precious"))
	})
	want := []sqlfs.Change{{Path: "/workspace/big", Kind: sqlfs.Deleted}, {Path: "/workspace/precious", Kind: sqlfs.Deleted}}
	if got := get(store.Log(t.Context(), 1, 2))[0].Changes; !slices.Equal(got, want) {
		t.Errorf("the log lists %v", got)
	}
	if len(logged.Changes) != sqlfs.MaxListedChanges || logged.Changes[len(logged.Changes)-1] != want[1] {
		t.Errorf("%d changes end with %v", len(logged.Changes), logged.Changes[len(logged.Changes)-1])
	}
	get(store.Undo(t.Context(), logged.ID, true))
	wantContent(t, store.FS(), "precious", "1")
	wantContent(t, store.FS(), "big/9999", "")
}

// BenchmarkLongHistory shows that a command costs no more when the history is full.
func BenchmarkLongHistory(b *testing.B) {
	for _, earlier := range []int{0, 5100} {
		store := benchmarkStore(b)
		for i := range earlier {
			runWrite(b, store, "counter", fmt.Sprint(i))
		}
		b.Run(fmt.Sprint("command/", earlier), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				runWrite(b, store, "counter", fmt.Sprint(i))
			}
		})
		b.Run(fmt.Sprint("usage/", earlier), func(b *testing.B) {
			for b.Loop() {
				get(store.FS().Usage())
			}
		})
	}
}
