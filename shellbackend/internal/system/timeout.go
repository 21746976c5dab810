package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/signals"
)

var timeoutCommand = command.Command{
	Name: "timeout", Usage: "[OPTION] DURATION COMMAND [ARG]...", FailureStatus: statusWrapperFailed, Run: timeout,
	Summary: "Run a command, and signal it and give status 124 if it takes longer than DURATION.",
}

const (
	statusTimedOut command.Exit = 124
	statusKilled   command.Exit = 128 + signals.Kill
)

func timeout(env *command.Env) error {
	var preserve, verbose bool
	order := &signals.Order{Signal: signals.Term}
	args, err := parseWrapper(env,
		command.Func("-s --signal=SIGNAL", func(name string) error {
			var known bool
			if order.Signal, known = signals.Parse(name); !known {
				return command.Usagef("%s: invalid signal", wording.Cite(env, name))
			}
			return nil
		}, "send SIGNAL, not TERM"),
		command.Func("-k --kill-after=DURATION", func(text string) error {
			seconds, err := parseInterval(env, text)
			order.KillAfter = durationOf(seconds)
			return err
		}, "also send KILL, if the command is still running this long after the first signal"),
		command.Flag("--preserve-status", &preserve, "exit as the command did, even if it timed out"),
		command.Flag("-v --verbose", &verbose, "tell of each signal that is sent"),
		command.Implied("--foreground", "there is no terminal"),
	)
	if err != nil {
		return err
	}
	if len(args) < 2 {
		fmt.Fprintln(env.Stderr(), "Try 'timeout --help' for more information.")
		return command.Exit(statusWrapperFailed)
	}
	seconds, err := parseInterval(env, args[0])
	if err != nil {
		return err
	}
	program := wording.Cite(env, args[1])
	stderr := env.Stderr()
	if verbose {
		order.Announce = func(signal int) {
			fmt.Fprintf(stderr, "timeout: sending signal %s to command %s\n", signals.Name(signal), program)
		}
	}
	limited, cancel := context.WithTimeoutCause(env.Context, durationOf(cmp.Or(seconds, math.Inf(1))), order)
	defer cancel()
	exit := runAs(env, command.Call{Context: limited, Args: args[1:]}, "failed to run command "+program)
	env.CheckInterrupt()
	if limited.Err() == nil || preserve || errors.Is(exit, statusKilled) {
		return exit
	}
	return statusTimedOut
}
