package sqlfs_test

import (
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

func wantConflict(t *testing.T, store *sqlfs.Store, id int64, paths ...string) {
	t.Helper()
	before := treeOf(t, store.FS())
	_, err := store.Undo(t.Context(), id, false)
	if conflict, is := errors.AsType[*sqlfs.ConflictError](err); !is || !slices.Equal(conflict.Paths, paths) {
		t.Fatalf("got %v, want a conflict over %v", err, paths)
	}
	wantTree(t, store.FS(), before)
}

func TestUndoRefusesWhatOthersHaveChangedUnlessForced(t *testing.T) {
	type step func(*sqlfs.FS) error
	put := func(name string) step {
		return func(f *sqlfs.FS) error { return f.WriteFile(name, []byte("changed"), 0o666) }
	}
	replace := func(f *sqlfs.FS) error { return errors.Join(put("new")(f), f.Rename("new", "d/old")) }
	remove := func(name string) step { return func(f *sqlfs.FS) error { return f.RemoveAll(name) } }
	for name, c := range map[string]struct {
		command, other step
		path           string
	}{
		"edited twice":           {put("d/old"), put("d/old"), "d/old"},
		"edited, then replaced":  {put("d/old"), replace, "d/old"},
		"edited, then removed":   {put("d/old"), remove("d/old"), "d/old"},
		"made, then edited":      {put("a"), put("a"), "a"},
		"made, then removed":     {put("a"), remove("a"), "a"},
		"removed, then made":     {remove("d/old"), put("d/old"), "d/old"},
		"its directory removed":  {remove("d/old"), remove("d"), "d/old"},
		"a new directory filled": {func(f *sqlfs.FS) error { return f.Mkdir("e", 0o777) }, put("e/x"), "e/x"},
	} {
		t.Run(name, func(t *testing.T) {
			store := storetest.New(t)
			files := store.FS()
			ok(t, files.Mkdir("d", 0o777))
			write(t, files, "d/old", "old")
			before := slices.Sorted(func(yield func(string) bool) {
				for path := range treeOf(t, files) {
					yield(path)
				}
			})
			run(t, store, func(f *sqlfs.FS) { ok(t, c.command(f)) })
			ok(t, c.other(files))
			wantConflict(t, store, 0, "/workspace/"+c.path)
			get(store.Undo(t.Context(), 0, true))
			wantContent(t, files, "d/old", "old")
			if after := treeOf(t, files); len(after) != len(before) {
				t.Fatalf("got %v, want the paths %v", after, before)
			}
		})
	}
}

func TestUndoLeavesWhatOthersDidMeanwhile(t *testing.T) {
	store := storetest.New(t)
	logged := run(t, store, func(f *sqlfs.FS) {
		write(t, f, "mine", "1")
		write(t, store.FS(), "theirs", "2")
		ok(t, store.FS().Link("mine", "link"))
	})
	if want := []sqlfs.Change{{Path: "/workspace/mine", Kind: sqlfs.Added}}; !slices.Equal(logged.Changes, want) {
		t.Fatalf("changes: %v", logged.Changes)
	}
	get(store.Undo(t.Context(), 0, false))
	wantContent(t, store.FS(), "theirs", "2")
	wantContent(t, store.FS(), "link", "1")
	wantError(t, store.FS().Unlink("mine"), os.ErrNotExist)
}

func TestAWriteBetweenACommandsOwnIsAConflict(t *testing.T) {
	store := storetest.New(t)
	write(t, store.FS(), "old", "0")
	run(t, store, func(f *sqlfs.FS) {
		for _, view := range []*sqlfs.FS{f, store.FS(), f} {
			write(t, view, "old", "x")
			write(t, view, "new", "x")
		}
	})
	wantConflict(t, store, 0, "/workspace/new", "/workspace/old")
}

func TestUndoingAnUndoMindsLaterWrites(t *testing.T) {
	store := storetest.New(t)
	write(t, store.FS(), "a", "0")
	run(t, store, func(f *sqlfs.FS) { write(t, f, "a", "1") })
	undo := get(store.Undo(t.Context(), 0, false))
	write(t, store.FS(), "a", "2")
	wantConflict(t, store, undo.ID, "/workspace/a")
}

func TestRepeatedUndoWalksBackPastScratchWork(t *testing.T) {
	store := storetest.New(t)
	files := store.FS()
	run(t, store, func(f *sqlfs.FS) {
		write(t, f, "a", "1")
		ok(t, f.Mkdir("/tmp/d", 0o777))
		write(t, f, "/tmp/log", "1")
	})
	run(t, store, func(f *sqlfs.FS) { write(t, f, "a", "2") })
	run(t, store, func(f *sqlfs.FS) { write(t, f, "/tmp/log", "2"); write(t, f, "/tmp/d/x", "3") })
	run(t, store, func(f *sqlfs.FS) { ok(t, f.Rename("a", "b")); ok(t, f.Rename("b", "a")) })
	get(store.Undo(t.Context(), 0, false))
	wantContent(t, files, "a", "1")
	get(store.Undo(t.Context(), 0, false))
	wantError(t, files.Unlink("a"), os.ErrNotExist)
	wantContent(t, files, "/tmp/log", "2")
	wantContent(t, files, "/tmp/d/x", "3")
	_, err := store.Undo(t.Context(), 0, false)
	wantError(t, err, sqlfs.ErrNothingToUndo)
}

func TestAFileThatComesBackHasItsNumberAndANewGeneration(t *testing.T) {
	store := storetest.New(t)
	write(t, store.FS(), "a", "1")
	before := get(store.FS().Stat("a"))
	ok(t, store.FS().Chtimes(".", time.Unix(5, 0), time.Unix(5, 0)))
	run(t, store, func(f *sqlfs.FS) { ok(t, f.Unlink("a")) })
	get(store.Undo(t.Context(), 0, false))
	if after := get(store.FS().Stat("a")); after.Ino != before.Ino || after.Generation == before.Generation {
		t.Fatalf("%+v came back as %+v", before, after)
	}
	if modified := get(store.FS().Stat(".")).Mtime.Unix(); modified != 5 {
		t.Errorf("the directory's time is %d", modified)
	}
}

func TestAFileRemovedWhileOpenComesBack(t *testing.T) {
	for _, closeFirst := range []bool{true, false} {
		store, content := storetest.New(t), string(noise(1, 200000))
		write(t, store.FS(), "a", content)
		held := get(store.FS().Open("a"))
		run(t, store, func(f *sqlfs.FS) { ok(t, f.Unlink("a")) })
		if closeFirst {
			ok(t, held.Close())
		}
		get(store.Undo(t.Context(), 0, false))
		_ = held.Close()
		wantContent(t, store.FS(), "a", content)
	}
}

func TestADiffShowsTheCommandsOwnWorkAfterLaterWrites(t *testing.T) {
	store, first := storetest.New(t), string(noise(1, 100000))
	write(t, store.FS(), "a", first)
	run(t, store, func(f *sqlfs.FS) {
		file := get(f.OpenFile("a", os.O_WRONLY|os.O_APPEND, 0))
		get(file.WriteString("more"))
		ok(t, file.Close())
	})
	write(t, store.FS(), "a", "gone")
	seen := 0
	get(store.DiffCommand(t.Context(), 0, func(d sqlfs.Difference) error {
		seen++
		if string(d.Before.Content) != first || string(d.After.Content) != first+"more" {
			t.Errorf("from %d bytes to %d", len(d.Before.Content), len(d.After.Content))
		}
		return nil
	}))
	if seen != 1 {
		t.Fatalf("%d differences", seen)
	}
}

func TestADiffKeepsTheHolesThatLaterWritesFill(t *testing.T) {
	store, start := storetest.New(t), string(noise(1, 65536))
	run(t, store, func(f *sqlfs.FS) { write(t, f, "a", start); ok(t, f.Truncate("a", 70000)) })
	write(t, store.FS(), "a", string(noise(2, 200000)))
	get(store.DiffCommand(t.Context(), 0, func(d sqlfs.Difference) error {
		if string(d.After.Content) != start+string(make([]byte, 70000-len(start))) {
			t.Error("the diff shows later bytes")
		}
		return nil
	}))
}

func TestAChmodThatChangesNothingIsInNoUndosWay(t *testing.T) {
	store := storetest.New(t)
	first := run(t, store, func(f *sqlfs.FS) { write(t, f, "a", "1") })
	run(t, store, func(f *sqlfs.FS) { ok(t, f.Chmod("a", 0o644)); write(t, f, "/tmp/log", "1") })
	get(store.Undo(t.Context(), first.ID, false))
}

func TestAChangeToTheRootItselfIsUndone(t *testing.T) {
	for _, force := range []bool{false, true} {
		store := storetest.New(t)
		run(t, store, func(f *sqlfs.FS) { write(t, f, "earlier", "kept") })
		before := treeOf(t, store.FS())
		run(t, store, func(f *sqlfs.FS) { ok(t, f.Chmod("/", 0o700)) })
		get(store.Undo(t.Context(), 0, force))
		wantTree(t, store.FS(), before)
	}
}

func TestUndosCanBeUndonePastAMoveAwayAndBack(t *testing.T) {
	store := storetest.New(t)
	write(t, store.FS(), "a", "old")
	moved := run(t, store, func(files *sqlfs.FS) {
		ok(t, errors.Join(files.Rename("a", "b"), files.Rename("b", "a")))
		write(t, files, "c", "new")
	})
	removed := run(t, store, func(files *sqlfs.FS) { ok(t, files.Remove("a")) })
	var undos []int64
	for _, id := range []int64{removed.ID, moved.ID} {
		undos = append(undos, get(store.Undo(t.Context(), id, false)).ID)
	}
	for _, id := range slices.Backward(undos) {
		get(store.Undo(t.Context(), id, false))
	}
	if _, err := store.FS().Stat("a"); err == nil {
		t.Error("the removal was not brought back")
	}
}
