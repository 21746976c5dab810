package bash

import (
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// runStandalone runs a program that has a builtin's name. It follows coreutils, or for kill procps.
func (sh *shell) runStandalone(name string, args []string) {
	sh.standalone = true
	b := *findBuiltin(name)
	switch {
	case len(args) == 1 && (args[0] == "--help" || args[0] == "--version") && name != "test":
		b.run = (*shell).describeProgram
	case name == "echo":
		b.run = (*shell).echoProgram
	case name == "printf":
		b.run = (*shell).printfProgram
	case name == "pwd":
		b.run = (*shell).pwdProgram
	case name == "kill":
		b.run = (*shell).killProgram
	}
	sh.status = sh.runBuiltin(&b, append([]string{name}, args...))
}

func (sh *shell) describeProgram(args []string) int {
	if args[0] == "--version" {
		sh.print(sh.builtin, " (computerfs)\n")
	} else {
		sh.print("Usage: ", strings.Replace(findBuiltin(sh.builtin).usage, " [-v var]", "", 1), "\n")
	}
	return statusOf(sh.builtin != "false")
}

func (sh *shell) misuseProgram(format string, args ...any) int {
	sh.failf(format, args...)
	sh.complain("Try '" + sh.builtin + " --help' for more information.")
	return 1
}

func (sh *shell) isPosixlyCorrect() bool { return sh.vars.Get("POSIXLY_CORRECT") != nil }

func (sh *shell) echoProgram(args []string) int {
	if !sh.isPosixlyCorrect() {
		return sh.echo(args, cformat.EchoProgram, false)
	}
	// Escapes are always read, and options only after a first -n.
	newline := len(args) == 0 || args[0] != "-n"
	for !newline && len(args) > 0 && isEchoOption(args[0]) {
		args = args[1:]
	}
	return sh.echoWords(args, cformat.EchoProgram, newline)
}

func (sh *shell) pwdProgram(args []string) int {
	flag, ignored := "-P", false
	if sh.isPosixlyCorrect() {
		flag = "-L"
	}
	for i, arg := range args {
		if arg == "--" {
			ignored = ignored || i+1 < len(args)
			break
		}
		switch {
		case len(arg) < 2 || arg[0] != '-':
			ignored = true
		case len(arg) > 2 && strings.HasPrefix("--logical", arg):
			flag = "-L"
		case len(arg) > 2 && strings.HasPrefix("--physical", arg):
			flag = "-P"
		case arg[1] == '-':
			return sh.misuseProgram("unrecognized option '%s'", arg)
		case strings.Trim(arg[1:], "LP") != "":
			return sh.misuseProgram("invalid option -- '%c'", strings.TrimLeft(arg[1:], "LP")[0])
		default:
			flag = arg
		}
	}
	if ignored {
		sh.failf("ignoring non-option arguments")
	}
	return sh.pwdBuiltin([]string{flag})
}

func (sh *shell) killProgram(args []string) int {
	if len(args) > 0 {
		name, value, attached := strings.Cut(args[0], "=")
		short := map[string]string{"--signal": "-s", "--list": "-l", "--table": "-L"}[name]
		if short != "" && attached {
			args = slices.Concat([]string{short, value}, args[1:])
		} else if short != "" {
			args = slices.Concat([]string{short}, args[1:])
		}
	}
	if len(args) == 1 && (args[0] == "-l" || args[0] == "-L") {
		sh.listProgramSignals(args[0] == "-L")
		return 0
	}
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "%") }); i >= 0 {
		return sh.failf("failed to parse argument: '%s'", args[i])
	}
	return min(sh.killBuiltin(args), 1)
}

func (sh *shell) listProgramSignals(numbered bool) {
	const last = 31
	perLine := 16
	var items []string
	for s := signal(1); s <= last; s++ {
		name := s.name()
		if name == "IO" {
			name = "POLL"
		}
		if numbered {
			number := strconv.Itoa(int(s))
			name, perLine = "  "[len(number):]+number+" "+(name + "       ")[:7], 7
		}
		items = append(items, name)
	}
	for line := range slices.Chunk(items, perLine) {
		sh.print(strings.TrimRight(strings.Join(line, " "), " "), "\n")
	}
}
