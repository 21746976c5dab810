package emscripten

import (
	"math"
	"reflect"
	"syscall"
	"time"
)

// Forever is a wait with no limit.
const Forever = time.Duration(math.MaxInt64)

// Wait returns when a channel is closed, or the limit has passed. It gives EINTR after a signal.
// It is for use within a system call or a request.
func (p *Process) Wait(limit time.Duration, channels ...<-chan struct{}) error {
	started := time.Now()
	defer func() { p.waited += time.Since(started) }()
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for {
		raised, arrived := p.raiseSignals()
		if raised {
			return syscall.EINTR
		}
		waited := []any{arrived, p.alarm.ringing(), timer.C, p.ctx.Done()}
		const interruptions = 2
		for _, channel := range channels {
			waited = append(waited, channel)
		}
		cases := make([]reflect.SelectCase, len(waited))
		for i, channel := range waited {
			cases[i] = reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(channel)}
		}
		chosen, _, _ := reflect.Select(cases)
		p.checkAlive()
		if chosen >= interruptions {
			return nil
		}
	}
}

// The events of poll.
const (
	pollIn      = 1
	pollOut     = 4
	pollHungUp  = 16
	pollInvalid = 32
)

func (p *Process) poll(a arguments) (int, error) {
	if a.pointer(1) > maxDescriptors {
		return 0, syscall.EINVAL
	}
	limit := time.Duration(a.int(2)) * time.Millisecond
	if limit < 0 {
		limit = Forever
	}
	for started := time.Now(); ; {
		ready := 0
		var changes []<-chan struct{}
		for i := range a.pointer(1) {
			at := a.pointer(0) + 8*i
			events, waits := p.pollOne(int(int32(p.Word(at))), p.short(at+4))
			p.setShort(at+6, events)
			changes = append(changes, waits...)
			if events != 0 {
				ready++
			}
		}
		left := limit - time.Since(started)
		if ready > 0 || left <= 0 {
			return ready, nil
		}
		if err := p.Wait(left, changes...); err != nil {
			return 0, err
		}
	}
}

// pollOne returns the events that a descriptor has, and what to wait on for the others.
func (p *Process) pollOne(number, wanted int) (events int, changes []<-chan struct{}) {
	if number < 0 {
		return 0, nil
	}
	f, err := p.file(number)
	if err != nil {
		return pollInvalid, nil
	}
	if done, ok := f.content.(event); ok {
		select {
		case <-done:
			return wanted & pollIn, nil
		default:
			return 0, append(changes, done)
		}
	}
	if f.stream == nil {
		return wanted & (pollIn | pollOut), nil
	}
	if wanted&pollIn != 0 && f.flags&openAccess != openWriteOnly {
		ready, ended, changed := f.stream.PollRead()
		if ready {
			events |= pollIn
		}
		if ended {
			events |= pollHungUp
		}
		changes = append(changes, changed)
	}
	if wanted&pollOut != 0 && f.flags&openAccess != openReadOnly {
		room, changed := f.stream.PollWrite()
		if room > 0 {
			events |= pollOut
		}
		changes = append(changes, changed)
	}
	return events, changes
}

// span reads a struct timespec.
func (p *Process) span(at uint32) time.Duration {
	const century = 100 * 365 * 24 * 60 * 60
	return time.Duration(min(p.long(at), century))*time.Second + time.Duration(p.Word(at+8))
}

func (p *Process) nanosleep(a arguments) uint64 {
	if err := p.Wait(p.span(a.pointer(0))); err != nil {
		p.setErrno(err)
		return math.MaxUint32
	}
	return 0
}

func (p *Process) sleepOnClock(a arguments) error {
	const absolute = 1
	span := p.span(a.pointer(2))
	if a.int(1)&absolute != 0 {
		span -= p.clock(a.int(0))
	}
	return p.Wait(span)
}

func (p *Process) sleepMilliseconds(a arguments) uint64 {
	_ = p.Wait(time.Duration(math.Float64frombits(a[0]) * float64(time.Millisecond))) // it may end early
	return 0
}
