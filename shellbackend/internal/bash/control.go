package bash

import (
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wording"
)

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

func (sh *shell) returnBuiltin(args []string) int {
	status := sh.statusArgument(args, sh.status)
	if sh.frame == nil {
		sh.failf("can only `return' from a function or sourced script")
		return statusUsage
	}
	sh.flow = returning
	return status
}

func (sh *shell) shiftBuiltin(args []string) int {
	count, ok := sh.numericArgument(args, 1)
	switch {
	case !ok:
		return 1
	case count < 0 || count > int64(len(sh.arguments)) && sh.options.has(shiftVerbose):
		return sh.failf("%d: shift count out of range", count)
	case count > int64(len(sh.arguments)):
		return 1
	}
	sh.arguments = sh.arguments[count:]
	return 0
}

func (sh *shell) evalBuiltin(args []string) int {
	_, args, ok := sh.parseFlags(args, "")
	if !ok {
		return statusUsage
	}
	sh.evaluateScript(sh.joinWords(args, " "), sh.line, "eval")
	return sh.status
}

// evaluateScript runs source in this shell, as a call.
func (sh *shell) evaluateScript(source string, line int, origin string) {
	sh.checkScript(len(source))
	sh.descend()
	sh.traceLevel++
	defer func() { sh.depth, sh.traceLevel = sh.depth-1, sh.traceLevel-1 }()
	sh.interpret(source, line, origin)
}

func (sh *shell) sourceBuiltin(args []string) int {
	_, args, ok := sh.parseFlags(args, "")
	if !ok {
		return statusUsage
	} else if len(args) == 0 {
		sh.failf("filename argument required")
		return sh.usage()
	}
	name := args[0]
	if sh.options.has(sourcepath) {
		for file := range sh.launch().search(name, sh.get("PATH")) {
			name = file
			break
		}
	}
	source, err := sh.readScript(name)
	if sh.isDirectory(name) {
		return sh.failf("%s: is a directory", name)
	} else if err != nil {
		sh.warnf("%s: %s", name, wording.Reason(err))
		return 1
	}
	sh.runSourced(name, source, args[1:])
	return sh.status
}

func (sh *shell) runSourced(name, source string, args []string) {
	called := &frame{name: "source", source: sh.source, line: sh.line, scope: sh.localScope(), caller: sh.frame}
	sh.frame, sh.source = called, name
	defer func() { sh.frame, sh.source, sh.line = called.caller, called.source, called.line }()
	if len(args) > 0 {
		defer func(outer []string) { sh.arguments = outer }(sh.arguments)
		sh.arguments = args
	}
	defer sh.suspendTraps(trapDebug)()
	sh.status = 0
	sh.evaluateScript(source, 1, "")
	sh.returned()
}

func (sh *shell) execBuiltin(args []string) int {
	flags, args, ok := sh.parseFlags(args, "cla:")
	if !ok {
		return statusUsage
	} else if len(args) == 0 {
		sh.keepRedirects = true
		return 0
	}
	l := sh.launch()
	if l.replaced = sh.process; flags.has('c') {
		l.exporter = nil
	}
	file := sh.locate(args[0], l)
	status := command.StatusNotFound
	if file == "" {
		if sh.failf("%s: not found", args[0]); sh.options.has(execfail) || sh.interactive {
			return status
		}
	} else {
		if flags.has('a') {
			args[0] = flags.value('a')
		}
		sh.traps = nil
		sh.process.trapped.Store(0)
		status = sh.runFile(file, args, l)
	}
	sh.exit(status)
	return status
}

func (sh *shell) builtinBuiltin(args []string) int {
	_, args, ok := sh.parseFlags(args, "")
	if !ok {
		return statusUsage
	} else if len(args) == 0 {
		return 0
	} else if b := sh.enabledBuiltin(args[0]); b != nil {
		return sh.runNested(func() int { return sh.runBuiltin(b, args) })
	}
	return sh.failf("%s: not a shell builtin", args[0])
}

func (sh *shell) runNested(run func() int) int {
	sh.nest()
	status := run()
	sh.nesting--
	return status
}

func (sh *shell) commandBuiltin(args []string) int {
	flags, args, ok := sh.parseFlags(args, "pvV")
	switch {
	case !ok:
		return statusUsage
	case len(args) == 0:
		return 0
	case flags.has('v') || flags.has('V'):
		return sh.describeCommands(args, flags.last("vV") == 'V')
	case flags.has('p') && sh.enabledBuiltin(args[0]) == nil:
		l := sh.launch()
		if file := l.find(args[0], standardPath); file != "" {
			return sh.runFile(file, args, l)
		}
		sh.warnf("%s: command not found", args[0])
		return command.StatusNotFound
	}
	return sh.runNested(func() int { return sh.runCommand(args) })
}

func (sh *shell) callerBuiltin(args []string) int {
	lines, sources := sh.computeList("BASH_LINENO"), append(sh.computeList("BASH_SOURCE"), "NULL")
	if len(lines) == 0 {
		return 1
	} else if len(args) == 0 {
		sh.print(lines[0], " ", sources[1], "\n")
		return 0
	}
	level, ok := parseInteger(args[0])
	if !ok {
		sh.failf("%s: invalid number", args[0])
		return sh.usage()
	}
	names := sh.computeList("FUNCNAME")
	if level < 0 || level >= int64(len(names))-1 {
		return 1
	}
	sh.print(lines[level], " ", names[level+1], " ", sources[level+1], "\n")
	return 0
}

func (sh *shell) aliasBuiltin(args []string) (status int) {
	flags, args, ok := sh.parseFlags(args, "p")
	if !ok {
		return statusUsage
	} else if len(args) == 0 || flags.has('p') {
		args = append(sortedKeys(sh.aliases.items), args...)
	}
	for _, arg := range args {
		name, value, defines := strings.Cut(arg, "=")
		if defines && name != "" {
			if strings.ContainsAny(name, " \t\n|&;()<>'\"\\`$/") {
				status = sh.failf("`%s': invalid alias name", name)
			} else {
				sh.aliases.edit()[name] = value
			}
		} else if value, found := sh.aliases.items[arg]; found {
			sh.print("alias ", name, "=", singleQuote(value), "\n")
		} else {
			status = sh.failf("%s: not found", arg)
		}
	}
	return status
}

func (sh *shell) unaliasBuiltin(args []string) (status int) {
	flags, args, ok := sh.parseFlags(args, "a")
	switch {
	case !ok:
		return statusUsage
	case flags.has('a'):
		sh.aliases = shared[string]{}
		return 0
	case len(args) == 0:
		return sh.usage()
	}
	for _, name := range args {
		if _, found := sh.aliases.items[name]; !found {
			status = sh.failf("%s: not found", name)
		}
		delete(sh.aliases.edit(), name)
	}
	return status
}
