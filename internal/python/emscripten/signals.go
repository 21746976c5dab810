package emscripten

import (
	"math/bits"
	"syscall"
	"time"
)

const (
	signalAlarm = 14
	lastSignal  = 64
)

// alarm is the timer of setitimer. It is off while due is zero.
type alarm struct {
	due      time.Time
	interval time.Duration
}

// ringing returns a channel that is ready when the alarm is due, or nil.
func (a *alarm) ringing() <-chan time.Time {
	if a.due.IsZero() {
		return nil
	}
	return time.After(time.Until(a.due))
}

// take reports whether the alarm is due, and if so sets the next.
func (a *alarm) take() bool {
	if a.due.IsZero() || time.Now().Before(a.due) {
		return false
	}
	a.due = time.Time{}
	if a.interval > 0 {
		a.due = time.Now().Add(a.interval)
	}
	return true
}

// requestAlarm takes a delay and an interval in nanoseconds, and returns the old ones. A negative delay
// changes nothing.
func (p *Process) requestAlarm(f Fields) ([]int64, error) {
	old := []int64{0, int64(p.alarm.interval)}
	if !p.alarm.due.IsZero() {
		old[0] = max(1, int64(time.Until(p.alarm.due)))
	}
	if f.Long(0) == 0 {
		p.alarm = alarm{}
	}
	if f.Long(0) > 0 {
		p.alarm = alarm{time.Now().Add(time.Duration(f.Long(0))), time.Duration(f.Long(1))}
	}
	return old, nil
}

// requestTrap takes a signal, and whether the program deals with it itself.
func (p *Process) requestTrap(f Fields) ([]int64, error) {
	if f.Int(0) < 1 || f.Int(0) > lastSignal {
		return nil, syscall.EINVAL
	}
	p.Self.Signals.Trap(f.Int(0), f.Int(1) != 0)
	return nil, nil
}

// requestPause returns after a signal.
func (p *Process) requestPause(Fields) ([]int64, error) {
	_ = p.Wait(Forever) // it can only give EINTR, after which the request would be made again
	return nil, nil
}

func (p *Process) tick(arguments) uint64 {
	p.raiseSignals()
	return 0
}

// raiseSignals runs the program's handlers for those that have come, and reports whether any had.
func (p *Process) raiseSignals() (raised bool, arrived <-chan struct{}) {
	// A function that calls no other keeps its variables below the stack pointer.
	const redZone = 256
	pending, arrived := p.Self.Signals.Take()
	if p.alarm.take() {
		pending |= 1 << (signalAlarm - 1)
	}
	if pending == 0 {
		return false, arrived
	}
	stack := p.callBack("emscripten_stack_get_current")
	p.callBack("_emscripten_stack_restore", stack-redZone)
	for ; pending != 0; pending &= pending - 1 {
		p.callBack("raise", uint32(1+bits.TrailingZeros64(pending)))
	}
	p.callBack("_emscripten_stack_restore", stack)
	return true, arrived
}
