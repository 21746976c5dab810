package sqlfs

import (
	"context"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// pollInterval covers a writer that is still at work, or was killed before it told anyone.
	pollInterval = 50 * time.Millisecond
	// mountTimeout is how long a writer waits for a mount that does not answer.
	mountTimeout = time.Second
)

// Watch calls drop, from one goroutine and outside any transaction, with what is committed through
// any view but the returned one, in this process or another. A writer that waits for mounts goes
// on when drop returns. The returned view is batched, and other processes wait for its batch
// before they start a command. stop ends the watch.
func (f *FS) Watch(drop func(Stale)) (view *FS, stop func(), err error) {
	if f.snapshot != 0 {
		return f.Batched(), func() {}, nil
	}
	s := f.store
	w := &watcher{store: s, drop: drop, lost: s.lostBatches.Load(), done: make(chan struct{})}
	// No batch is open meanwhile, so each one either knows of the watcher or came before it.
	err = s.maintain(f.ctx, func(t *transaction) (err error) {
		w.last = t.number("SELECT max(id) FROM journal")
		w.slot, err = s.side.claimSlot(w.last)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	s.localWatchers.Add(1)
	go w.run()
	view = f.Batched()
	view.writer = &writer{recording: f.writer.recording, watcher: uint16(w.slot + 1)}
	return view, sync.OnceFunc(w.stop), nil
}

type watcher struct {
	store      *Store
	drop       func(Stale)
	slot       int
	last, lost int64
	stopping   atomic.Bool
	done       chan struct{}
}

func (w *watcher) run() {
	defer close(w.done)
	page := w.store.side.page
	seenVersion := ^uint64(0)
	for {
		wake := page.wake.Load()
		if w.stopping.Load() {
			return
		}
		if lost := w.store.lostBatches.Load(); lost != w.lost {
			w.lost = lost
			w.drop(Stale{All: true})
		}
		if version := page.version.Load(); (version != seenVersion || version%2 == 1) && w.catchUp() {
			seenVersion = version
		}
		sleepOn(&page.wake, wake, pollInterval)
	}
}

func (w *watcher) catchUp() bool {
	var stale Stale
	var last int64
	err := w.store.FS().Batched().read(func(t *transaction) error {
		stale, last = t.readJournal(w.last, uint16(w.slot+1))
		return nil
	})
	if err != nil || last == w.last {
		return err == nil
	}
	if stale.All || len(stale.Inodes)+len(stale.Entries) > 0 {
		w.drop(stale)
	}
	w.last = last
	seen := &w.store.side.page.slots[w.slot].seen
	seen.Store(uint32(last))
	wakeAll(seen)
	return true
}

func (w *watcher) stop() {
	side := w.store.side
	w.stopping.Store(true)
	side.wakeWatchers()
	<-w.done
	_ = w.store.flush() // the slot's number must not outlive it in a batch; the view is told of a failure
	side.page.slots[w.slot].active.Store(0)
	wakeAll(&side.page.slots[w.slot].seen)
	unlock(side.holder, watcherBytes+int64(w.slot), 1)
	w.store.localWatchers.Add(-1)
}

// claimSlot needs the write lock.
func (s *sideFile) claimSlot(seen int64) (int, error) {
	s.dropDeadWatchers()
	for slot := range maxWatchers {
		if offset := watcherBytes + int64(slot); !s.isHeld(offset) && tryLock(s.holder, unix.F_WRLCK, offset, 1) {
			s.page.slots[slot].seen.Store(uint32(seen))
			s.page.slots[slot].active.Store(1)
			s.page.slotsInUse.Store(max(s.page.slotsInUse.Load(), uint32(slot+1)))
			return slot, nil
		}
	}
	return 0, &Failure{syscall.EBUSY, "the workspace has reached its limit of 480 mounts"}
}

func (s *sideFile) activeSlots() (slots []int) {
	for slot := range int(s.page.slotsInUse.Load()) {
		if s.page.slots[slot].active.Load() != 0 {
			slots = append(slots, slot)
		}
	}
	return slots
}

// dropDeadWatchers needs the write lock.
func (s *sideFile) dropDeadWatchers() {
	for _, slot := range s.activeSlots() {
		if !s.isHeld(watcherBytes + int64(slot)) {
			s.page.slots[slot].active.Store(0)
		}
	}
}

func (s *sideFile) wakeWatchers() {
	s.page.wake.Add(1)
	wakeAll(&s.page.wake)
}

// lag returns how many journal rows the watcher has yet to act on, up to the given one.
func (w *watcherSlot) lag(row int64) int64 { return int64(int32(uint32(row) - w.seen.Load())) }

// settle waits until every mount shows what this store has committed.
func (s *Store) settle() {
	target := s.announced.Load()
	if target <= s.settled.Load() {
		return
	}
	s.side.wakeWatchers()
	deadline := time.Now().Add(mountTimeout)
	for _, number := range s.side.activeSlots() {
		slot := &s.side.page.slots[number]
		for {
			seen := slot.seen.Load()
			if slot.lag(target) <= 0 || !s.side.isHeld(watcherBytes+int64(number)) {
				break
			} else if time.Now().After(deadline) {
				s.warn("a mount did not answer within a second, and may show old files until it does")
				break
			}
			sleepOn(&slot.seen, seen, 10*time.Millisecond)
		}
	}
	s.settled.Store(target)
}

// AwaitMounts waits for what a mount in another process has done but not yet committed, so that
// a command which starts after a host tool has ended sees that tool's work.
func (s *Store) AwaitMounts() {
	page := s.side.page
	if page.mountBatch.Load() == 0 {
		return
	}
	s.lock.RLock()
	own := s.batch != nil || s.closed
	s.lock.RUnlock()
	ctx, cancel := context.WithTimeout(context.Background(), mountTimeout)
	defer cancel()
	// The version moves twice in a commit.
	for committed := page.version.Load()&^1 + 2; !own && ctx.Err() == nil && page.mountBatch.Load() != 0 &&
		page.version.Load() < committed && s.side.isHeld(writerByte); {
		sleepOn(&page.mountBatch, 1, batchTime)
	}
}
