package bash

import (
	"context"
	"time"
)

// group is the processes that stem from a call with a context of its own, such as that of timeout.
// When the context ends they are sent TERM, which a script may trap.
type group struct {
	ctx context.Context
	// started says that a process has joined. The world's mutex guards it.
	started bool
}

// killDelay is how long a group may outlive TERM.
const killDelay = 5 * time.Second

// watchGroup signals a group once its context has ended, until stop is called.
func (w *world) watchGroup(g *group) (stop func()) {
	done := make(chan struct{})
	cancel := context.AfterFunc(g.ctx, func() {
		w.signalGroup(g, signalTerm)
		select {
		case <-done:
		case <-time.After(killDelay):
			w.signalGroup(g, signalKill)
		}
	})
	return func() {
		cancel()
		close(done)
	}
}

func (w *world) signalGroup(g *group, s signal) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, p := range w.processes {
		if p.group == g {
			p.deliver(s)
		}
	}
}
