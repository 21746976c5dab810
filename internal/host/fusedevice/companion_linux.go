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

	// steps counts the times that it has begun and finished sending an answer, so it is odd meanwhile.
	steps   atomic.Uint64
	lowered loweredWrite
	// stepsSeen belongs to the supervisor.
	stepsSeen uint64

	// mutex guards the rest, so that neither the thread nor the bell is used after the companion's end.
	mutex  sync.Mutex
	thread int
	ended  bool
}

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
	if raise(0) == nil && unix.SchedSetaffinity(0, &before) == nil {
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
	c.steps.Add(1)
	defer c.steps.Add(1)
	if !c.lowered.write(device, answer) {
		c.dismissed.Store(true)
	}
}

// raiseIfStuck reports whether it has been sending one answer since the last call.
func (c *companion) raiseIfStuck() bool {
	steps := c.steps.Load()
	stuck := steps == c.stepsSeen && steps%2 == 1
	c.stepsSeen = steps
	if !stuck {
		return false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.thread != 0 {
		_ = raise(c.thread) // another reader takes over its requests in any case
	}
	return true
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
}

func (c *companion) end() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.ended = true
	c.dismissal.close()
}
