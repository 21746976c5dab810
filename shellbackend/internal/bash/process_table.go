package bash

import (
	"context"
	"strings"
	"time"

	"github.com/computerfs/computerfs/shellbackend/internal/processes"
)

// title is what a process runs. It is never changed.
type title struct {
	name string
	args []string
}

// maxLine is how much of a command line ps is shown.
const maxLine = 128 << 10

// pidRange is how many ids a session has before it uses them again.
const pidRange = 1_000_000

// nextPID returns an id that is not in use. The caller holds the mutex.
func (w *world) nextPID() int {
	for {
		w.lastPID++
		if w.lastPID >= w.firstPID+pidRange {
			w.lastPID = w.firstPID + 1
		}
		if w.processes[w.lastPID] == nil {
			return w.lastPID
		}
	}
}

// list describes the session's processes, but for those that have no title or have been ended.
func (w *world) list() (all []processes.Process) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, p := range w.processes {
		if runs := p.title.Load(); runs != nil && p.ctx.Err() == nil {
			line := strings.Join(runs.args, " ")
			all = append(all, processes.Process{
				PID: p.pid, Parent: p.parentPID, Name: runs.name, Line: line[:min(len(line), maxLine)], Started: p.started,
			})
		}
	}
	return all
}

// startTime is how long a new process is given to reach its program.
const startTime = 20 * time.Millisecond

// letJobsStart waits a moment, if need be, so that "sleep 9 & pgrep sleep" finds it. A real pgrep
// takes longer to start than the job does, and scripts count on that.
func (w *world) letJobsStart(ctx context.Context) {
	if last := w.lastJobStart.Load(); last != nil {
		select {
		case <-time.After(startTime - time.Since(*last)):
		case <-ctx.Done():
		}
	}
}

// signal reaches a process of this session or another, and reports whether there is one.
func (w *world) signal(pid int, s signal) bool {
	if p := w.findProcess(pid); p != nil {
		p.deliver(s)
		return true
	}
	return w.signalOther != nil && w.signalOther(pid, int(s))
}

// Processes describes the session's processes. Any goroutine may call it.
func (s *Session) Processes() []processes.Process { return s.world.list() }

// Processes and Signal make a launch a [processes.Table].
func (l *launch) Processes() (all []processes.Process, own int) {
	l.world.letJobsStart(l.ctx)
	all = l.world.list()
	if l.world.listOthers != nil {
		all = append(all, l.world.listOthers()...)
	}
	return all, l.pid
}

func (l *launch) Signal(pid, number int) bool { return l.world.signal(pid, signal(number)) }
