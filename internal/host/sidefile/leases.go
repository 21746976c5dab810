package sidefile

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/wiring"
)

// leasePoll is how soon a waiter sees that a lease's holder has died, which wakes nobody.
const leasePoll = 50 * time.Millisecond

// Lease is the right to grant locks on one file of the workspace. Like the locks, it is shared or
// exclusive. As on Linux, those of flock and those of fcntl never meet, so a file has two.
type Lease struct {
	Ino uint64
	// Records is set for the locks of fcntl.
	Records bool
}

// offset returns the lease's byte. The next one is shared by those who want the lease.
func (l Lease) offset() int64 {
	// Stored files count up from 1. A bucket's have a hash and a high bit, and are folded above them.
	const fold = 1 << 57
	number := l.Ino
	if number >= fold {
		number = fold + number%fold
	}
	offset := leaseBytes + 4*int64(number)
	if l.Records {
		offset += 2
	}
	return offset
}

// leaseTable tells this process's holders apart, which the kernel cannot, since they share a descriptor.
// That descriptor has the strongest of their modes on each byte.
type leaseTable struct {
	mutex sync.Mutex // guards the rest, and orders it with the locks
	modes map[int64]map[*Holder]wiring.LockMode
	// released is nil while nobody is waiting.
	released chan struct{}
}

// Holder takes leases: it is a mount, or an open file of the embedded shell. Two in one process
// meet as two processes do.
type Holder struct{ file *File }

// NewHolder returns a holder that has no lease.
func (f *File) NewHolder() *Holder { return &Holder{f} }

// Take raises the holder's mode, and reports whether it could. It does not wait.
func (h *Holder) Take(lease Lease, mode wiring.LockMode) (bool, error) {
	err := h.set(lease.offset(), mode)
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return false, nil
	}
	return err == nil, err
}

// Lower reduces the holder's mode, and wakes those who wait.
func (h *Holder) Lower(lease Lease, mode wiring.LockMode) {
	_ = h.set(lease.offset(), mode) // nothing can be in the way
	signal(&h.file.leaseReleases)
	signal(&h.file.leaseAnswers)
}

// Others returns the strongest mode that any other holder has.
func (h *Holder) Others(lease Lease) wiring.LockMode { return h.others(lease.offset()) }

// Want shows a lease's holders that another is after it, until stop is called.
func (h *Holder) Want(lease Lease) (stop func()) {
	// The mark is a courtesy: without it the lease is only given up later.
	_ = h.set(lease.offset()+1, wiring.Shared)
	return func() { _ = h.set(lease.offset()+1, wiring.Unlocked) }
}

// IsWanted reports whether another holder wants a lease.
func (h *Holder) IsWanted(lease Lease) bool { return h.others(lease.offset()+1) != wiring.Unlocked }

// Released returns a channel that is closed when some lease may have come free. Get it before
// trying for one. However many wait, a process spends one thread on it.
func (h *Holder) Released() <-chan struct{} {
	f := h.file
	f.leases.mutex.Lock()
	defer f.leases.mutex.Unlock()
	if f.leases.released == nil {
		f.leases.released = make(chan struct{})
		go f.awaitRelease(f.leaseReleases.Load())
	}
	return f.leases.released
}

func (f *File) awaitRelease(seen uint32) {
	sleepOn(&f.leaseReleases, seen, leasePoll)
	f.leases.mutex.Lock()
	defer f.leases.mutex.Unlock()
	close(f.leases.released)
	f.leases.released = nil
}

var lockKinds = [...]int16{wiring.Unlocked: unix.F_UNLCK, wiring.Shared: unix.F_RDLCK, wiring.Exclusive: unix.F_WRLCK}

// set gives the holder a mode on a byte, or fails with EAGAIN and leaves it the one it had.
func (h *Holder) set(offset int64, mode wiring.LockMode) error {
	table := &h.file.leases
	table.mutex.Lock()
	defer table.mutex.Unlock()
	neighbours := h.neighbours(offset)
	if neighbours.Excludes(mode) {
		return unix.EAGAIN
	}
	if err := Lock(h.file.holder, lockKinds[max(mode, neighbours)], offset, 1); err != nil {
		return err
	}
	if mode == wiring.Unlocked {
		delete(table.modes[offset], h)
		if neighbours == wiring.Unlocked {
			delete(table.modes, offset)
		}
		return nil
	}
	if table.modes == nil {
		table.modes = map[int64]map[*Holder]wiring.LockMode{}
	}
	if table.modes[offset] == nil {
		table.modes[offset] = map[*Holder]wiring.LockMode{}
	}
	table.modes[offset][h] = mode
	return nil
}

// neighbours returns the strongest mode of this process's other holders. It needs the table's mutex.
func (h *Holder) neighbours(offset int64) wiring.LockMode {
	for other, mode := range h.file.leases.modes[offset] {
		if other != h {
			return mode // if there are several, all share
		}
	}
	return wiring.Unlocked
}

func (h *Holder) others(offset int64) wiring.LockMode {
	f := h.file
	f.leases.mutex.Lock()
	defer f.leases.mutex.Unlock()
	if mode := h.neighbours(offset); mode != wiring.Unlocked || f.holder == nil {
		return mode
	}
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: offset, Len: 1}
	if unix.FcntlFlock(f.holder.Fd(), lockGet, &lock) != nil || lock.Type == unix.F_WRLCK {
		return wiring.Exclusive
	}
	if lock.Type == unix.F_RDLCK {
		return wiring.Shared
	}
	return wiring.Unlocked
}

// signal ends every sleep on word.
func signal(word *atomic.Uint32) {
	word.Add(1)
	wakeAll(word)
}
