package sqlfs_test

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

func TestAWriterThatGivesUpWaitingLeavesTheLockFree(t *testing.T) {
	path := closedWorkspace(t)
	holder, waiter := storetest.Open(t, path), storetest.Open(t, path)
	ok(t, holder.FS().Rewrite("small", func([]byte) ([]byte, error) {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		wantError(t, waiter.FS().WithContext(ctx).Mkdir("d", 0o777), context.DeadlineExceeded)
		return nil, nil
	}))
	ok(t, waiter.FS().Mkdir("d", 0o777))
}

// loseBatch fails the open batch as a full host disk would, unless it has just been committed.
func loseBatch(store *sqlfs.Store) {
	defer func() { _ = recover() }()
	_ = store.FS().Rewrite("small", func([]byte) ([]byte, error) { panic("the batch is lost") })
}

func TestEachFileIsToldOfItsOwnLostWrites(t *testing.T) {
	store := storetest.Open(t, closedWorkspace(t))
	view := store.FS().Batched()
	var files []*sqlfs.File
	for lost := false; !lost; {
		for _, file := range files {
			ok(t, file.Close())
		}
		files = []*sqlfs.File{get(view.Create("a")), get(view.Create("b"))}
		_ = view.Flush() // it may tell of the round before
		for _, file := range files {
			get(file.WriteString("x"))
		}
		loseBatch(store)
		lost = get(files[0].Stat()).Size == 0
	}
	for _, file := range files {
		_, err := file.WriteString("x")
		if err == nil || file.Flush() == nil || file.Flush() == nil {
			t.Errorf("%s lost a write, and was not told each time", file.Name())
		}
		ok(t, file.Close())
	}
}

func TestAFileThatWasLostWithItsBatchGivesTheCause(t *testing.T) {
	store := storetest.Open(t, closedWorkspace(t))
	for lost := false; !lost; {
		file := get(store.FS().Batched().CreateTemp(".", "new", 0o644))
		loseBatch(store)
		_, err := file.WriteString("more")
		if errors.Is(err, fs.ErrNotExist) {
			t.Fatal(err)
		}
		lost = err != nil
		_ = file.Close() // it fails too
	}
}

func TestALostCommandDoesNotEndTheOneThatTakesItsID(t *testing.T) {
	store := storetest.Open(t, closedWorkspace(t))
	var lost interface {
		FS() *sqlfs.FS
		Finish(status int) (sqlfs.Command, error)
	}
	for lost == nil {
		recording := lowlevel.FS.Record(store.FS(), sqlfs.Invocation{}, nil)
		write(t, recording.FS(), "a", "x")
		loseBatch(store)
		if recording.FS().Flush() != nil {
			lost = recording
		} else {
			get(recording.Finish(0))
		}
	}
	run(t, store, func(f *sqlfs.FS) {
		write(t, f, "b", "x")
		if _, err := lost.Finish(0); err == nil {
			t.Error("the lost command finished")
		}
		if latest := get(store.Log(t.Context(), 1, 0))[0]; latest.State != sqlfs.Running {
			t.Errorf("%+v", latest)
		}
	})
}

func TestAKilledCommandIsNotBlamedForLaterWork(t *testing.T) {
	path := closedWorkspace(t)
	killed := get(sqlfs.Open(path, sqlfs.Options{}))
	write(t, lowlevel.FS.Record(killed.FS(), sqlfs.Invocation{}, nil).FS(), "small", "half")
	ok(t, killed.Close())

	store := storetest.Open(t, path)
	run(t, store, func(f *sqlfs.FS) { ok(t, f.Unlink("small")) })
	logged := get(store.Log(t.Context(), 0, 10))[1]
	if !slices.Equal(logged.Changes, []sqlfs.Change{{Path: "/workspace/small", Kind: sqlfs.Modified}}) {
		t.Fatalf("%+v", logged)
	}
	get(store.Undo(t.Context(), 0, false))
	get(store.Undo(t.Context(), 0, false))
	wantContent(t, store.FS(), "small", "a small file")
}

func TestAFileThatAnotherRemovesMeanwhileCanStillBeUndone(t *testing.T) {
	store := storetest.Open(t, closedWorkspace(t))
	var removal sqlfs.Command
	edit := run(t, store, func(f *sqlfs.FS) {
		write(t, f, "small", "edited")
		removal = run(t, store, func(f *sqlfs.FS) { ok(t, f.Unlink("small")) })
	})
	if !slices.Equal(edit.Changes, []sqlfs.Change{{Path: "/workspace/small", Kind: sqlfs.Modified}}) {
		t.Fatalf("%+v", edit)
	}
	get(store.Undo(t.Context(), removal.ID, false))
	get(store.Undo(t.Context(), edit.ID, false))
	wantContent(t, store.FS(), "small", "a small file")
}

func TestHistoryIsDroppedBesideAWriterThatIsCheckpointing(t *testing.T) {
	store := storetest.New(t)
	writer := storetest.Open(t, store.Path()).FS()
	ctx, stop := context.WithCancel(t.Context())
	var writing sync.WaitGroup
	defer writing.Wait()
	defer stop()
	writing.Go(func() {
		for seed := uint64(0); ctx.Err() == nil; seed++ {
			if err := writer.WriteFile("large", noise(seed, 3<<20), 0o666); err != nil {
				t.Error(err)
			}
		}
	})
	for range 5 {
		ok(t, store.DropHistory(t.Context()))
	}
}
