package mount

import (
	"slices"
	"time"

	"github.com/computerfs/computerfs/internal/host/sidefile"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

const (
	// keeperInterval is how often the keeper looks round when nobody asks.
	keeperInterval = 100 * time.Millisecond
	// idleLeaseTime is how long an unused lease is kept, if giving it up would cost no cached pages.
	idleLeaseTime = 200 * time.Millisecond
	// maxIdleLeases bounds them in any case, since the kernel searches the side file's locks one by one.
	maxIdleLeases = 256
	// turnTime is how long a lease that was given up is left for the one who wanted it.
	turnTime = 10 * time.Millisecond
)

// want is the mark on a lease that some of this mount's requests are after.
type want struct {
	requests int
	stop     func()
}

// want tells the other mounts that a lease is wanted, until stop is called.
func (t *lockTable) want(lease sidefile.Lease) (stop func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	mark := t.wants[lease]
	if mark == nil {
		mark = &want{stop: t.holder.Want(lease)}
		t.wants[lease] = mark
	}
	mark.requests++
	return func() {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		mark.requests--
		if mark.requests == 0 {
			mark.stop()
			delete(t.wants, lease)
		}
	}
}

// startKeeper sees that the keeper is running: the one goroutine that gives up leases, and answers
// those who ask for them. It ends when the mount has none. The caller holds the table's mutex.
func (f *fileSystem) startKeeper() {
	t := &f.locks
	if t.hasKeeper {
		return
	}
	t.hasKeeper = true
	answerer := t.holder.NewAnswerer()
	t.active.Go(func() {
		defer answerer.Close()
		for t.needsKeeper() {
			if answerer.Await(keeperInterval) {
				f.awaitReleases()
			}
			f.dropAbandonedLocks()
			if leases := t.chooseToYield(len(f.mappableNodes()) > 0); len(leases) > 0 {
				answerer.Busy(func() { f.yield(leases) })
			}
			answerer.Answer()
		}
	})
}

func (t *lockTable) needsKeeper() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.hasKeeper = len(t.files) > 0 && !t.closed
	return t.hasKeeper
}

// chooseToYield marks the leases to give up, and returns the mode to keep of each. costly says that
// doing so would drop pages from the kernel's cache.
func (t *lockTable) chooseToYield(costly bool) map[sidefile.Lease]wiring.LockMode {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	var idle []sidefile.Lease
	for lease, file := range t.files {
		if file.hasSurplus() {
			idle = append(idle, lease)
		} else if file.yielding {
			file.yielding = false
			file.wake()
		}
	}
	chosen := map[sidefile.Lease]wiring.LockMode{}
	for _, lease := range idle {
		file := t.files[lease]
		expired := len(idle) > maxIdleLeases || !costly && time.Since(file.lastUsed) > idleLeaseTime
		if file.yielding || expired || t.holder.IsWanted(lease) {
			file.yielding = true
			chosen[lease] = file.locks.leaseMode()
		}
	}
	return chosen
}

// yield lowers leases to the given modes, once the next holder would see all that was written here.
func (f *fileSystem) yield(leases map[sidefile.Lease]wiring.LockMode) {
	t := &f.locks
	// A lock may guard any file. Dropping its pages is the only way to have the dirty ones written.
	for _, id := range f.mappableNodes() {
		f.dropPages(id)
	}
	lowlevel.FS.Commit(f.view)
	for lease, mode := range leases {
		t.holder.Lower(lease, mode)
	}
	deadline := time.Now().Add(turnTime)
	for lease, mode := range leases {
		for mode == wiring.Unlocked && t.awaitsTaker(lease) && time.Now().Before(deadline) {
			time.Sleep(turnTime / 100)
		}
		t.endYield(lease, mode)
	}
}

func (t *lockTable) awaitsTaker(lease sidefile.Lease) bool {
	return t.holder.IsWanted(lease) && t.holder.Others(lease) == wiring.Unlocked
}

func (t *lockTable) endYield(lease sidefile.Lease, mode wiring.LockMode) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	file := t.files[lease]
	file.leased = mode
	file.yielding = false
	file.wake()
	if mode == wiring.Unlocked {
		delete(t.files, lease)
		t.inUse.Store(len(t.files) > 0)
	}
	// More may have come free meanwhile, which someone is waiting to hear of.
	if file.hasSurplus() {
		t.holder.Prompt()
	}
}

// mappableNodes returns the files that a program could be changing through a shared mapping.
func (f *fileSystem) mappableNodes() []nodeID {
	var nodes []nodeID
	f.handles.mutex.RLock()
	defer f.handles.mutex.RUnlock()
	for _, opened := range f.handles.handles {
		if ino, both := lowlevel.FS.ReadsAndWrites(opened.file); both {
			nodes = append(nodes, f.node(ino))
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// closeLocks ends every wait, and gives up every lease, once the mount has gone.
func (f *fileSystem) closeLocks() {
	t := &f.locks
	t.mutex.Lock()
	t.closed = true
	hasKeeper := t.hasKeeper
	t.mutex.Unlock()
	close(t.closing)
	if hasKeeper {
		t.holder.Prompt()
	}
	t.active.Wait()
	lowlevel.FS.Commit(f.view)
	for lease := range t.files {
		t.holder.Lower(lease, wiring.Unlocked)
	}
}
