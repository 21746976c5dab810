package mount

import (
	"math"

	"github.com/computerfs/computerfs/internal/host/sidefile"
	"github.com/computerfs/computerfs/internal/wiring"
)

// lastByte ends a lock that runs to the end of the file, however that grows.
const lastByte = math.MaxInt64

// lock is a lock that a program holds, or a request to set or clear one. A flock covers every byte.
type lock struct {
	lease sidefile.Lease
	// owner is the kernel's number for a process, or for an open file.
	owner  uint64
	handle uint64
	pid    uint32
	mode   wiring.LockMode
	// first and last are both included.
	first, last uint64
	// leaseMode is what the mount must have of the lease while the lock is held.
	leaseMode wiring.LockMode
	// taker is set if the kernel will not tell us when the lock's process closes the file.
	taker *taker
}

func (l *lock) overlaps(other *lock) bool { return l.first <= other.last && other.first <= l.last }

func (l *lock) blocks(request *lock) bool {
	return l.owner != request.owner && l.mode.Excludes(request.mode) && l.overlaps(request)
}

// lockList has the locks of one kind on one file. Those of one owner do not overlap.
type lockList []lock

// blocker returns a lock that is in a request's way, or nil.
func (list lockList) blocker(request *lock) *lock {
	for i := range list {
		if list[i].blocks(request) {
			return &list[i]
		}
	}
	return nil
}

// with returns the list after a request, which replaces whatever its owner had in its range.
func (list lockList) with(request lock) lockList {
	result := make(lockList, 0, len(list)+2)
	joined := request
	for _, held := range list {
		touches := held.owner == request.owner && held.first <= request.last+1 && request.first <= held.last+1
		if !touches {
			result = append(result, held)
			continue
		}
		if held.mode == request.mode && held.handle == request.handle {
			joined.first = min(joined.first, held.first)
			joined.last = max(joined.last, held.last)
			continue
		}
		if held.first < request.first {
			before := held
			before.last = request.first - 1
			result = append(result, before)
		}
		if held.last > request.last {
			after := held
			after.first = request.last + 1
			result = append(result, after)
		}
	}
	if request.mode == wiring.Unlocked {
		return result
	}
	return append(result, joined)
}

// leaseMode returns what the locks need of the file's lease.
func (list lockList) leaseMode() (mode wiring.LockMode) {
	for i := range list {
		mode = max(mode, list[i].leaseMode)
	}
	return mode
}

// exclusiveBytes grows smaller whenever a request gives up some of an exclusive lock.
func (list lockList) exclusiveBytes() (count uint64) {
	for i := range list {
		if list[i].mode == wiring.Exclusive {
			count += list[i].last - list[i].first + 1
		}
	}
	return count
}
