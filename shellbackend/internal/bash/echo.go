package bash

import (
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

func (sh *shell) echoBuiltin(args []string) int {
	newline, escapes := true, sh.options.has(xpgEcho)
	isOption := func(arg string) bool { return len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "neE") == "" }
	for ; len(args) > 0 && isOption(args[0]); args = args[1:] {
		newline = newline && !strings.Contains(args[0], "n")
		if last := strings.LastIndexAny(args[0], "eE"); last > 0 {
			escapes = args[0][last] == 'e'
		}
	}
	for i, arg := range args {
		if i > 0 {
			sh.print(" ")
		}
		var stopped bool
		if !escapes {
			sh.print(arg)
		} else if sh.out, stopped = cformat.Echo.Expand(sh.out, arg); stopped {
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
