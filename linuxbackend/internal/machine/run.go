package machine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

// command is a call, until its last process has gone.
type command struct {
	machine *Machine
	id      uint64
	inbox   <-chan answer
	streams *streams
	// next is how its session's next call is likely to start, or nil.
	next *link.Start
	// release gives back the command's view, and onEnd is the caller's.
	release, onEnd func()
}

// Run returns when the call's bash has ended. If ctx ends first, it kills every process of the call,
// and returns the cause. onEnd is called once, when none is left.
func (m *Machine) Run(ctx context.Context, call Call, onEnd func()) (Outcome, error) {
	running, err := m.start(call)
	if err != nil {
		onEnd()
		return Outcome{}, err
	}
	running.onEnd = onEnd
	exit, err := running.await(ctx)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Status: exit.Status, State: exit.State, Dir: string(exit.Dir)}
	if exit.Leftovers {
		outcome.Leftovers = &Leftovers{running}
	}
	return outcome, nil
}

func (m *Machine) start(call Call) (*command, error) {
	start, err := m.describe(call)
	if err != nil {
		return nil, err
	}
	gitConfig, err := m.currentGitConfig()
	if err != nil {
		return nil, err
	}
	writers := destinations(call)
	running := &command{machine: m, onEnd: func() {}}
	if call.InSession {
		running.next = &link.Start{Dir: start.Dir, Environ: encodeEnviron(call.Environ)}
	}
	view, release := lowlevel.FS.ActFor(m.watched, call.FS)
	running.release = release

	m.starting.Lock()
	defer m.starting.Unlock()
	descriptors, err := m.equip(running, len(writers))
	if err != nil {
		release()
		return nil, err
	}
	m.credits.add(running.id, view)
	m.refreshGateway(m.addNotices(running.id, running.streams))
	if gitConfig != m.gitConfig {
		start.GitConfig = []byte(gitConfig)
	}
	if err := m.guest.Send(link.Message{ID: running.id, Start: start}, descriptors...); err != nil {
		running.end()
		return nil, fmt.Errorf("cannot hand the script to the machine: %w", err)
	}
	m.gitConfig = gitConfig
	running.streams.start(call, writers)
	return running, nil
}

// await returns the guest's next report on the command, once the output before it has been passed on.
func (c *command) await(ctx context.Context) (*link.Exit, error) {
	exit, err := c.nextReport(ctx)
	if err == nil {
		c.streams.catchUp(ctx)
		c.streams.note(c.machine.unroutedNote())
		c.streams.note(exit.Note)
	} else if ctx.Err() != nil {
		c.streams.catchUp(ctx)
	}
	if err != nil || !exit.Leftovers {
		c.end()
	}
	return exit, err
}

func (c *command) nextReport(ctx context.Context) (*link.Exit, error) {
	var cancelled error
	for interrupt := ctx.Done(); ; {
		select {
		case <-interrupt:
			interrupt, cancelled = nil, context.Cause(ctx)
			_ = c.machine.guest.Send(link.Message{ID: c.id, Kill: &struct{}{}}) // if it fails, the machine has stopped
		case <-c.machine.done:
			return nil, errors.Join(cancelled, errStopped)
		case received := <-c.inbox:
			exit := received.Exited
			if exit == nil {
				exit = received.Ended
			}
			if exit == nil { // the code is no file's, so it is not wrapped
				return nil, errors.New(received.Failed.Reason)
			}
			if cancelled == nil || !exit.Leftovers {
				return exit, cancelled
			}
		}
	}
}

func (c *command) end() {
	c.machine.credits.remove(c.id)
	c.machine.dropNotices(c.id)
	c.machine.dropInbox(c.id)
	c.streams.close()
	c.release()
	c.onEnd()
	if c.next != nil {
		time.AfterFunc(spareDelay, func() { c.machine.prepareSpare(c.next, len(c.streams.outputs)) })
	}
}

// Leftovers are the processes that a call has left running. They go on using its streams and its view.
type Leftovers struct{ command *command }

// Wait must be called, once. It returns when the last of them has ended, with its status. If ctx ends
// first, it kills them all, and returns the cause.
func (l *Leftovers) Wait(ctx context.Context) (status int, err error) {
	exit, err := l.command.await(ctx)
	if err != nil {
		return 0, err
	}
	return exit.Status, nil
}
