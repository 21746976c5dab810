package bash

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
	"github.com/computerfs/computerfs/shellbackend/internal/processes"
)

// stopped is the cause with which the shell itself ends a script.
type stopped string

func (s stopped) Error() string { return string(s) }

// stopReason returns why the shell itself ended ctx, if it did.
func stopReason(ctx context.Context) (string, bool) {
	reason, ok := errors.AsType[stopped](context.Cause(ctx))
	return string(reason), ok
}

// world is what all processes of a session share.
type world struct {
	// ctx ends with the session. Jobs stand on jobContext, which ends a little earlier.
	ctx, jobContext context.Context
	end, endJobs    context.CancelFunc
	limits          Limits
	programs        *Programs
	network         command.Network
	fifos           stream.FIFOs
	// running counts the goroutines of subshells, and so does concurrent.
	running    sync.WaitGroup
	concurrent atomic.Int64
	// jobs counts those that & or coproc started, at any depth.
	jobs atomic.Int64
	// hinted says that the hint about native programs has been given.
	hinted atomic.Bool
	// lastJobStatus is the status of the last of them to end.
	lastJobStatus atomic.Int64
	lastJobStart  atomic.Pointer[time.Time]
	// signalOther and listOthers, which may be nil, reach the processes of other sessions.
	signalOther func(pid, signal int) bool
	listOthers  func() []processes.Process
	// firstPID is the id before the session's first.
	firstPID int

	// mutex guards all below.
	mutex     sync.Mutex
	processes map[int]*process
	lastPID   int
	// stopInput ends the input that is running.
	stopInput context.CancelCauseFunc
	// lastStop is why the shell last ended every process, or empty if it never has.
	lastStop string
	regexes  map[regexKey]*regex.Regexp
}

// stop ends the running input and every job.
func (w *world) stop(reason string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.lastStop = reason
	if w.stopInput != nil {
		w.stopInput(stopped(reason))
	}
	for _, p := range w.processes {
		p.cancel(stopped(reason))
	}
}
