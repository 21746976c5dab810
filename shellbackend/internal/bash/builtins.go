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
	if sh.builtin = outer; cap(sh.out) > maxKeptOutput {
		sh.out = nil
	}
	return status
}

func (sh *shell) usage() int {
	sh.complain(sh.builtin + ": usage: " + sh.builtin + " " + findBuiltin(sh.builtin).usage)
	return statusUsage
}

// flags are the options given to a builtin. Builtins take neither long options nor options after
// an operand, and word their errors differently from programs.
type flags struct {
	// letters holds those given with a dash, in order, and removed those given with a plus.
	letters, removed string
	// values holds each letter that took a value, followed by it.
	values []string
}

func (f *flags) has(letter byte) bool { return strings.IndexByte(f.letters, letter) >= 0 }

// last returns which of the letters was given last, or 0.
func (f *flags) last(letters string) byte {
	if i := strings.LastIndexAny(f.letters, letters); i >= 0 {
		return f.letters[i]
	}
	return 0
}

func (f *flags) value(letter byte) string {
	for i := len(f.values) - 2; i >= 0; i -= 2 {
		if f.values[i][0] == letter {
			return f.values[i+1]
		}
	}
	return ""
}

// parseFlags reads options as getopt does by known, in which a leading plus allows +x too.
func (sh *shell) parseFlags(args []string, known string) (f flags, operands []string, ok bool) {
	known, plus := strings.CutPrefix(known, "+")
	for len(args) > 0 && len(args[0]) > 1 && (args[0][0] == '-' || plus && args[0][0] == '+') {
		word := args[0]
		if args = args[1:]; word == "--" {
			break
		}
		for i := 1; i < len(word); i++ {
			letter := word[i : i+1]
			at := strings.Index(known, letter)
			switch {
			case at < 0 || letter == ":":
				sh.failf("%c%s: invalid option", word[0], letter)
				sh.usage()
				return f, nil, false
			case word[0] == '+':
				f.removed += letter
				continue
			case !strings.HasPrefix(known[at+1:], ":"):
			case i+1 < len(word):
				f.values, i = append(f.values, letter, word[i+1:]), len(word)
			case len(args) > 0:
				f.values, args = append(f.values, letter, args[0]), args[1:]
			default:
				sh.failf("-%s: option requires an argument", letter)
				sh.usage()
				return f, nil, false
			}
			f.letters += letter
		}
	}
	return f, args, true
}

func skipDashes(args []string) []string {
	if len(args) > 0 && args[0] == "--" {
		return args[1:]
	}
	return args
}

// numericArgument reads the one optional number of break, exit, return or shift.
func (sh *shell) numericArgument(args []string, otherwise int64) (int64, bool) {
	if args = skipDashes(args); len(args) == 0 {
		return otherwise, true
	}
	number, ok := parseInteger(args[0])
	if !ok {
		sh.failf("%s: numeric argument required", args[0])
	} else if len(args) > 1 {
		if sh.failf("too many arguments"); sh.mode == "c" {
			panic(unwinding{toPrompt, 1})
		}
		panic(unwinding{toLine, 1})
	}
	return number, ok
}
