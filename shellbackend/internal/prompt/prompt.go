// Package prompt asks the questions of rm -i, find -ok and their like.
package prompt

import (
	"fmt"

	"github.com/computerfs/computerfs/command"
)

// Ask prints a question on the error stream, and reports whether the next line of the standard
// input starts with a y. It reads no further than that line.
func Ask(env *command.Env, question string) bool {
	fmt.Fprint(env.Stderr(), question)
	var next [1]byte
	yes := false
	for first := true; ; first = false {
		if n, _ := env.Stdin.Read(next[:]); n == 0 || next[0] == '\n' {
			return yes
		}
		yes = yes || first && next[0]|0x20 == 'y'
	}
}
