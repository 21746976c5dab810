package system

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wording"
)

var timeoutCommand = command.Command{
	Name: "timeout", Usage: "[OPTION] DURATION COMMAND [ARG]...", FailureStatus: statusWrapperFailed, Run: timeout,
	Summary: "Run a command, and end it with status 124 if it takes longer than DURATION.",
}

const statusTimedOut = 124

// signalNames starts at signal 1.
const signalNames = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM"

func timeout(env *command.Env) error {
	var preserve, verbose bool
	signal := syscall.SIGTERM
	args, err := parseWrapper(env,
		command.Func("-s --signal=SIGNAL", func(name string) (err error) {
			signal, err = parseSignal(env, name)
			return err
		}, "the signal that the status tells of"),
		command.Func("-k --kill-after=DURATION", func(text string) error {
			_, err := parseInterval(env, text)
			return err
		}, "never needed: no command outlives the first signal"),
		command.Flag("--preserve-status", &preserve, "exit as the command did, even if it timed out"),
		command.Flag("-v --verbose", &verbose, "say when the time is up"),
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
	limited, cancel := context.WithTimeout(env.Context, durationOf(cmp.Or(seconds, math.Inf(1))))
	defer cancel()
	exit := runAs(env, command.Call{Context: limited, Args: args[1:]}, "failed to run command "+wording.Cite(env, args[1]))
	if env.CheckInterrupt(); limited.Err() == nil {
		return exit
	}
	if verbose {
		env.Warnf("sending signal %s to command %s", strings.Fields(signalNames)[signal-1], wording.Cite(env, args[1]))
	}
	if preserve || signal == syscall.SIGKILL {
		return command.Exit(128 + signal)
	}
	return command.Exit(statusTimedOut)
}

func parseSignal(env *command.Env, text string) (syscall.Signal, error) {
	for index, name := range strings.Fields(signalNames) {
		if strings.TrimPrefix(strings.ToUpper(text), "SIG") == name || text == strconv.Itoa(index+1) {
			return syscall.Signal(index + 1), nil
		}
	}
	return 0, command.Usagef("%s: invalid signal", wording.Cite(env, text))
}
