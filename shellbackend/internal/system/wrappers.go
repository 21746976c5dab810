package system

import (
	"cmp"
	"strconv"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/units"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

// statusWrapperFailed tells a wrapper's own failure from that of the command it runs.
const statusWrapperFailed = 125

var niceCommand = command.Command{
	Name: "nice", Usage: "[OPTION] [COMMAND [ARG]...]", FailureStatus: statusWrapperFailed, Run: nice,
	Summary: "Run a command. All commands have the same priority.",
}

var nohupCommand = command.Command{
	Name: "nohup", Usage: "COMMAND [ARG]...", FailureStatus: statusWrapperFailed, Run: nohup,
	Summary: "Run a command. There is no terminal to hang up.",
}

var stdbufCommand = command.Command{
	Name: "stdbuf", Usage: "OPTION... COMMAND [ARG]...", FailureStatus: statusWrapperFailed, Run: stdbuf,
	Summary: "Run a command. Every command flushes its output before it waits for input.",
}

// parseWrapper reads the options that come before a command.
func parseWrapper(env *command.Env, options ...command.Option) ([]string, error) {
	return command.Parser{InOrder: true, Options: options}.Parse(env, env.Args)
}

// parseAlone reads a command line that has no operands.
func parseAlone(env *command.Env, options ...command.Option) error {
	operands, err := env.Parse(options...)
	return cmp.Or(err, arguments.Check(env, operands, 0, 0))
}

// runAs runs a program and takes its status. If it cannot start, the message opens with subject.
func runAs(env *command.Env, call command.Call, subject string) error {
	status, err := env.Run(call)
	if err != nil {
		env.Warnf("%s: %s", subject, wording.Reason(err))
	}
	return command.Exit(status)
}

func nice(env *command.Env) error {
	adjust := func(text string) error {
		if _, err := strconv.Atoi(text); err != nil {
			return command.Errorf("invalid adjustment %s", wording.Cite(env, text))
		}
		return nil
	}
	args, err := parseWrapper(env,
		command.Func("-n --adjustment=N", adjust, "has no effect"),
		command.Func("-NUM", adjust, "has no effect"),
	)
	switch {
	case err != nil:
		return err
	case len(args) > 0:
		return runAs(env, command.Call{Args: args}, wording.Cite(env, args[0]))
	case len(env.Args) > 0:
		return command.Usagef("a command must be given with an adjustment")
	}
	env.Stdout.Line("0")
	return nil
}

func nohup(env *command.Env) error {
	args, err := parseWrapper(env)
	if err != nil || len(args) == 0 {
		return cmp.Or(err, arguments.ErrMissing)
	}
	return runAs(env, command.Call{Args: args}, "failed to run command "+wording.Quote(args[0]))
}

func stdbuf(env *command.Env) error {
	var modes []string
	args, err := parseWrapper(env,
		command.List("-i --input=MODE", &modes, "has no effect"),
		command.List("-o --output=MODE", &modes, "has no effect"),
		command.List("-e --error=MODE", &modes, "has no effect"),
	)
	if err != nil || len(args) == 0 {
		return cmp.Or(err, arguments.ErrMissing)
	}
	if len(modes) == 0 {
		return command.Usagef("you must specify a buffering mode option")
	}
	for _, mode := range modes {
		if _, err := units.Parse(mode); err != nil && mode != "L" {
			return command.Errorf("invalid mode %s", wording.Cite(env, mode))
		}
	}
	return runAs(env, command.Call{Args: args}, "failed to run command "+wording.Cite(env, args[0]))
}
