package sqlfs

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/host/sidefile"
	"github.com/computerfs/computerfs/internal/wiring"
)

const (
	// pollInterval covers a writer that is still at work, or was killed before it told anyone.
	pollInterval = 50 * time.Millisecond
	// mountTimeout is how long a writer waits for a mount that does not answer.
	mountTimeout = time.Second
)

// Watch calls drop, one call at a time and outside any transaction, with what is committed through
// any view but the returned one, in this process or another. A writer that waits for mounts goes
// on when drop returns. The returned view is batched, and other processes wait for its batch
// before they start a command. stop ends the watch.
func (internals) Watch(f *FS, drop func(wiring.Stale)) (view *FS, stop func(), err error) {
	if f.snapshot != 0 {
		return f.Batched(), func() {}, nil
	}
	s := f.store
	w := &watcher{store: s, drop: drop, lost: s.lostBatches.Load(), seenVersion: ^uint64(0), done: make(chan struct{})}
	// No batch is open meanwhile, so each one either knows of the watcher or came before it.
	release, err := s.holdWriters(f.ctx)
	if err != nil {
		return nil, nil, err
	}
	defer release()
	err = s.direct(func(t *transaction) error {
		w.last.Store(t.number("SELECT max(id) FROM journal"))
		slot, found := s.side.ClaimSlot(w.last.Load())
		w.slot = slot
		if !found {
			return &Failure{syscall.EBUSY, fmt.Sprintf("the workspace has reached its limit of %d mounts", sidefile.MaxWatchers)}
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	s.localWatchers.Add(1)
	go w.run()
	view = f.Batched()
	view.watch = w
	view.writer = &writer{recording: f.writer.recording, watcher: uint16(w.slot + 1)}
	return view, sync.OnceFunc(w.stop), nil
}

// ActFor returns a view through which a mount makes changes that are a command's work. watched is the
// mount's view, whose watch is not told of them. Until release, the command writes by no other way.
func (internals) ActFor(watched, command *FS) (view *FS, release func()) {
	mark := func(watcher uint16) {
		command.store.lock.Lock()
		defer command.store.lock.Unlock()
		command.writer.watcher = watcher
	}
	mark(watched.writer.watcher)
	view = command.Batched().WithContext(context.Background())
	view.lower = watched.lower
	return view, func() { mark(0) }
}

// CatchUp returns once the drop of a view from [internals.Watch] has had all that is committed.
func (internals) CatchUp(f *FS) error {
	if f.watch == nil {
		return nil
	}
	return f.watch.look()
}

// Pending returns what others have changed, and the drop of a view from [internals.Watch] may not have
// had yet. Unlike CatchUp, it does not wait for drop.
func (internals) Pending(f *FS) (stale wiring.Stale, err error) {
	if f.watch == nil {
		return stale, nil
	}
	// Rows that the watcher has passed meanwhile may be gone, which would look like a gap.
	for last := int64(-1); err == nil && last != f.watch.last.Load(); {
		last = f.watch.last.Load()
		err = f.store.scan(f.ctx, func(t *transaction) error {
			stale, _ = t.readJournal(last, uint16(f.watch.slot+1))
			return nil
		})
	}
	return stale, err
}

// PathsOf returns, in order, the present paths of what a watcher was told of.
func (internals) PathsOf(f *FS, stale wiring.Stale) (paths []string, err error) {
	err = f.store.scan(f.ctx, func(t *transaction) error {
		live := t.tree(nil)
		for _, ino := range stale.Inodes {
			paths = append(paths, live.paths(Ino(ino))...)
		}
		for _, changed := range stale.Entries {
			if name := (entryName{Ino(changed.Dir), changed.Name}); live.entry(name) != 0 {
				paths = append(paths, live.path(name))
			}
		}
		return nil
	})
	slices.Sort(paths)
	return slices.Compact(paths), err
}

type watcher struct {
	store    *Store
	drop     func(wiring.Stale)
	slot     int
	stopping atomic.Bool
	done     chan struct{}
	// last is the latest row of the journal that drop has had.
	last atomic.Int64

	// mutex guards the rest, and is held while drop runs.
	mutex       sync.Mutex
	lost        int64
	seenVersion uint64
}

func (w *watcher) run() {
	defer close(w.done)
	w.store.side.Watch(pollInterval, func() bool {
		if w.stopping.Load() {
			return false
		}
		_ = w.look() // the next look tries again
		return true
	})
}

// look passes on what has been lost or committed since the last look.
func (w *watcher) look() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if lost := w.store.lostBatches.Load(); lost != w.lost {
		w.lost = lost
		w.drop(wiring.Stale{All: true})
	}
	version := w.store.side.Version.Load()
	if version == w.seenVersion && version%2 == 0 {
		return nil
	}
	if err := w.catchUp(); err != nil {
		return err
	}
	w.seenVersion = version
	return nil
}

func (w *watcher) catchUp() error {
	var stale wiring.Stale
	var last int64
	err := w.store.FS().Batched().read(func(t *transaction) error {
		stale, last = t.readJournal(w.last.Load(), uint16(w.slot+1))
		return nil
	})
	if err != nil || last == w.last.Load() {
		return err
	}
	if stale.All || len(stale.Inodes)+len(stale.Entries) > 0 {
		w.drop(stale)
	}
	w.last.Store(last)
	w.store.side.Acknowledge(w.slot, last)
	return nil
}

func (w *watcher) stop() {
	w.stopping.Store(true)
	w.store.side.WakeWatchers()
	<-w.done
	_ = w.store.flush() // the slot's number must not outlive it in a batch; the view is told of a failure
	w.store.side.ReleaseSlot(w.slot)
	w.store.localWatchers.Add(-1)
}

// settle waits until every mount shows what this store has committed.
func (s *Store) settle() {
	target := s.announced.Load()
	if target <= s.settled.Load() {
		return
	}
	if !s.side.AwaitWatchers(target, mountTimeout) {
		s.warn("a mount did not answer within a second, and may show old files until it does")
	}
	s.settled.Store(target)
}

// awaitMounts waits for what a mount in another process has done but not yet committed, so that
// a command which starts after a host tool has ended sees that tool's work.
func (s *Store) awaitMounts() {
	if !s.side.HasMountBatch() {
		return
	}
	s.lock.RLock()
	own := s.batch != nil || s.closed
	s.lock.RUnlock()
	if !own {
		s.side.AwaitMountBatch(mountTimeout)
	}
}
