package bash

import (
	"cmp"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

// declaration returns the command that would declare a variable as it is.
func declaration(name string, v *vars.Variable) string {
	text := "declare -" + cmp.Or(v.Attributes.String(), "-") + " " + name
	if !v.Assigned {
		return text
	}
	if v.Is(arrayKinds) {
		return text + "=" + arrayLiteral(v)
	}
	value, _ := v.Text()
	return text + "=" + doubleQuote(value)
}

func arrayLiteral(v *vars.Variable) string {
	items, values := v.Keys(), v.Values()
	for i, key := range items {
		items[i] = "[" + quoteKey(key) + "]=" + doubleQuote(values[i])
	}
	if v.Is(vars.Associative) && len(items) > 0 {
		items = append(items, "")
	}
	return "(" + strings.Join(items, " ") + ")"
}

// own returns a variable itself, even if it is a nameref.
func (sh *shell) own(name string) *vars.Variable {
	return sh.readable(target{name: name, variable: sh.vars.Get(name)})
}

func (sh *shell) printDeclarations(names []string) (status int) {
	for _, name := range names {
		if v := sh.own(name); v == nil || sh.builtin == "local" && v.Scope() != sh.localScope() {
			status = sh.failf("%s: not found", name)
		} else {
			sh.print(declaration(name, v), "\n")
		}
	}
	return status
}

func (sh *shell) listDeclarations(wanted vars.Attributes, onlyLocal bool) {
	for _, name := range sh.vars.Names() {
		v := sh.own(name)
		kind, others := wanted&arrayKinds, wanted&^arrayKinds
		if (kind == 0 || v.Is(kind)) && (others == 0 || v.Is(others)) && script.IsName(name) &&
			(!onlyLocal || v.Scope() == sh.localScope()) {
			sh.print(declaration(name, v), "\n")
		}
	}
}

// listAssignments is set, or declare, with no arguments.
func (sh *shell) listAssignments() {
	for _, name := range sh.vars.Names() {
		v := sh.own(name)
		switch value, _ := v.Text(); {
		case !v.Assigned:
		case v.Is(arrayKinds):
			sh.print(name, "=", arrayLiteral(v), "\n")
		case needsDollarQuote(value):
			sh.print(name, "=", dollarQuote(value), "\n")
		default:
			sh.print(name, "=", traceValue(value), "\n")
		}
	}
	for _, name := range sortedKeys(sh.functions.items) {
		sh.print(sh.functions.items[name].String(), "\n")
	}
}
