package bash

import (
	"maps"
	"slices"
	"sync/atomic"
)

// trapKinds is a set of the traps that do not fire again while they run.
type trapKinds uint8

func (s signal) kind() trapKinds {
	if s > lastSignal {
		return 1 << (s - lastSignal)
	}
	return 1
}

// setTrap sets a trap, or with nil removes it.
func (sh *shell) setTrap(s signal, action *string) {
	traps := make(map[signal]string, len(sh.traps)+1)
	maps.Copy(traps, sh.traps)
	delete(traps, s)
	if action != nil {
		traps[s] = *action
	}
	sh.traps = traps
	if s > trapExit && s <= lastSignal {
		setBit(&sh.process.trapped, s, action != nil)
		setBit(&sh.process.ignored, s, action != nil && *action == "")
	}
}

func setBit(set *atomic.Uint64, s signal, on bool) {
	if on {
		set.Or(s.bit())
	} else {
		set.And(^s.bit())
	}
}

// resetTraps leaves a new subshell the traps that it inherits. It can still list the others.
func (sh *shell) resetTraps() {
	sh.handling = 0
	if len(sh.traps) == 0 {
		return
	}
	traps := sh.traps
	sh.traps, sh.parentTraps = nil, traps
	for s, action := range traps {
		if action == "" || s > lastSignal && sh.inherits(s) {
			sh.setTrap(s, &action)
		}
	}
}

// inherits reports whether functions and subshells keep the DEBUG, ERR or RETURN trap.
func (sh *shell) inherits(s signal) bool {
	if s == trapError {
		return sh.options.has(errtrace)
	}
	return sh.options.has(functrace)
}

// suspendTraps removes the traps that a call does not inherit, and returns what puts them back.
func (sh *shell) suspendTraps(which ...signal) (restore func()) {
	before := sh.traps
	for _, s := range which {
		if _, set := before[s]; set && !sh.inherits(s) {
			sh.setTrap(s, nil)
		}
	}
	return func() {
		for _, s := range which {
			action, was := before[s]
			if _, is := sh.traps[s]; was && !is && !sh.inherits(s) {
				sh.setTrap(s, &action)
			}
		}
	}
}

// runTrap runs a trap if it is set, and returns its status. It keeps $?, unless the trap returns.
func (sh *shell) runTrap(s signal) int {
	action := sh.traps[s]
	if action == "" || sh.handling&s.kind() != 0 && s > lastSignal {
		return 0
	}
	before, pending, levels := sh.inherited, sh.flow, sh.levels
	defer func() {
		sh.handling, sh.depth, sh.line, sh.tested = before.handling, before.depth, before.line, before.tested
	}()
	sh.descend()
	sh.handling, sh.flow, sh.tested, sh.trapStatus = sh.handling|s.kind(), onward, 0, sh.status
	line := sh.line
	if s <= lastSignal {
		line = 1
	}
	sh.interpret(action, line, "trap")
	status := sh.status
	if sh.flow == onward {
		sh.flow, sh.levels, sh.status = pending, levels, before.status
		sh.pipeStatus, sh.loneStatus, sh.lastArgument = before.pipeStatus, before.loneStatus, before.lastArgument
	}
	return status
}

func (sh *shell) runSignalTraps() {
	pending := sh.process.pending.Swap(0)
	for s := signal(1); s <= lastSignal; s++ {
		if pending&s.bit() != 0 {
			sh.runTrap(s)
		}
	}
}

// debug runs the DEBUG trap, and reports whether the command is to be run.
func (sh *shell) debug() bool {
	return len(sh.traps) == 0 || (sh.runTrap(trapDebug) == 0 || !sh.options.has(extdebug)) && sh.flow == onward
}

// finish runs the EXIT trap, and returns the status with which the shell ends.
func (sh *shell) finish() int {
	killer, killed := sh.process.killer()
	if action, set := sh.traps[trapExit]; set && killer != signalKill && sh.process.parent.Err() == nil {
		if sh.process.ctx.Err() != nil {
			sh.become(sh.world.renew(sh.process, sh.process.parent))
		}
		status := sh.status
		sh.setTrap(trapExit, nil)
		sh.flow, sh.tested, sh.trapStatus, sh.handling = onward, 0, status, trapExit.kind()
		if sh.attempt(toExit, func() { sh.interpret(action, 1, "exit trap") }) {
			sh.status = status
		}
	}
	if killed {
		return killer.status()
	}
	return sh.status
}

func (sh *shell) trapBuiltin(args []string) int {
	flags, args, ok := sh.parseFlags(args, "lp")
	switch {
	case !ok:
		return statusUsage
	case flags.has('l'):
		sh.listSignals()
		return 0
	case flags.has('p') || len(args) == 0:
		return sh.listTraps(args)
	}
	action := &args[0]
	if _, isSignal := parseSignal(args[0]); isSignal && (len(args) == 1 || isDigits(args[0])) {
		action = nil
	} else if args = args[1:]; len(args) == 0 {
		return sh.usage()
	} else if *action == "-" {
		action = nil
	}
	sh.parentTraps = nil
	return sh.eachSignal(args, func(s signal) { sh.setTrap(s, action) })
}

func (sh *shell) eachSignal(names []string, use func(signal)) (status int) {
	for _, name := range names {
		if s, ok := parseSignal(name); ok {
			use(s)
		} else {
			status = sh.failf("%s: invalid signal specification", name)
		}
	}
	return status
}

func (sh *shell) listTraps(names []string) int {
	traps := sh.traps
	if sh.parentTraps != nil {
		traps = sh.parentTraps
	}
	list := func(s signal) {
		if action, set := traps[s]; set {
			sh.print("trap -- ", singleQuote(action), " ")
			if s > trapExit && s <= lastSignal && !sh.options.has(posix) {
				sh.print("SIG")
			}
			sh.print(s.name(), "\n")
		}
	}
	if len(names) == 0 {
		for _, s := range slices.Sorted(maps.Keys(traps)) {
			list(s)
		}
	}
	return sh.eachSignal(names, list)
}
