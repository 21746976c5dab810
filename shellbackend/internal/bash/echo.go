package bash

import (
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

func (sh *shell) echoBuiltin(args []string) int {
	return sh.echo(args, cformat.Echo, sh.options.has(xpgEcho))
}

func isEchoOption(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "neE") == ""
}

// echo reads the known escapes if expands is set, unless an option says otherwise.
func (sh *shell) echo(args []string, known cformat.Escapes, expands bool) int {
	newline := true
	for ; len(args) > 0 && isEchoOption(args[0]); args = args[1:] {
		newline = newline && !strings.Contains(args[0], "n")
		if last := strings.LastIndexAny(args[0], "eE"); last > 0 {
			expands = args[0][last] == 'e'
		}
	}
	if !expands {
		known = 0
	}
	return sh.echoWords(args, known, newline)
}

func (sh *shell) echoWords(args []string, escapes cformat.Escapes, newline bool) int {
	for i, arg := range args {
		if i > 0 {
			sh.print(" ")
		}
		var stopped bool
		if escapes == 0 {
			sh.print(arg)
		} else if sh.out, stopped = escapes.Expand(sh.out, arg); stopped {
			return 0
		}
		if len(sh.out) > maxKeptOutput && !sh.flush() {
			return 1
		}
	}
	if newline {
		sh.print("\n")
	}
	return 0
}
