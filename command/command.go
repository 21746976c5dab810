// Package command says what a program of the embedded shell is, and holds what all programs
// share: their environment, the option parser, the input opener, the line reader and the tree walker.
//
// A program is a function of an [Env]:
//
//	var Cat = command.Command{
//		Name: "cat", Usage: "[OPTION]... [FILE]...", Summary: "Join files.", Run: cat,
//	}
//
//	func cat(env *command.Env) error {
//		var number bool
//		names, err := env.Parse(command.Flag("-n --number", &number, "number all lines"))
//		if err != nil {
//			return err
//		}
//		return env.EachInput(names, func(input *command.Input) error { ... })
//	}
//
// An error that Run returns is printed as "cat: error" and gives the failure status. An error of
// the filesystem is printed as GNU tools print it: "cat: a: No such file or directory".
//
// A program reaches files through [Env.FS], other programs through [Env.Run] and hosts through
// [Env.Network]. It must end soon after [Env.Context] does: see [Env.CheckInterrupt].
//
// A [Command] here is a program, as bash uses the word. It is not an entry of the log, which is a sqlfs.Command.
package command

import (
	"cmp"
	"errors"
	"syscall"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

// The statuses that bash gives to a command which did not end by itself.
const (
	StatusCannotRun   = 126
	StatusNotFound    = 127
	StatusInterrupted = 128 + 2
	StatusBrokenPipe  = 128 + 13
)

// Command is a program that the shell can run.
type Command struct {
	// Name is what a script calls it. It appears in /usr/bin.
	Name string
	// Usage and Summary open the text of --help. The options follow.
	Usage, Summary string
	// FailureStatus is the status after an error, and UsageStatus after a bad command line.
	// They default to 1, and to FailureStatus.
	FailureStatus, UsageStatus int
	// Run does the work. Calls may overlap, each with its own Env.
	Run func(env *Env) error
}

// Execute runs the command and returns its status, as the shell does and a test may. A panic fails
// this command alone.
func (c *Command) Execute(process Process) (status int) {
	env := newEnv(c, process)
	defer env.Stdout.release()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case stop:
			status = env.report(cause.err)
		default:
			env.Stdout.discard()
			env.Warnf("internal error: %v", cause)
			status = c.failureStatus()
		}
	}()
	err := c.Run(env)
	env.Stdout.Flush()
	return env.report(err)
}

func (c *Command) failureStatus() int { return cmp.Or(c.FailureStatus, 1) }

// report prints the error that ended a command, and returns the status.
func (env *Env) report(err error) int {
	if exit, ok := errors.AsType[Exit](err); ok {
		return int(exit)
	}
	switch {
	case err == nil:
		return env.Status
	case env.Context.Err() != nil:
		return StatusInterrupted
	case errors.Is(err, syscall.EPIPE):
		return StatusBrokenPipe
	}
	if usage, ok := errors.AsType[usageError](err); ok {
		env.Warnf("%s\nTry '%s --help' for more information.", string(usage), env.Name)
		return cmp.Or(env.command.UsageStatus, env.command.failureStatus())
	}
	env.Warnf("%s", wording.Describe(err))
	return env.command.failureStatus()
}
