package bash

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/computerfs/computerfs/shellbackend/internal/signals"
)

// group is the processes that stem from a call with a context of its own, such as that of timeout.
// When the context ends they are sent a signal, which a script may trap.
type group struct {
	ctx context.Context
	// started says that a process has joined. The world's mutex guards it.
	started bool
}

// killDelay is how long a group may outlive a signal that no order gave.
const killDelay = 5 * time.Second

// order reads the cause that ended the group's context. A signal to the caller is passed on.
func (g *group) order() *signals.Order {
	cause := context.Cause(g.ctx)
	if order, ok := errors.AsType[*signals.Order](cause); ok {
		return order
	}
	if killer, ok := errors.AsType[signal](cause); ok {
		return &signals.Order{Signal: int(killer), KillAfter: killDelay}
	}
	return &signals.Order{Signal: signals.Term, KillAfter: killDelay}
}

// watchGroup signals a group once its context has ended, until stop is called.
func (w *world) watchGroup(g *group) (stop func()) {
	done, watched := make(chan struct{}), make(chan struct{})
	cancel := context.AfterFunc(g.ctx, func() {
		defer close(watched)
		w.carryOut(g.order(), g, done)
	})
	return func() {
		close(done)
		if !cancel() {
			<-watched
		}
	}
}

func (w *world) carryOut(order *signals.Order, g *group, done <-chan struct{}) {
	send := func(number int) {
		if order.Announce != nil {
			order.Announce(number)
		}
		w.signalGroup(g, signal(number))
	}
	send(order.Signal)
	if order.KillAfter > 0 {
		select {
		case <-done:
		case <-time.After(order.KillAfter):
			send(signals.Kill)
		}
	}
}

func (w *world) signalGroup(g *group, s signal) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	// Parents come first, or a shell might go on past its dead child before it knew of the signal.
	for _, pid := range slices.Sorted(maps.Keys(w.processes)) {
		if p := w.processes[pid]; p.group == g {
			p.deliver(s)
		}
	}
}
