package emscripten

import (
	"context"
	"errors"
	"io"
	"math"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// fileLocks are a process's fcntl locks on one file.
//
// A process is to the others what one mount is to another (see mount/lock_table.go): while it has any
// range locked it holds the file's lease, and they find the whole file locked. A mapping here is a copy,
// so that is what keeps SQLite's index of a WAL from going stale. Read locks through a descriptor that is
// open for reading alone share the lease.
type fileLocks struct {
	lease interface {
		Set(mode wiring.LockMode) (bool, error)
		Released() <-chan struct{}
	}
	held []lockedRange
}

// lockedRange runs from start up to end, and needs the lease in a mode.
type lockedRange struct {
	start, end int64
	mode       wiring.LockMode
}

// maxRanges bounds the memory of one file's locks.
const maxRanges = 4096

// with returns the ranges after a request, which replaces what it overlaps.
func (l *fileLocks) with(request lockedRange) (ranges []lockedRange) {
	for _, old := range l.held {
		if old.start < request.start {
			ranges = append(ranges, lockedRange{old.start, min(old.end, request.start), old.mode})
		}
		if old.end > request.end {
			ranges = append(ranges, lockedRange{max(old.start, request.end), old.end, old.mode})
		}
	}
	if request.mode != wiring.Unlocked {
		ranges = append(ranges, request)
	}
	return ranges
}

func leaseFor(ranges []lockedRange) (mode wiring.LockMode) {
	for _, each := range ranges {
		mode = max(mode, each.mode)
	}
	return mode
}

// The types of a struct flock.
const (
	lockRead = iota
	lockWrite
	lockNone
)

func (p *Process) readLockRequest(f *file, at uint32) (request lockedRange, err error) {
	switch p.short(at + 2) {
	case io.SeekCurrent:
		request.start, err = f.stored.Seek(0, io.SeekCurrent)
	case io.SeekEnd:
		attr, failure := f.stored.Stat()
		request.start, err = attr.Size, failure
	}
	request.start += p.long(at + 8)
	length := p.long(at + 16)
	request.start, request.end = request.start+min(0, length), request.start+max(0, length)
	if length == 0 {
		request.end = math.MaxInt64
	}
	switch kind := p.short(at); {
	case kind > lockNone || request.start < 0 || request.end < request.start:
		return request, syscall.EINVAL
	case kind == lockNone:
	case kind == lockRead && f.flags&openAccess == openReadOnly:
		request.mode = wiring.Shared
	default:
		request.mode = wiring.Exclusive
	}
	return request, err
}

func (p *Process) lockRecords(f *file, command int, at uint32) error {
	if f.stored == nil {
		return syscall.ENOLCK
	}
	request, err := p.readLockRequest(f, at)
	if err != nil {
		return err
	}
	ino, _ := lowlevel.FS.ReadsAndWrites(f.stored)
	if p.locks[ino] == nil {
		p.locks[ino] = &fileLocks{lease: lowlevel.FS.RecordLease(f.stored)}
	}
	locks := p.locks[ino]
	if command == controlGetLock {
		return p.testLock(locks, request, at)
	}
	kind, access := p.short(at), f.flags&openAccess
	if kind == lockWrite && access == openReadOnly || kind == lockRead && access == openWriteOnly {
		return syscall.EBADF
	}
	ranges := locks.with(request)
	if len(ranges) > maxRanges {
		return syscall.ENOLCK
	}
	err = p.setLease(locks, leaseFor(ranges), command == controlSetLockWait)
	if err == nil {
		locks.held = ranges
	}
	return err
}

func (p *Process) setLease(locks *fileLocks, mode wiring.LockMode, waits bool) error {
	for released := (<-chan struct{})(nil); ; released = locks.lease.Released() {
		if taken, err := locks.lease.Set(mode); taken || err != nil {
			return err
		}
		if !waits {
			return syscall.EAGAIN
		}
		if released == nil {
			continue // it must be had before a try, and an uncontended lock should not pay for it
		}
		if err := p.Wait(Forever, released); err != nil {
			return err
		}
	}
}

// testLock is F_GETLK. It takes the lease for a moment, since a mount keeps one that it does not need.
func (p *Process) testLock(locks *fileLocks, request lockedRange, at uint32) error {
	held := leaseFor(locks.held)
	free, err := locks.lease.Set(max(held, request.mode))
	if err != nil {
		return err
	}
	if free {
		p.setShort(at, lockNone)
		_, err = locks.lease.Set(held)
		return err
	}
	clear(p.Bytes(at, 28))
	p.setShort(at, lockWrite)
	return nil
}

// dropLocks ends the process's locks on a file, as closing any descriptor of it does.
func (p *Process) dropLocks(f *file) {
	if f.stored == nil {
		return
	}
	ino, _ := lowlevel.FS.ReadsAndWrites(f.stored)
	if locks := p.locks[ino]; locks != nil {
		_, _ = locks.lease.Set(wiring.Unlocked) // nothing can be in the way
		delete(p.locks, ino)
	}
}

// requestFlock takes flock's descriptor and operation.
func (p *Process) requestFlock(f Fields) ([]int64, error) {
	const shared, exclusive, noWait, unlock = 1, 2, 4, 8
	modes := map[int]wiring.LockMode{shared: wiring.Shared, exclusive: wiring.Exclusive, unlock: wiring.Unlocked}
	mode, known := modes[f.Int(1)&^noWait]
	if !known {
		return nil, syscall.EINVAL
	}
	stored, err := p.storedFile(f.Int(0))
	if err != nil {
		return nil, err
	}
	// The wait is cut into turns, between which signals are looked for.
	const turn = 50 * time.Millisecond
	for {
		ctx, cancel := context.WithTimeout(p.ctx, turn)
		err = lowlevel.FS.Flock(ctx, stored, mode, f.Int(1)&noWait == 0)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			return nil, err
		}
		p.checkAlive()
		if raised, _ := p.raiseSignals(); raised {
			return nil, syscall.EINTR
		}
	}
}
