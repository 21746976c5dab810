package bash

import (
	"cmp"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

// function is a defined function. It is replaced, never changed.
type function struct {
	*script.Function
	source     string
	line       int
	attributes vars.Attributes
}

// frame is a call of a function or of source.
type frame struct {
	name string
	// source and line are the place of the call.
	source string
	line   int
	// scope holds the innermost function's locals. It is 0 outside any.
	scope int
	// prefixed says that the scope before that holds the assignments in front of the call.
	prefixed bool
	// options, if not nil, are put back when the function returns.
	options *options
	caller  *frame
}

// keepOptions is "local -". It copies the frame, which subshells share.
func (sh *shell) keepOptions() {
	if sh.frame.options == nil {
		copied, kept := *sh.frame, sh.options
		sh.frame, copied.options = &copied, &kept
	}
}

func (sh *shell) localScope() int {
	if sh.frame == nil {
		return 0
	}
	return sh.frame.scope
}

func (sh *shell) define(c *script.Function) int {
	if strings.ContainsAny(c.Name, "$`'\"\\") {
		sh.warnf("`%s': not a valid identifier", c.Name)
		return 1
	}
	defined := &function{Function: c, source: sh.source, line: sh.line}
	if sh.mode == "c" {
		defined.source = cmp.Or(sh.source, "environment")
	} else {
		defined.source = cmp.Or(sh.source, "main")
	}
	if old := sh.functions.items[c.Name]; old != nil {
		defined.attributes = old.attributes
		if old.attributes&vars.Readonly != 0 {
			sh.warnf("%s: readonly function", c.Name)
			return 1
		}
	}
	if sh.options.has(allexport) {
		defined.attributes |= vars.Exported
	}
	sh.functions.edit()[c.Name] = defined
	return 0
}

// call runs a function. args starts with its name.
func (sh *shell) call(f *function, args []string, prefixed bool) {
	sh.checkFunctionNesting(f)
	sh.descend()
	arguments, loops := sh.arguments, sh.loops
	called := &frame{
		name: f.Name, source: sh.source, line: sh.line, scope: sh.vars.Push(), prefixed: prefixed, caller: sh.frame,
	}
	sh.frame, sh.source, sh.arguments, sh.loops = called, f.source, args[1:], 0
	defer func() {
		if kept := sh.frame.options; kept != nil {
			for o := range xtrace + 1 {
				sh.options.set(o, kept.has(o))
			}
		}
		sh.vars.Pop()
		sh.frame, sh.source, sh.line, sh.arguments, sh.loops = called.caller, called.source, called.line, arguments, loops
		sh.depth--
	}()
	if len(sh.traps) > 0 && f.attributes&vars.Traced != 0 {
		defer sh.suspendTraps(trapError)()
	} else if len(sh.traps) > 0 {
		defer sh.suspendTraps(trapDebug, trapError, trapReturn)()
	}
	sh.line = f.Body.Line
	if sh.debug() {
		sh.statement(f.Body)
	}
	sh.returned()
}

// returned ends a function or a sourced file.
func (sh *shell) returned() {
	if sh.flow == returning {
		sh.flow = onward
	}
	if len(sh.traps) > 0 && sh.handling&trapDebug.kind() == 0 {
		sh.runTrap(trapReturn)
		if sh.flow == returning {
			sh.flow = onward
		}
	}
}

func (sh *shell) checkFunctionNesting(f *function) {
	if limit, ok := parseInteger(sh.get("FUNCNEST")); ok && limit > 0 && int64(len(sh.frames())) >= limit {
		sh.abandon("%s: maximum function nesting level exceeded (%d)", f.Name, limit)
	}
}

// frames returns the calls, from the innermost.
func (sh *shell) frames() (frames []*frame) {
	for f := sh.frame; f != nil; f = f.caller {
		frames = append(frames, f)
	}
	return frames
}

// An exported function is a variable named BASH_FUNC_name%%.
const (
	functionPrefix = "BASH_FUNC_"
	functionSuffix = "%%"
)

func (f *function) exported() string {
	return functionPrefix + f.Name + functionSuffix + "=() " + strings.TrimPrefix(f.String(), f.Name+" () \n")
}

// importFunction defines a function from the environment. It runs nothing, whatever the value holds.
func (sh *shell) importFunction(name, value string) {
	parser := script.NewParser(name+" "+value, 0)
	if list, err := parser.Next(script.Dialect{}); err == nil && len(list) == 1 {
		if c, ok := list[0].Command.(*script.Function); ok && c.Name == name {
			sh.functions.edit()[name] = &function{Function: c, source: "environment", attributes: vars.Exported}
		}
	}
}

func (sh *shell) callerBuiltin(args []string) int {
	lines, sources := sh.computeList("BASH_LINENO"), append(sh.computeList("BASH_SOURCE"), "NULL")
	if len(lines) == 0 {
		return 1
	}
	if len(args) == 0 {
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

func (sh *shell) returnBuiltin(args []string) int {
	status := sh.statusArgument(args, sh.status)
	if sh.frame == nil {
		sh.failf("can only `return' from a function or sourced script")
		return statusUsage
	}
	sh.flow = returning
	return status
}
