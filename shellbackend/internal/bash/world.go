package bash

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/regex"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
)

// Limits bound a script.
type Limits struct {
	ScriptBytes, MemoryBytes int64
	CallDepth, Jobs          int
}

// StatusStopped is the status of a script that passed a limit, or whose changes could not be kept.
const StatusStopped = 125

// stopped is the cause with which the shell itself ends a script.
type stopped string

func (s stopped) Error() string { return string(s) }

// world is what all processes of a session share.
type world struct {
	// ctx ends with the session. Jobs stand on jobContext, which ends a little earlier.
	ctx, jobContext context.Context
	end, endJobs    context.CancelFunc
	limits          Limits
	programs        map[string]*command.Command
	network         command.Network
	fifos           stream.FIFOs
	// running counts the goroutines of subshells, and so does concurrent.
	running    sync.WaitGroup
	concurrent atomic.Int64

	// mutex guards all below.
	mutex     sync.Mutex
	processes map[int]*process
	lastPID   int
	// stopInput ends the input that is running.
	stopInput context.CancelCauseFunc
	regexes   map[regexKey]*regex.Regexp
}

// stop ends the running input and every job.
func (w *world) stop(reason string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.stopInput != nil {
		w.stopInput(stopped(reason))
	}
	for _, p := range w.processes {
		p.cancel(stopped(reason))
	}
}

func (w *world) exceed(what string, limit int64, unit string) {
	w.stop(fmt.Sprintf("the limit on %s (%d%s) is passed", what, limit, unit))
}

func (w *world) exceedMemory() { w.exceed("memory", w.limits.MemoryBytes, " bytes") }

// exceed ends the script for passing a limit.
func (sh *shell) exceed(what string, limit int64, unit string) {
	sh.world.exceed(what, limit, unit)
	sh.exit(StatusStopped)
}

// maxValue is the size of the largest single value, which has copies about while it is built.
func (w *world) maxValue() int64 { return w.limits.MemoryBytes / 4 }

// checkValue ends the script if a value that is being built is too large.
func (sh *shell) checkValue(size int) {
	if int64(size) > sh.world.maxValue() {
		sh.exceed("memory", sh.world.limits.MemoryBytes, " bytes")
	}
}

// checkMemory ends the script if its variables are too large. Half is left for the collector.
func (sh *shell) checkMemory() {
	if sh.vars.Size() > sh.world.limits.MemoryBytes/2 {
		sh.exceed("memory", sh.world.limits.MemoryBytes, " bytes")
	}
}

// descend counts a call of a function, a script, eval or a trap. The caller lowers depth again.
func (sh *shell) descend() {
	if sh.depth++; sh.depth > sh.world.limits.CallDepth {
		sh.exceed("call depth", int64(sh.world.limits.CallDepth), "")
	}
}

// maxNesting keeps Go's stack far from its end, whatever the limit on calls.
const maxNesting = 100_000

func (sh *shell) nest() {
	if sh.nesting++; sh.nesting > maxNesting {
		sh.exceed("nesting", maxNesting, "")
	}
}

// spawn runs a subshell on a goroutine of its own, and hands its status to done.
func (sh *shell) spawn(child *shell, work func(), done func(status int)) {
	w := sh.world
	if w.concurrent.Add(1) > int64(w.limits.Jobs) {
		w.exceed("running jobs", int64(w.limits.Jobs), "")
	}
	if sh.process.ctx.Err() != nil { // a shell that has been stopped leaves no job behind
		child.process.cancel(context.Cause(sh.process.ctx))
	}
	w.running.Go(func() {
		status := child.live(work)
		w.concurrent.Add(-1)
		done(status)
	})
}

// watchHeap stops the script when the whole process holds more than the limit on memory.
func (w *world) watchHeap() {
	ticker := time.NewTicker(20 * time.Millisecond)
	defer ticker.Stop()
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	over := func() bool {
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64()) > w.limits.MemoryBytes
	}
	for {
		select {
		case <-w.ctx.Done():
			return
		case <-ticker.C:
		}
		if over() {
			if runtime.GC(); over() {
				w.exceedMemory()
			}
		}
	}
}
