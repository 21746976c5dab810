package shellbackend

import (
	"cmp"
	"context"

	"github.com/computerfs/computerfs/shellbackend/internal/bash"
)

// Call is one script of a series. It starts from the state that an earlier one left, perhaps in
// another process, and its background jobs may outlive it.
type Call struct {
	shell   *bash.Session
	environ []string
}

// Outcome is what a [Call] left.
type Outcome struct {
	Status int
	// State has the variables, functions and umask, and Dir is the working directory.
	State []byte
	Dir   string
	// Running says that background jobs go on, so the caller must call [Call.Wait].
	Running bool
}

// NewCall starts a shell, on which the caller must call Run once.
func NewCall(config Config) *Call { return &Call{start(config, false), config.Environ} }

// Run is like the function [Run]. It starts from state, unless that is nil, with the Config's
// variables laid over it. It starts in dir, unless that is empty; if dir has gone, it says so and
// starts in the Config's directory.
func (c *Call) Run(ctx context.Context, script string, state []byte, dir string) (Outcome, error) {
	if dir != "" {
		c.shell.Enter(dir)
	}
	if state != nil {
		if err := c.shell.Restore(state, c.environ); err != nil {
			_, _ = c.shell.Close(ctx) // nothing has run
			return Outcome{}, err
		}
	}
	_, err := c.shell.Run(ctx, script)
	status, running, leaving := c.shell.Leave(ctx)
	outcome := Outcome{Status: status, Running: running}
	outcome.State, outcome.Dir = c.shell.State()
	return outcome, cmp.Or(err, leaving)
}

// Wait returns when the background jobs have ended, with the status of the last to end.
// The end of ctx ends them.
func (c *Call) Wait(ctx context.Context) (int, error) { return c.shell.Wait(ctx) }

// Signal sends a signal to one of the call's processes, and reports whether there is such a process.
// Any goroutine may call it.
func (c *Call) Signal(pid, signal int) bool { return c.shell.Signal(pid, signal) }

// Processes describes the call's processes. Any goroutine may call it.
func (c *Call) Processes() []Process { return c.shell.Processes() }
