package fusedevice

import (
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// companion is a reader that is pinned to the core of a busy caller, so that the two take turns on
// it. No other core has to be woken, which makes a round trip several times cheaper.
//
// Linux would move the caller to an idle core as it gets its answer, unless its own core counts as
// idle. A core does if it runs only threads under SCHED_IDLE. So a companion lowers itself to that
// policy to send an answer, and raises itself straight after.
//
// A lowered thread runs only when no other wants its core. It holds no lock meanwhile, and the
// supervisor raises one that has been lowered for a whole look.
type companion struct {
	core int
	// dismissal is rung to end it.
	dismissal bell
	dismissed atomic.Bool

	// progress counts the steps of its answers. Modulo phaseCount, it is the phase that it is in.
	progress atomic.Uint64
	// progressSeen belongs to the supervisor.
	progressSeen uint64

	// mutex guards the rest, so that neither the thread nor the bell is used after the companion's end.
	mutex  sync.Mutex
	thread int
	ended  bool
}

// The phases of an answer.
const (
	phaseRaised = iota
	phaseUnsent
	phaseSent
	phaseCount
)

// onCore runs work on a thread that is pinned to the companion's core, and reports whether it could.
func (c *companion) onCore(work func()) bool {
	runtime.LockOSThread()
	var before, pinned unix.CPUSet
	pinned.Set(c.core)
	if unix.SchedGetaffinity(0, &before) != nil || !before.IsSet(c.core) || unix.SchedSetaffinity(0, &pinned) != nil {
		runtime.UnlockOSThread()
		return false
	}
	c.setThread(unix.Gettid())
	work()
	c.setThread(0)
	// A thread that cannot be put back as it was ends with this goroutine.
	if setPolicy(0, unix.SCHED_NORMAL) == nil && unix.SchedSetaffinity(0, &before) == nil {
		runtime.UnlockOSThread()
	}
	return true
}

func (c *companion) setThread(thread int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.thread = thread
}

// send gives an answer to a caller that is waiting for it.
func (c *companion) send(device int, answer []byte) {
	c.progress.Add(1)
	if !c.dismissed.Load() {
		_ = setPolicy(0, unix.SCHED_IDLE) // the answer goes out all the same
	}
	c.progress.Add(1)
	_, _ = unix.Write(device, answer) // it fails if the caller or the mount has gone
	if setPolicy(0, unix.SCHED_NORMAL) != nil {
		c.dismissed.Store(true)
	}
	c.progress.Add(1)
}

// raiseIfStuck returns the phase that it has been in since the last call, or else phaseRaised.
func (c *companion) raiseIfStuck() (phase uint64) {
	progress := c.progress.Load()
	stuck := progress == c.progressSeen && progress%phaseCount != phaseRaised
	c.progressSeen = progress
	if !stuck {
		return phaseRaised
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.thread != 0 {
		_ = setPolicy(c.thread, unix.SCHED_NORMAL) // another reader takes over its requests in any case
	}
	return progress % phaseCount
}

// dismiss has a companion, if there is one, end after its present request.
func (c *companion) dismiss() {
	if c == nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.ended && !c.dismissed.Swap(true) {
		c.dismissal.ring()
	}
	// If it is lowered, the supervisor may not look at it again.
	if c.thread != 0 {
		_ = setPolicy(c.thread, unix.SCHED_NORMAL) // as in raiseIfStuck
	}
}

func (c *companion) end() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.ended = true
	c.dismissal.close()
}
