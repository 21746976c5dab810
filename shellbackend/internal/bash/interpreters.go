package bash

import (
	"cmp"
	"context"
	"io"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
)

// A launch is a [lowlevel.Kernel], for the commands that run programs of their own.
var _ lowlevel.Kernel = (*launch)(nil)

func (l *launch) Limit() int64 { return l.world.limits.MemoryBytes }

func (l *launch) Enter(ctx context.Context) (lowlevel.Self, func()) {
	p := l.world.newProcess(ctx, nil, newMailbox(l.pid, nil, l.ignored))
	shown := cmp.Or(l.own, l.caller, p)
	signals := newReceiver(p, l.own, l.caller)
	self := lowlevel.Self{
		Context: p.ctx, PID: shown.pid, ParentPID: shown.parentPID,
		Signals: signals, Streams: map[int]lowlevel.Stream{},
	}
	l.files.Each(func(number int, file *stream.File) {
		self.Streams[number] = stream.Bound{Context: p.ctx, Target: file.Retain()}
	})
	return self, func() {
		signals.restore()
		l.world.endProcess(p)
	}
}

// receiver takes the signals that are sent to any of the processes which stand for a command.
type receiver struct {
	processes []*process
	// trapped has what each was trapping before.
	trapped []uint64
	arrived chan struct{}
	wake    context.CancelFunc
}

func newReceiver(processes ...*process) *receiver {
	r := &receiver{arrived: make(chan struct{}, 1)}
	r.wake = func() {
		select {
		case r.arrived <- struct{}{}:
		default:
		}
	}
	for _, p := range processes {
		if p != nil {
			r.processes = append(r.processes, p)
			r.trapped = append(r.trapped, p.trapped.Swap(0))
		}
	}
	return r
}

func (r *receiver) Trap(number int, on bool) {
	for _, p := range r.processes {
		if on {
			p.trapped.Or(signal(number).bit())
		} else {
			p.trapped.And(^signal(number).bit())
		}
	}
}

func (r *receiver) Take() (pending uint64, arrived <-chan struct{}) {
	for _, p := range r.processes {
		p.wake.Store(&r.wake)
		pending |= p.pending.Swap(0)
	}
	return pending, r.arrived
}

func (r *receiver) Killer() (int, bool) {
	killer, killed := r.processes[0].killer()
	return int(killer), killed
}

func (r *receiver) restore() {
	for i, p := range r.processes {
		p.trapped.Store(r.trapped[i])
		p.wake.Store(nil)
	}
}

func (l *launch) Pipe(ctx context.Context) (reader, writer lowlevel.Stream) {
	from, to := stream.Pipe()
	return stream.Bound{Context: ctx, Target: from}, stream.Bound{Context: ctx, Target: to}
}

func (l *launch) Spawn(spawn lowlevel.Spawn) (pid int, send func(signal int)) {
	w := l.world
	files := &stream.Table{}
	for number, shared := range spawn.Streams {
		files.Set(number, stream.AdoptReader(shared))
	}
	// The leader has the id, and passes a signal from a script on to the processes that do the work.
	leader := w.newProcess(w.jobContext, nil, newMailbox(spawn.ParentPID, nil, 0))
	child := &launch{
		world: w, ctx: w.jobContext, files: files, environ: spawn.Environ, group: &group{ctx: leader.ctx},
		fs:       lowlevel.FS.WithSpecial(spawn.FS.WithContext(w.jobContext), devices{w, w.jobContext, files}),
		replaced: leader, pid: spawn.ParentPID, depth: l.depth + 1, nesting: l.nesting,
	}
	if child.depth > w.limits.CallDepth {
		w.exceed("call depth", int64(w.limits.CallDepth), "")
	}
	if w.concurrent.Add(1) > int64(w.limits.Jobs) {
		w.exceed("background processes and pipeline stages", int64(w.limits.Jobs), "")
	}
	w.jobs.Add(1)
	w.running.Go(func() {
		status := child.runSpawned(spawn)
		files.Close()
		w.endProcess(leader)
		w.lastJobStatus.Store(int64(status))
		w.jobs.Add(-1)
		w.concurrent.Add(-1)
		spawn.Done(status)
	})
	return leader.pid, func(number int) {
		w.mutex.Lock()
		started := child.group.started
		w.mutex.Unlock()
		if started {
			w.signalGroup(child.group, signal(number))
		} else {
			leader.deliver(signal(number))
		}
	}
}

func (l *launch) runSpawned(spawn lowlevel.Spawn) int {
	defer l.world.watchGroup(l.group)()
	status, err := l.execute(spawn.File, spawn.Args)
	if err != nil {
		stderr := stream.Bound{Context: l.ctx, Target: l.files.Get(2)}
		_, _ = io.WriteString(stderr, spawn.File+": "+wording.Reason(err)+"\n") // there is nowhere else to say it
	}
	return status
}
