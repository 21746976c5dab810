package bash

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

// simple runs a simple command.
func (sh *shell) simple(c *script.Simple, redirects []*script.Redirect) {
	sh.substituted = false
	args, literals := sh.commandWords(c.Words)
	if len(args) == 0 {
		sh.assignOnly(c.Assignments, redirects)
		return
	}
	if len(c.Assignments) > 0 {
		if sh.options.has(posix) && isSpecialBuiltin(args[0]) {
			sh.assignOnly(c.Assignments, nil)
			for _, a := range c.Assignments {
				sh.vars.Edit(a.Name).Attributes |= vars.Exported
			}
		} else {
			scope := sh.vars.Push()
			defer sh.vars.Pop()
			sh.assignTemporarily(c.Assignments, scope)
		}
	}
	if sh.options.has(xtrace) {
		sh.traceCommand(args, literals)
	}
	if len(redirects) > 0 {
		var undo redirection
		defer undo.restore(sh)
		if !undo.apply(sh, redirects) {
			sh.status = 1
			return
		}
	}
	sh.literals = literals
	if f := sh.functions.items[args[0]]; f != nil && !(sh.options.has(posix) && isSpecialBuiltin(args[0])) {
		sh.call(f, args, len(c.Assignments) > 0)
	} else {
		sh.status = sh.runCommand(args)
	}
	sh.lastArgument = args[len(args)-1]
	if literals[1] != nil {
		sh.lastArgument = strings.TrimRight(sh.lastArgument, "+=")
	}
	sh.keepRedirects = sh.keepRedirects && len(redirects) > 0
}

// runCommand runs a builtin or a program.
func (sh *shell) runCommand(args []string) int {
	if b := sh.enabledBuiltin(args[0]); b != nil {
		return sh.runBuiltin(b, args)
	}
	l := sh.launch()
	if sh.replaceable != nil && sh.replaceable == sh.current {
		l.replaced = sh.process
	}
	return sh.runProgram(args, l)
}

func isDeclaration(word *script.Word) bool {
	switch word.Source {
	case "declare", "typeset", "local", "export", "readonly", "alias":
		return true
	}
	return false
}

// commandWords expands a command's words. The assignments of a declaration are not split, and its
// array literals are returned beside the arguments.
func (sh *shell) commandWords(words []*script.Word) (args []string, literals map[int][]element) {
	if len(words) == 0 {
		return nil, nil
	}
	if !isDeclaration(words[0]) {
		return sh.fields(words), nil
	}
	args = make([]string, 0, len(words))
	var byPosition map[int][]element
	for _, word := range words {
		switch a := word.Assignment; {
		case a == nil || word.Braces && a.Value != nil:
			args = sh.appendFields(args, word)
		case a.Value != nil && a.Subscript == nil:
			args = append(args, a.Source[:len(a.Source)-len(a.Value.Source)]+sh.text(a.Value))
		case a.Value != nil:
			args = append(args, sh.text(word))
		default:
			if byPosition == nil {
				byPosition, literals = map[int][]element{}, map[int][]element{}
			}
			table := sh.vars.Get(a.Name).Is(vars.Associative) || slices.ContainsFunc(args, func(arg string) bool {
				return strings.HasPrefix(arg, "-") && strings.Contains(arg, "A")
			})
			byPosition[len(args)] = sh.expandElements(a.Elements, table)
			args = append(args, a.Source[:strings.Index(a.Source, "=(")+1])
		}
	}
	for position, elements := range byPosition {
		literals[len(args)-position] = elements
	}
	return args, literals
}

// assignOnly runs a command that has no name.
func (sh *shell) assignOnly(assignments []*script.Assignment, redirects []*script.Redirect) {
	for _, a := range assignments {
		if !sh.assign(a) {
			sh.abandonLine()
		}
	}
	if len(redirects) > 0 {
		var undo redirection
		defer undo.restore(sh)
		if !undo.apply(sh, redirects) {
			sh.status = 1
			return
		}
	}
	sh.lastArgument = ""
	if !sh.substituted {
		sh.status = 0
	}
}

// assignTemporarily binds and exports variables for one command.
func (sh *shell) assignTemporarily(assignments []*script.Assignment, scope int) {
	for _, a := range assignments {
		if a.Subscript != nil {
			sh.warnf("`%s[%s]': not a valid identifier", a.Name, a.Subscript.Source)
			continue
		}
		var value string
		if a.Value != nil {
			value = sh.text(a.Value)
		} else {
			value = sh.text(script.ParseWord(a.Source[strings.Index(a.Source, "=(")+1:]))
		}
		to := sh.resolve(a.Name, nil)
		if !sh.writable(to) {
			continue
		}
		if a.Append {
			value = sh.get(to.name) + value
		}
		if sh.options.has(xtrace) {
			sh.trace(a.Name + "=" + traceValue(value))
		}
		v := sh.vars.Bind(to.name, scope)
		v.Attributes = vars.Exported | vars.Temporary
		v.SetText(value)
	}
}
