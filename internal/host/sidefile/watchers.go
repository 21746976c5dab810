package sidefile

import (
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// MaxWatchers is how many slots the shared page has room for.
const MaxWatchers = 480

// slot is a watcher's place in the shared page. A watcher is a mount, which acts on each row that
// a commit adds to the store's journal.
type slot struct {
	active atomic.Uint32
	seen   atomic.Uint32 // the low half of the last row that it has acted on
}

// ClaimSlot gives a slot to a watcher that has seen the journal up to a row. It needs the write lock.
func (f *File) ClaimSlot(seen int64) (number int, found bool) {
	f.DropDeadWatchers()
	for number := range MaxWatchers {
		if offset := watcherBytes + int64(number); !f.isHeld(offset) && tryLock(f.holder, unix.F_WRLCK, offset, 1) {
			f.slots[number].seen.Store(uint32(seen))
			f.slots[number].active.Store(1)
			f.slotsInUse.Store(max(f.slotsInUse.Load(), uint32(number+1)))
			return number, true
		}
	}
	return 0, false
}

// ReleaseSlot undoes ClaimSlot.
func (f *File) ReleaseSlot(number int) {
	f.slots[number].active.Store(0)
	wakeAll(&f.slots[number].seen)
	unlock(f.holder, watcherBytes+int64(number), 1)
}

// ActiveSlots returns the slots that have a watcher, which may have died.
func (f *File) ActiveSlots() (numbers []int) {
	for number := range int(f.slotsInUse.Load()) {
		if f.slots[number].active.Load() != 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// DropDeadWatchers frees their slots. It needs the write lock.
func (f *File) DropDeadWatchers() {
	for _, number := range f.ActiveSlots() {
		if !f.isHeld(watcherBytes + int64(number)) {
			f.slots[number].active.Store(0)
		}
	}
}

// WakeWatchers has every watcher look at the journal.
func (f *File) WakeWatchers() {
	f.wake.Add(1)
	wakeAll(&f.wake)
}

// Watch calls look at once, after each WakeWatchers, and at least every interval, until it returns false.
func (f *File) Watch(interval time.Duration, look func() bool) {
	for wake := f.wake.Load(); look(); wake = f.wake.Load() {
		sleepOn(&f.wake, wake, interval)
	}
}

// Acknowledge says that a watcher has acted on the journal up to a row.
func (f *File) Acknowledge(number int, row int64) {
	f.slots[number].seen.Store(uint32(row))
	wakeAll(&f.slots[number].seen)
}

// Lag returns how many rows a watcher has yet to act on, up to the given one.
func (f *File) Lag(number int, row int64) int64 {
	return int64(int32(uint32(row) - f.slots[number].seen.Load()))
}

// AwaitWatchers reports whether every living watcher acted on a row within the timeout.
func (f *File) AwaitWatchers(row int64, timeout time.Duration) bool {
	const deathCheck = 10 * time.Millisecond
	f.WakeWatchers()
	deadline := time.Now().Add(timeout)
	for _, number := range f.ActiveSlots() {
		seen := &f.slots[number].seen
		for last := seen.Load(); f.Lag(number, row) > 0 && f.isHeld(watcherBytes+int64(number)); last = seen.Load() {
			if time.Now().After(deadline) {
				return false
			}
			sleepOn(seen, last, deathCheck)
		}
	}
	return true
}

// The states of a mount's batch, in the shared page.
const (
	noMountBatch = iota
	mountBatchOpen
	mountBatchAwaited
)

// StartMountBatch says that a mount has changes that are not committed. It needs the write lock.
func (f *File) StartMountBatch() { f.mountBatch.CompareAndSwap(noMountBatch, mountBatchOpen) }

// EndMountBatch undoes StartMountBatch, whichever process called it.
func (f *File) EndMountBatch() {
	if f.mountBatch.Swap(noMountBatch) == mountBatchAwaited {
		wakeAll(&f.mountBatch)
	}
}

// HasMountBatch reports whether a mount has changes that are not committed.
func (f *File) HasMountBatch() bool { return f.mountBatch.Load() != noMountBatch }

// MountBatchAwaited reports whether another process is waiting for those changes.
func (f *File) MountBatchAwaited() bool { return f.mountBatch.Load() == mountBatchAwaited }

// AwaitMountBatch waits until the changes that a mount has now are committed, it dies, or time is up.
func (f *File) AwaitMountBatch(timeout time.Duration) {
	const deathCheck = 5 * time.Millisecond
	committed, deadline := f.Version.Load()&^1+2, time.Now().Add(timeout) // it moves twice in a commit
	for f.HasMountBatch() && f.Version.Load() < committed && f.isHeld(writerByte) && time.Now().Before(deadline) {
		f.mountBatch.CompareAndSwap(mountBatchOpen, mountBatchAwaited)
		sleepOn(&f.mountBatch, mountBatchAwaited, deathCheck)
	}
}
