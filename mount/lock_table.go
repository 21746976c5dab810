package mount

import (
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/host/sidefile"
	"github.com/computerfs/computerfs/internal/wiring"
)

// lockTable has the locks of a mount's programs.
//
// # Leases
//
// Within a mount, locks follow Linux's rules. Between mounts, a file has a lease in the side file,
// which a mount must have before it grants a lock. For flock the lease has the lock's own mode.
// For fcntl it is exclusive whatever the range, since two kernels cannot share a mapping: SQLite
// would find its byte ranges free, and damage a database through a stale index of its WAL.
// Only a read lock on a file that is open for reading alone makes do with a shared lease.
//
// A lock is granted once the kernel's caches have caught up with every commit. A lease is given up
// once mapped pages are written back and all is committed. That is costly, so a mount keeps a lease
// after the last unlock, until another wants it: see lock_leases.go.
//
// # Closing a file
//
//	FLUSH    comes within each close, and ends the process's POSIX locks on the file.
//	RELEASE  comes some time after the last close, and ends every lock taken through that handle.
//	         So before a try is refused, the holder's mount deals with the releases on their way.
//
// A handle opened with FOPEN_NOFLUSH has no FLUSH. A [taker] stands in for it.
type lockTable struct {
	holder *sidefile.Holder
	// procDir returns a /proc that shows the processes by the ids that requests give them.
	procDir func() string
	// inUse is set while files has any entry, so that a mount with no locks pays nothing at a close.
	inUse atomic.Bool
	// closing is closed when the mount has gone, which then waits for active: requests, and the keeper.
	closing chan struct{}
	active  sync.WaitGroup

	// mutex guards the rest, and each lockedFile. Never hold it while calling the store or the kernel.
	mutex sync.Mutex
	files map[sidefile.Lease]*lockedFile
	// blocked has, by owner, the requests for record locks that are waiting.
	blocked map[uint64][]*lock
	// wants counts the requests that another mount's lease has refused.
	wants     map[sidefile.Lease]*want
	hasKeeper bool
	closed    bool
}

// lockedFile is a file whose lease the mount has.
type lockedFile struct {
	locks lockList
	// leased is never less than the locks need.
	leased wiring.LockMode
	// yielding is set while what they do not need is being given up. It cannot be used meanwhile.
	yielding bool
	lastUsed time.Time
	// changed is closed when a waiting request should try again. It is nil if there is none.
	changed chan struct{}
}

func (file *lockedFile) hasSurplus() bool { return file.leased > file.locks.leaseMode() }

func (file *lockedFile) nextChange() <-chan struct{} {
	if file.changed == nil {
		file.changed = make(chan struct{})
	}
	return file.changed
}

func (file *lockedFile) wake() {
	if file.changed != nil {
		close(file.changed)
		file.changed = nil
	}
}

func (t *lockTable) init(holder *sidefile.Holder) {
	t.holder = holder
	t.procDir = func() string { return "/proc" }
	t.closing = make(chan struct{})
	t.files = map[sidefile.Lease]*lockedFile{}
	t.blocked = map[uint64][]*lock{}
	t.wants = map[sidefile.Lease]*want{}
}

// enter reports whether the mount is still there. If so, the caller must call active.Done.
func (t *lockTable) enter() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if !t.closed {
		t.active.Add(1)
	}
	return !t.closed
}

// obstacle is what kept a request from being granted.
type obstacle int

const (
	noObstacle obstacle = iota
	localLock
	yieldingLease
	foreignLease
)

// attempt is the result of trying a request once.
type attempt struct {
	obstacle obstacle
	// retry is closed when an obstacle within this mount may have gone.
	retry <-chan struct{}
	// endedWrite says that some of an exclusive lock was given up.
	endedWrite bool
	err        error
}

