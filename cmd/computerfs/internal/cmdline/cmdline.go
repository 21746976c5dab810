// Package cmdline reads a command line as a person would: what it was asked to do, without the wrappers
// that agents put around it, and whether it only starts another program.
package cmdline

import (
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

// maxWrappers bounds how many layers are taken off one command.
const maxWrappers = 8

// Line is the arguments of a program, with its name first.
type Line []string

// String quotes the words as a shell would need them.
func (l Line) String() string {
	words := make([]string, len(l))
	for i, word := range l {
		words[i] = wording.QuoteWord(word)
	}
	return strings.Join(words, " ")
}

// Program returns the last part of the program's name. A login shell's starts with a dash.
func (l Line) Program() string {
	if len(l) == 0 {
		return ""
	}
	return strings.TrimPrefix(path.Base(l[0]), "-")
}

// Name returns the line as the log shows it. isCall says that it gives a script to a shell, as an
// agent's tool does. The name is then that script.
func (l Line) Name() (name string, isCall bool) {
	l = l.withoutSandbox()
	name = l.String()
	for range maxWrappers {
		call, found := l.shellCall()
		if !found || !call.hasScript {
			break
		}
		script, inner := unwrap(call)
		if script != "" {
			name = script
		}
		isCall = true
		l = inner.withoutSandbox()
	}
	return name, isCall
}

// IsHousekeeping reports whether an agent runs the line for its own needs, and not because its model asked.
// Agents turn git's hooks off to look at a repository, and Claude Code probes the user's shell as it starts.
func (l Line) IsHousekeeping() bool {
	name, isCall := l.Name()
	if isCall {
		return strings.Contains(name, "unset -v __cc_lib_rest")
	}
	return l.Program() == "git" && slices.Contains(l, "core.hooksPath=/dev/null")
}

// sandboxes run the command that follows their "--".
var sandboxes = []string{"bwrap", "codex-linux-sandbox", "codex", "firejail", "nsjail", "landrun", "srt"}

func (l Line) withoutSandbox() Line {
	for {
		dash := slices.Index(l, "--")
		switch {
		case slices.Contains(sandboxes, l.Program()) && dash > 0 && dash+1 < len(l):
			l = l[dash+1:]
		case l.Program() == "apply-seccomp" && len(l) > 2:
			l = l[1:]
			if strings.HasSuffix(l[0], ".bpf") {
				l = l[1:]
			}
		default:
			return l
		}
	}
}
