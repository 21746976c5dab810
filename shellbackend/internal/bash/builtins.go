package bash

import (
	"slices"
	"strings"
	"sync"
)

// statusUsage is the status of a syntax error, and of a builtin that was misused.
const statusUsage = 2

type builtin struct {
	name string
	// run takes the arguments after the name.
	run   func(sh *shell, args []string) int
	usage string
}

func succeed(*shell, []string) int { return 0 }

func noJobControl(sh *shell, _ []string) int { return sh.failf("no job control") }

func builtinTable() []builtin {
	const declareUsage = "[-aAfFgiIlnrtux] [name[=value] ...] or declare -p [-aAfFilnrtux] [name ...]"
	const mapfileUsage = "[-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]"
	return []builtin{
		{".", (*shell).sourceBuiltin, "filename [arguments]"},
		{":", succeed, ""},
		{"[", (*shell).bracketBuiltin, "arg... ]"},
		{"alias", (*shell).aliasBuiltin, "[-p] [name[=value] ... ]"},
		{"bg", noJobControl, "[job_spec ...]"},
		{"break", func(sh *shell, args []string) int { return sh.leaveLoops(breaking, args) }, "[n]"},
		{"builtin", (*shell).builtinBuiltin, "[shell-builtin [arg ...]]"},
		{"caller", (*shell).callerBuiltin, "[expr]"},
		{"cd", (*shell).cdBuiltin, "[-L|[-P [-e]] [-@]] [dir]"},
		{"command", (*shell).commandBuiltin, "[-pVv] command [arg ...]"},
		{"compgen", (*shell).compgenBuiltin, "[-abcdefkv] [-A action] [-G glob] [-W words] [-X filter] " +
			"[-P prefix] [-S suffix] [word]"},
		{"continue", func(sh *shell, args []string) int { return sh.leaveLoops(continuing, args) }, "[n]"},
		{"declare", (*shell).declareBuiltin, declareUsage},
		{"dirs", (*shell).dirsBuiltin, "[-clpv] [+N] [-N]"},
		{"disown", (*shell).disownBuiltin, "[-h] [-ar] [jobspec ... | pid ...]"},
		{"echo", (*shell).echoBuiltin, "[-neE] [arg ...]"},
		{"enable", (*shell).enableBuiltin, "[-a] [-np] [name ...]"},
		{"eval", (*shell).evalBuiltin, "[arg ...]"},
		{"exec", (*shell).execBuiltin, "[-cl] [-a name] [command [argument ...]] [redirection ...]"},
		{"exit", (*shell).exitBuiltin, "[n]"},
		{"export", (*shell).exportBuiltin, "[-fn] [name[=value] ...] or export -p"},
		{"false", func(*shell, []string) int { return 1 }, ""},
		{"fg", noJobControl, "[job_spec]"},
		{"getopts", (*shell).getoptsBuiltin, "optstring name [arg ...]"},
		{"hash", (*shell).hashBuiltin, "[-lr] [-p pathname] [-dt] [name ...]"},
		{"help", (*shell).helpBuiltin, "[-s] [pattern ...]"},
		{"jobs", (*shell).jobsBuiltin, "[-lprs] [jobspec ...]"},
		{"kill", (*shell).killBuiltin, "[-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]"},
		{"let", (*shell).letBuiltin, "arg [arg ...]"},
		{"local", (*shell).localBuiltin, "[option] name[=value] ..."},
		{"mapfile", (*shell).mapfileBuiltin, mapfileUsage},
		{"popd", (*shell).popdBuiltin, "[-n] [+N | -N]"},
		{"printf", (*shell).printfBuiltin, "[-v var] format [arguments]"},
		{"pushd", (*shell).pushdBuiltin, "[-n] [+N | -N | dir]"},
		{"pwd", (*shell).pwdBuiltin, "[-LP]"},
		{"read", (*shell).readBuiltin, "[-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] " +
			"[-t timeout] [-u fd] [name ...]"},
		{"readarray", (*shell).mapfileBuiltin, mapfileUsage},
		{"readonly", (*shell).readonlyBuiltin, "[-aAf] [name[=value] ...] or readonly -p"},
		{"return", (*shell).returnBuiltin, "[n]"},
		{"set", (*shell).setBuiltin, "[-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]"},
		{"shift", (*shell).shiftBuiltin, "[n]"},
		{"shopt", (*shell).shoptBuiltin, "[-pqsu] [-o] [optname ...]"},
		{"source", (*shell).sourceBuiltin, "filename [arguments]"},
		{"test", (*shell).testBuiltin, "[expr]"},
		{"times", (*shell).timesBuiltin, ""},
		{"trap", (*shell).trapBuiltin, "[-lp] [[arg] signal_spec ...]"},
		{"true", succeed, ""},
		{"type", (*shell).typeBuiltin, "[-afptP] name [name ...]"},
		{"typeset", (*shell).declareBuiltin, declareUsage},
		{"ulimit", (*shell).ulimitBuiltin, "[-SHacdflmnstuv] [limit]"},
		{"umask", (*shell).umaskBuiltin, "[-p] [-S] [mode]"},
		{"unalias", (*shell).unaliasBuiltin, "[-a] name [name ...]"},
		{"unset", (*shell).unsetBuiltin, "[-f] [-v] [-n] [name ...]"},
		{"wait", (*shell).waitBuiltin, "[-fn] [-p var] [id ...]"},
	}
}

