package cmdline

import (
	"slices"
	"strings"
)

var shells = []string{"sh", "bash", "dash", "zsh", "ash", "ksh", "mksh", "fish"}

// IsShell reports whether the program is a shell.
func (l Line) IsShell() bool { return slices.Contains(shells, l.Program()) }

// shellCall is what a shell was started to do.
type shellCall struct {
	// hasScript is set by -c, and readsInput by the lack of any script.
	hasScript, readsInput bool
	script                string
	// parameters are $0, $1 and so on.
	parameters []string
}

func (l Line) shellCall() (call shellCall, found bool) {
	if !l.IsShell() {
		return call, false
	}
	rest := l[1:]
	for len(rest) > 0 && (strings.HasPrefix(rest[0], "-") || strings.HasPrefix(rest[0], "+")) {
		option := rest[0]
		rest = rest[1:]
		if option == "--" || option == "-" {
			break
		}
		if option == "--version" || option == "--help" {
			return call, false
		}
		takesValue := option == "--rcfile" || option == "--init-file"
		if !strings.HasPrefix(option, "--") {
			takesValue = strings.ContainsAny(option, "oO")
			call.hasScript = call.hasScript || strings.Contains(option, "c")
			call.readsInput = call.readsInput || strings.Contains(option, "s")
		}
		if takesValue && len(rest) > 0 {
			rest = rest[1:]
		}
	}
	if !call.hasScript {
		call.readsInput = call.readsInput || len(rest) == 0
		return call, true
	}
	if len(rest) == 0 {
		return call, false
	}
	return shellCall{hasScript: true, script: rest[0], parameters: rest[1:]}, true
}

// KeepsShell reports whether the line starts a shell that takes one command after another from its input.
func (l Line) KeepsShell() bool {
	for range maxWrappers {
		call, found := l.withoutSandbox().shellCall()
		if !found || !call.hasScript {
			return found && call.readsInput
		}
		if evaluatesInput(call.script) {
			return true
		}
		l = soleCommand(call.script)
	}
	return false
}
