package bash

import "github.com/computerfs/computerfs/command"

// unwinding is the panic that leaves many commands at once.
type unwinding struct {
	reach  reach
	status int
}

type reach uint8

const (
	// toLine gives up the line that is being run, as most errors of expansion do.
	toLine reach = iota
	// toPrompt gives up every line of a script, but an interactive shell goes on.
	toPrompt
	toExit
)

func (sh *shell) exit(status int) { panic(unwinding{toExit, status}) }

// abandon reports an error, and gives up the current line.
func (sh *shell) abandon(format string, args ...any) {
	sh.warnf(format, args...)
	sh.abandonLine()
}

func (sh *shell) abandonLine() {
	if sh.options.has(errexit) || sh.options.has(posix) {
		panic(unwinding{toPrompt, 1})
	}
	panic(unwinding{toLine, 1})
}

// fatal reports an error that ends a script.
func (sh *shell) fatal(format string, args ...any) {
	sh.warnf(format, args...)
	if sh.mode == "c" && sh.subshells == 0 && !sh.options.has(errexit) {
		panic(unwinding{toPrompt, command.StatusNotFound})
	}
	panic(unwinding{toPrompt, 1})
}

// attempt runs work, and stops an unwinding that reaches no further than limit.
func (sh *shell) attempt(limit reach, work func()) (completed bool) {
	tested, nesting, loops := sh.tested, sh.nesting, sh.loops
	defer func() {
		if completed {
			return
		}
		cause := recover()
		stopped, ok := cause.(unwinding)
		if !ok || stopped.reach > limit {
			panic(cause)
		}
		sh.tested, sh.nesting, sh.loops, sh.status, sh.flow = tested, nesting, loops, stopped.status, onward
	}()
	work()
	return true
}

func (sh *shell) exitBuiltin(args []string) int {
	status := sh.status
	if sh.handling&trapExit.kind() != 0 {
		status = sh.trapStatus
	}
	sh.exit(sh.statusArgument(args, status))
	return 0
}

func (sh *shell) statusArgument(args []string, otherwise int) int {
	if number, ok := sh.numericArgument(args, int64(otherwise)); ok {
		return int(number & 0xff)
	}
	return statusUsage
}