// tryLock grants a request if nothing is in its way.
func (f *fileSystem) tryLock(request *lock) attempt {
	t := &f.locks
	t.mutex.Lock()
	defer t.mutex.Unlock()
	file := t.files[request.lease]
	if file == nil {
		if request.mode == wiring.Unlocked {
			return attempt{}
		}
		file = &lockedFile{}
	}
	if file.locks.blocker(request) != nil {
		return attempt{obstacle: localLock, retry: file.nextChange()}
	}
	if file.yielding && request.leaseMode > file.locks.leaseMode() {
		return attempt{obstacle: yieldingLease, retry: file.nextChange()}
	}
	if request.leaseMode > file.leased {
		if !t.hasKeeper && t.holder.Others(request.lease).Excludes(request.leaseMode) {
			return attempt{obstacle: foreignLease}
		}
		f.startKeeper()
		if taken, err := t.holder.Take(request.lease, request.leaseMode); !taken {
			return attempt{obstacle: foreignLease, err: err}
		}
		file.leased = request.leaseMode
		t.files[request.lease] = file
		t.inUse.Store(true)
	}
	return attempt{endedWrite: t.replace(request.lease, file, file.locks.with(*request))}
}

// replace gives a file new locks, and reports whether less is locked exclusively. It needs the mutex.
func (t *lockTable) replace(lease sidefile.Lease, file *lockedFile, locks lockList) (endedWrite bool) {
	endedWrite = locks.exclusiveBytes() < file.locks.exclusiveBytes()
	file.locks = locks
	file.lastUsed = time.Now()
	file.wake()
	if !file.yielding && file.hasSurplus() && t.holder.IsWanted(lease) {
		// Marking it here keeps a program that locks in a loop from shutting other mounts out.
		file.yielding = true
		t.holder.Prompt()
	}
	return endedWrite
}

// remove ends some of a file's locks, and reports whether one was exclusive.
func (t *lockTable) remove(lease sidefile.Lease, ends func(lock) bool) (endedWrite bool) {
	if !t.inUse.Load() {
		return false
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	file := t.files[lease]
	if file == nil || !slices.ContainsFunc(file.locks, ends) {
		return false
	}
	return t.replace(lease, file, slices.DeleteFunc(slices.Clone(file.locks), ends))
}

// find returns one of a file's locks.
func (t *lockTable) find(lease sidefile.Lease, matches func(lock) bool) (lock, bool) {
	if !t.inUse.Load() {
		return lock{}, false
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if file := t.files[lease]; file != nil {
		if i := slices.IndexFunc(file.locks, matches); i >= 0 {
			return file.locks[i], true
		}
	}
	return lock{}, false
}

// block notes that a request is waiting, until unblock is called. As Linux does, it gives EDEADLK for
// a record lock whose holder is itself waiting, in the end, for the request's owner.
func (t *lockTable) block(request *lock) (unblock func(), err error) {
	if !request.lease.Records {
		return func() {}, nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.waitsFor(request, request.owner, map[uint64]bool{}) {
		return nil, syscall.EDEADLK
	}
	t.blocked[request.owner] = append(t.blocked[request.owner], request)
	return func() {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		rest := slices.DeleteFunc(t.blocked[request.owner], func(other *lock) bool { return other == request })
		t.blocked[request.owner] = rest
		if len(rest) == 0 {
			delete(t.blocked, request.owner)
		}
	}, nil
}

// waitsFor reports whether a chain of waits leads from a request to an owner. It needs the mutex.
func (t *lockTable) waitsFor(request *lock, owner uint64, seen map[uint64]bool) bool {
	file := t.files[request.lease]
	if file == nil {
		return false
	}
	for _, held := range file.locks {
		if !held.blocks(request) || seen[held.owner] {
			continue
		}
		if held.owner == owner {
			return true
		}
		seen[held.owner] = true
		for _, next := range t.blocked[held.owner] {
			if t.waitsFor(next, owner, seen) {
				return true
			}
		}
	}
	return false
}
