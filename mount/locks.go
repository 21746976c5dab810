package mount

import (
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/host/sidefile"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// These are the requests about locks. [lockTable] has the design.

func (f *fileSystem) SetLk(_ <-chan struct{}, in *fuse.LkIn) fuse.Status {
	return f.setLock(in, f.lockOrRefuse)
}

func (f *fileSystem) SetLkw(interrupted <-chan struct{}, in *fuse.LkIn) fuse.Status {
	return f.setLock(in, func(request *lock) attempt { return f.lockOrWait(request, interrupted) })
}

func (f *fileSystem) setLock(in *fuse.LkIn, acquire func(*lock) attempt) fuse.Status {
	if !f.locks.enter() {
		return fuse.Status(syscall.ENOLCK)
	}
	defer f.locks.active.Done()
	request := f.newLock(in)
	if request.lease.Records && request.mode != wiring.Unlocked && f.handles.find(in.Fh).closesSilently {
		request.taker = f.takerOf(in)
	}
	result := f.tryLock(request)
	if result.obstacle != noObstacle && result.err == nil {
		if !request.lease.Records {
			// A flock that cannot change its mode loses the old one, so that two upgrades do not deadlock.
			f.removeLocks(request.lease, func(held lock) bool { return held.owner == request.owner })
		}
		result = acquire(request)
	}
	if result.err != nil {
		return status(result.err)
	}
	if result.obstacle != noObstacle {
		return fuse.EAGAIN
	}
	if result.endedWrite {
		f.commitAtUnlock()
	}
	if request.mode == wiring.Unlocked {
		return fuse.OK
	}
	if err := lowlevel.FS.CatchUp(f.view); err != nil {
		request.mode = wiring.Unlocked
		request.leaseMode = wiring.Unlocked
		f.tryLock(request)
		return status(err)
	}
	return fuse.OK
}

func (f *fileSystem) newLock(in *fuse.LkIn) *lock {
	request := &lock{
		lease: sidefile.Lease{Ino: uint64(f.ino(in.NodeId)), Records: in.LkFlags&fuse.LK_FLOCK == 0},
		owner: in.Owner, handle: in.Fh, pid: in.Lk.Pid,
		first: in.Lk.Start, last: in.Lk.End,
	}
	switch in.Lk.Typ {
	case syscall.F_RDLCK:
		request.mode = wiring.Shared
	case syscall.F_WRLCK:
		request.mode = wiring.Exclusive
	}
	request.leaseMode = request.mode
	if !request.lease.Records {
		// The kernel may give a closed file's number to a new one before we hear of the close.
		request.owner = in.Fh
		return request
	}
	if _, both := lowlevel.FS.ReadsAndWrites(f.handles.find(in.Fh).file); both && request.mode == wiring.Shared {
		request.leaseMode = wiring.Exclusive
	}
	return request
}

// lockOrRefuse waits for no program, only for the mounts to find out whether the lock is still held.
func (f *fileSystem) lockOrRefuse(request *lock) attempt {
	try := func() attempt {
		for {
			result := f.tryLock(request)
			if result.obstacle != yieldingLease {
				return result
			}
			select {
			case <-result.retry:
			case <-f.locks.closing:
				return result
			}
		}
	}
	result := try()
	if result.obstacle == localLock {
		f.awaitReleases()
		f.dropAbandonedLocks()
		result = try()
	}
	if result.obstacle == foreignLease && result.err == nil {
		defer f.locks.want(request.lease)()
		f.locks.holder.Ask(func() bool {
			result = try()
			return result.obstacle != foreignLease || result.err != nil
		})
	}
	return result
}

// lockOrWait gives EINTR if the caller gets a signal. The kernel then makes the call again, if the
// signal's handler asks for that, as Go's does.
func (f *fileSystem) lockOrWait(request *lock, interrupted <-chan struct{}) attempt {
	unblock, err := f.locks.block(request)
	if err != nil {
		// The chain may run through a lock that has been closed.
		f.awaitReleases()
		f.dropAbandonedLocks()
		unblock, err = f.locks.block(request)
	}
	if err != nil {
		return attempt{err: err}
	}
	defer unblock()
	var released <-chan struct{}
	for {
		result := f.tryLock(request)
		if result.obstacle == noObstacle || result.err != nil {
			return result
		}
		if result.obstacle == foreignLease {
			if released == nil {
				defer f.locks.want(request.lease)()
				released = f.locks.holder.Released()
				f.locks.holder.Prompt()
				continue
			}
			result.retry = released
		}
		select {
		case <-result.retry:
		case <-interrupted:
			return attempt{err: syscall.EINTR}
		case <-f.locks.closing:
			return attempt{err: syscall.ENOLCK}
		}
		if released != nil {
			released = f.locks.holder.Released()
		}
	}
}

func (f *fileSystem) GetLk(_ <-chan struct{}, in *fuse.LkIn, out *fuse.LkOut) fuse.Status {
	request := f.newLock(in)
	found, locked := f.findLocalLock(request)
	if !locked {
		found, locked = f.findForeignLock(request)
	}
	out.Lk = fuse.FileLock{Start: found.first, End: found.last, Pid: found.pid, Typ: syscall.F_UNLCK}
	if locked && found.mode == wiring.Shared {
		out.Lk.Typ = syscall.F_RDLCK
	} else if locked {
		out.Lk.Typ = syscall.F_WRLCK
	}
	return fuse.OK
}

func (f *fileSystem) findLocalLock(request *lock) (lock, bool) {
	if request.mode == wiring.Unlocked { // F_OFD_GETLK's way to ask for the caller's own
		return f.locks.find(request.lease, func(held lock) bool {
			return held.owner == request.owner && held.overlaps(request)
		})
	}
	blocks := func(held lock) bool { return held.blocks(request) }
	if _, locked := f.locks.find(request.lease, blocks); !locked {
		return lock{}, false
	}
	f.awaitReleases()
	f.dropAbandonedLocks()
	return f.locks.find(request.lease, blocks)
}

// findForeignLock shows another mount's lease as a lock on the whole file, by no process.
func (f *fileSystem) findForeignLock(request *lock) (lock, bool) {
	t := &f.locks
	// A reader that shares the lease is not told of the others. SQLite would take them for a writer,
	// and pass over the journal of one that has crashed.
	if _, shares := t.find(request.lease, func(held lock) bool { return held.owner == request.owner }); shares {
		return lock{}, false
	}
	found := lock{last: lastByte}
	isFree := func() bool {
		found.mode = t.holder.Others(request.lease)
		return !found.mode.Excludes(request.leaseMode)
	}
	if !isFree() {
		defer t.want(request.lease)()
		t.holder.Ask(isFree)
	}
	return found, found.mode.Excludes(request.leaseMode)
}

// unlockProcess ends a process's POSIX locks on a file, when it closes any descriptor of it.
func (f *fileSystem) unlockProcess(in *fuse.FlushIn) {
	f.removeLocks(f.recordLease(in.NodeId), func(held lock) bool { return held.owner == in.LockOwner })
}

// unlockHandle ends the locks that were taken through a handle.
func (f *fileSystem) unlockHandle(in *fuse.ReleaseIn) {
	tookIt := func(held lock) bool { return held.handle == in.Fh }
	f.removeLocks(f.recordLease(in.NodeId), tookIt)
	f.removeLocks(sidefile.Lease{Ino: uint64(f.ino(in.NodeId))}, tookIt)
}

func (f *fileSystem) removeLocks(lease sidefile.Lease, ends func(lock) bool) {
	if f.locks.remove(lease, ends) {
		f.commitAtUnlock()
	}
}

// commitAtUnlock treats the end of a write lock as a close: the program may go on to say that its
// work is done, as SQLite does once it has removed its journal.
func (f *fileSystem) commitAtUnlock() {
	if !f.commitsLater {
		lowlevel.FS.Commit(f.view)
	}
}

func (f *fileSystem) recordLease(id nodeID) sidefile.Lease {
	return sidefile.Lease{Ino: uint64(f.ino(id)), Records: true}
}

// hasRecordLocks reports whether a new handle of a file needs FLUSH, since closing it may end them.
func (f *fileSystem) hasRecordLocks(id nodeID) bool {
	_, found := f.locks.find(f.recordLease(id), func(lock) bool { return true })
	return found
}

// awaitReleases returns once the locks of the files that have been closed are gone.
func (f *fileSystem) awaitReleases() {
	if connection, ok := (*f.kernel.Load()).(interface{ AwaitReleases() }); ok {
		connection.AwaitReleases()
	}
}

// dropAbandonedLocks ends the locks of each taker that has closed its descriptor.
func (f *fileSystem) dropAbandonedLocks() {
	for holder, lease := range f.locks.takers() {
		if holder.hasClosed() {
			f.removeLocks(lease, func(held lock) bool { return held.taker == holder })
		}
	}
}

func (t *lockTable) takers() map[*taker]sidefile.Lease {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	takers := map[*taker]sidefile.Lease{}
	for lease, file := range t.files {
		for _, held := range file.locks {
			if held.taker != nil {
				takers[held.taker] = lease
			}
		}
	}
	return takers
}
