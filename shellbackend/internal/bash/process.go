package bash

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/computerfs/computerfs/shellbackend/internal/signals"
)

// signal has Linux's numbers, and after them the conditions that only trap knows.
type signal int

const (
	trapExit    signal = 0
	signalKill  signal = signals.Kill
	signalPipe  signal = 13
	signalTerm  signal = signals.Term
	signalChild signal = 17
	lastSignal  signal = signals.Last
	trapDebug   signal = 65
	trapError   signal = 66
	trapReturn  signal = 67
)

var conditionNames = [...]string{"DEBUG", "ERR", "RETURN"}

// name returns the name without SIG, or "" for a number that has none.
func (s signal) name() string {
	if trapDebug <= s && s <= trapReturn {
		return conditionNames[s-trapDebug]
	}
	return signals.Name(int(s))
}

// Error lets a signal be the cause that ends a process's context.
func (s signal) Error() string { return "signal " + s.name() }

func (s signal) status() int { return 128 + int(s) }

func (s signal) bit() uint64 { return 1 << uint(s-1) }

// harmless reports whether a process that has no trap lives on. None can be suspended.
func (s signal) harmless() bool {
	return s == 0 || slices.Contains([]string{"CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "WINCH"}, s.name())
}

func parseSignal(text string) (signal, bool) {
	if index := slices.Index(conditionNames[:], strings.ToUpper(text)); index >= 0 {
		return trapDebug + signal(index), true
	}
	number, ok := signals.Parse(text)
	return signal(number), ok
}

// process is the part of a shell that others can signal.
type process struct {
	pid   int
	group *group
	// The EXIT trap runs under parent, once ctx has ended.
	ctx, parent context.Context
	cancel      context.CancelCauseFunc
	*mailbox
}

// mailbox outlasts the renewals of a process.
type mailbox struct {
	// These have a bit for each signal. A new process inherits those that are ignored.
	trapped, ignored, pending atomic.Uint64
	// wake, which may be nil, interrupts wait or read.
	wake atomic.Pointer[context.CancelFunc]

	// title is nil for a process that ps does not show.
	title     atomic.Pointer[title]
	parentPID int
	started   time.Time
}

func newMailbox(parentPID int, runs *title, ignored uint64) *mailbox {
	box := &mailbox{parentPID: parentPID, started: time.Now()}
	box.title.Store(runs)
	box.ignored.Store(ignored)
	return box
}

func (w *world) newProcess(parent context.Context, g *group, box *mailbox) *process {
	return w.register(&process{group: g, mailbox: box}, parent)
}

// renew returns the same process with a new life, after a signal or an input has ended the last.
func (w *world) renew(old *process, parent context.Context) *process {
	old.cancel(nil)
	return w.register(&process{pid: old.pid, group: old.group, mailbox: old.mailbox}, parent)
}

func (w *world) register(p *process, parent context.Context) *process {
	p.parent = parent
	p.ctx, p.cancel = context.WithCancelCause(parent)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if p.pid == 0 {
		p.pid = w.nextPID()
	}
	w.processes[p.pid] = p
	if g := p.group; g != nil && !g.started {
		g.started = true
		if g.ctx.Err() != nil {
			p.deliver(signal(g.order().Signal))
		}
	}
	return p
}

func (w *world) endProcess(p *process) {
	p.cancel(nil)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.processes, p.pid)
}

func (w *world) findProcess(pid int) *process {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.processes[pid]
}

func (p *process) deliver(s signal) {
	switch {
	case s == signalKill:
		p.cancel(s)
	case p.ignored.Load()&s.bit() != 0:
	case p.trapped.Load()&s.bit() != 0:
		p.pending.Or(s.bit())
		p.rouse()
	case !s.harmless():
		p.cancel(s)
	}
}

func (p *process) rouse() {
	if wake := p.wake.Swap(nil); wake != nil {
		(*wake)()
	}
}

// killer returns the signal that ended the process, if one did.
func (p *process) killer() (signal, bool) {
	if p.ctx.Err() == nil {
		return 0, false
	}
	return errors.AsType[signal](context.Cause(p.ctx))
}

// checkAlive unwinds a shell whose process has been ended.
func (sh *shell) checkAlive() {
	if sh.process.ctx.Err() != nil {
		killer, ok := sh.process.killer()
		if !ok {
			killer = signalTerm
		}
		sh.out = sh.out[:0]
		sh.exit(killer.status())
	}
}

// checkpoint is where signals take effect.
func (sh *shell) checkpoint() {
	sh.checkAlive()
	if sh.process.pending.Load() != 0 {
		sh.runSignalTraps()
	}
}
