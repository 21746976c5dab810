package bash

import "github.com/computerfs/computerfs/command"

func (sh *shell) execBuiltin(args []string) int {
	flags, args, ok := sh.parseFlags(args, "cla:")
	if !ok {
		return statusUsage
	}
	if len(args) == 0 {
		sh.keepRedirects = true
		return 0
	}
	l := sh.launch()
	l.replaced = sh.process
	if flags.has('c') {
		l.exporter = nil
	}
	file := sh.locate(args[0], l)
	status := command.StatusNotFound
	if file == "" {
		sh.failf("%s: not found", args[0])
		if sh.options.has(execfail) || sh.interactive {
			return status
		}
	} else {
		if flags.has('a') {
			args[0] = flags.value('a')
		}
		if flags.has('l') {
			args[0] = "-" + args[0]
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
	}
	if len(args) == 0 {
		return 0
	}
	if b := sh.enabledBuiltin(args[0]); b != nil {
		return sh.runNested(func() int { return sh.runBuiltin(b, args) })
	}
	return sh.failf("%s: not a shell builtin", args[0])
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

func (sh *shell) runNested(run func() int) int {
	sh.nest()
	status := run()
	sh.nesting--
	return status
}
