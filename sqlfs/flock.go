package sqlfs

import (
	"context"
	"sync"
	"syscall"

	"github.com/computerfs/computerfs/internal/host/sidefile"
	"github.com/computerfs/computerfs/internal/wiring"
)

// LeaseHolder returns a new holder of the leases that let a mount grant locks. A snapshot's files are
// not the live ones, and never change, so its holder meets no other.
func (internals) LeaseHolder(f *FS) *sidefile.Holder { return f.leaseHolder() }

func (f *FS) leaseHolder() *sidefile.Holder {
	if f.snapshot != 0 {
		return sidefile.Private().NewHolder()
	}
	return f.store.side.NewHolder()
}

// Commit commits what was written under a lock. Unlike [FS.Flush], it leaves a failure to be
// reported to the writers whose changes were lost.
func (internals) Commit(f *FS) { _ = f.store.flush() }

// fileLock is the flock of an open file, which is the file's lease itself.
type fileLock struct {
	mutex  sync.Mutex // guards the rest
	holder *sidefile.Holder
	mode   wiring.LockMode
}

// Flock is flock(2), on the same locks as every mount's. The lock lasts until the file is closed.
// If another has it, Flock waits until ctx ends and returns its error, or without wait gives EWOULDBLOCK.
// As on Linux, a change of mode first gives up the old lock.
func (internals) Flock(ctx context.Context, f *File, mode wiring.LockMode, wait bool) error {
	taken, err := f.tryFlock(mode)
	if taken || err != nil {
		return err
	}
	// Several may wait through one open file, so each has a mark of its own.
	waiter := f.view.leaseHolder()
	defer waiter.Want(f.lease())()
	waiter.Ask(func() bool {
		taken, err = f.tryFlock(mode)
		return taken || err != nil
	})
	if taken || err != nil {
		return err
	}
	if !wait {
		return syscall.EWOULDBLOCK
	}
	for {
		released := waiter.Released()
		if taken, err := f.tryFlock(mode); taken || err != nil {
			return err
		}
		select {
		case <-released:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (f *File) lease() sidefile.Lease { return sidefile.Lease{Ino: uint64(f.ino)} }

func (f *File) tryFlock(mode wiring.LockMode) (taken bool, err error) {
	lock := &f.flock
	lock.mutex.Lock()
	defer lock.mutex.Unlock()
	if f.closed.Load() {
		return false, syscall.EBADF
	}
	if mode <= lock.mode {
		f.lowerFlock(mode)
		return true, nil
	}
	if lock.holder == nil {
		lock.holder = f.view.leaseHolder()
	}
	taken, err = lock.holder.Take(f.lease(), mode)
	if !taken {
		f.lowerFlock(wiring.Unlocked)
		return false, err
	}
	lock.mode = mode
	return true, nil
}

// lowerFlock commits first, so that the next holder sees all that this one wrote. It needs the lock's mutex.
func (f *File) lowerFlock(mode wiring.LockMode) {
	if mode >= f.flock.mode {
		return
	}
	_ = f.view.store.flush() // its writers are told of a failure
	f.flock.holder.Lower(f.lease(), mode)
	f.flock.mode = mode
}

func (f *File) dropFlock() {
	f.flock.mutex.Lock()
	defer f.flock.mutex.Unlock()
	f.lowerFlock(wiring.Unlocked)
}
