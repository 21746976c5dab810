package cmdline

import (
	"path"
	"slices"
	"strings"
)

var (
	interpreters = []string{"node", "nodejs", "bun", "deno", "python", "python3", "ruby", "perl"}
	// launchers find or fetch a program, and start it. Those with verbs do so only for one of them.
	launchers = []struct{ name, verbs string }{
		{"npx", ""}, {"pnpx", ""}, {"bunx", ""}, {"uvx", ""}, {"corepack", ""},
		{"npm", "exec x run run-script start"}, {"pnpm", "dlx exec run start"}, {"yarn", "dlx exec run start"},
		{"bun", "x run"}, {"deno", "task"}, {"uv", "run tool"}, {"pipx", "run"}, {"poetry", "run"}, {"pipenv", "run"},
		{"pdm", "run"}, {"conda", "run"}, {"pixi", "run"}, {"go", "run tool"}, {"cargo", "run"},
	}
	// builders start shells in the course of one job, and are no agents.
	builders = []string{"make", "gmake", "ninja", "cmake", "meson", "git", "find", "xargs", "awk", "gawk", "mawk", "vim"}
)

// tool returns the line from the word that names what runs: past an interpreter, that is its script.
func (l Line) tool() Line {
	if !slices.Contains(interpreters, l.Program()) && !l.IsShell() {
		return l
	}
	for i, word := range l[1:] {
		if strings.HasPrefix(word, "-") {
			continue
		}
		if strings.ContainsAny(word, "/.") && !strings.ContainsAny(word, " \n") {
			return l[i+1:]
		}
		break
	}
	return l
}

// stem is the tool's name with no extension, so that npx-cli.js is npx.
func (l Line) stem() string {
	name := l.tool().Program()
	return strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), "-cli")
}

// IsLauncher reports whether the program is known to do no more than start another.
func (l Line) IsLauncher() bool {
	stem := l.stem()
	for _, known := range launchers {
		if known.name == stem {
			isVerb := func(word string) bool { return slices.Contains(strings.Fields(known.verbs), word) }
			return known.verbs == "" || slices.ContainsFunc(l.tool()[1:], isVerb)
		}
	}
	return false
}

// IsBuilder reports whether the program is known to start shells for one job of its own.
func (l Line) IsBuilder() bool { return slices.Contains(builders, l.stem()) }

// Launches reports whether child, which has the same input and output, is what l was started to run.
func (l Line) Launches(child Line) bool {
	if len(l) == 0 || len(child) == 0 {
		return false
	}
	if l.IsLauncher() {
		return true
	}
	if call, isShell := l.shellCall(); isShell && call.hasScript {
		return soleCommand(call.script).endsWith(child)
	}
	if call, isShell := child.shellCall(); isShell && (call.hasScript || call.readsInput) {
		return false
	}
	// So timeout starts its arguments, and a package's script starts the real program of its own name.
	isNamesake := child.stem() == l.stem() || strings.HasPrefix(child.stem(), l.stem()+"-")
	return l[1:].endsWith(child) || isNamesake && !slices.Contains(interpreters, l.stem()) && !l.tool().IsShell()
}

func (l Line) endsWith(end Line) bool {
	if len(l) < len(end) {
		return false
	}
	l = l[len(l)-len(end):]
	return l.Program() == end.Program() && slices.Equal(l[1:], end[1:])
}