// builtins is filled on first use. An initialiser would refer to itself through eval.
var builtins struct {
	once   sync.Once
	byName map[string]*builtin
}

func findBuiltin(name string) *builtin {
	builtins.once.Do(func() {
		table := builtinTable()
		builtins.byName = make(map[string]*builtin, len(table))
		for i := range table {
			builtins.byName[table[i].name] = &table[i]
		}
	})
	return builtins.byName[name]
}

func builtinNames() (names []string) {
	for _, b := range builtinTable() {
		names = append(names, b.name)
	}
	return names
}

func (sh *shell) enabledBuiltin(name string) *builtin {
	if sh.disabled.items[name] {
		return nil
	}
	return findBuiltin(name)
}

func isSpecialBuiltin(name string) bool {
	return slices.Contains([]string{
		".", ":", "break", "continue", "eval", "exec", "exit", "export", "readonly", "return", "set", "shift",
		"source", "times", "trap", "unset",
	}, name)
}

// maxKeptOutput is the size of the largest buffer that is kept for the next builtin.
const maxKeptOutput = 1 << 20

// runBuiltin runs a builtin. args starts with its name.
func (sh *shell) runBuiltin(b *builtin, args []string) (status int) {
	outer := sh.builtin
	sh.builtin = b.name
	if len(args) > 1 && args[1] == "--help" && b.usage != "" && !slices.Contains([]string{"echo", "test", "["}, b.name) {
		sh.print(b.name, ": ", b.name, " ", b.usage, "\n")
		status = statusUsage
	} else {
		status = b.run(sh, args[1:])
	}
	if !sh.flush() {
		status = 1
	}
	sh.builtin = outer
	if cap(sh.out) > maxKeptOutput {
		sh.out = nil
	}
	return status
}

func (sh *shell) usage() int {
	sh.complain(sh.builtin + ": usage: " + sh.builtin + " " + findBuiltin(sh.builtin).usage)
	return statusUsage
}

func (sh *shell) enableBuiltin(args []string) (status int) {
	flags, names, ok := sh.parseFlags(args, "anp")
	if !ok {
		return statusUsage
	}
	for _, name := range builtinNames() {
		switch off := sh.disabled.items[name]; {
		case len(names) > 0 || !flags.has('a') && off != flags.has('n'):
		case off:
			sh.print("enable -n ", name, "\n")
		default:
			sh.print("enable ", name, "\n")
		}
	}
	for _, name := range names {
		if findBuiltin(name) == nil {
			status = sh.failf("%s: not a shell builtin", name)
		} else {
			sh.disabled.edit()[name] = flags.has('n')
		}
	}
	return status
}

func (sh *shell) helpBuiltin(args []string) int {
	_, patterns, ok := sh.parseFlags(args, "s")
	if !ok {
		return statusUsage
	}
	found := false
	for _, b := range builtinTable() {
		matches := func(pattern string) bool { return sh.matchesPattern(pattern, b.name) }
		if len(patterns) == 0 || slices.ContainsFunc(patterns, matches) {
			sh.print(b.name, ": ", strings.TrimSpace(b.name+" "+b.usage), "\n")
			found = true
		}
	}
	if !found {
		return sh.failf("no help topics match `%s'.", patterns[len(patterns)-1])
	}
	return 0
}
