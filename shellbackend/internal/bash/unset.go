package bash

import (
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

func (sh *shell) unsetBuiltin(args []string) (status int) {
	flags, names, ok := sh.parseFlags(args, "fnv")
	if !ok {
		return statusUsage
	}
	if flags.has('f') && flags.has('v') {
		return sh.failf("cannot simultaneously unset a function and a variable")
	}
	for _, text := range names {
		name, subscript, rest := script.SplitReference(text)
		switch valid := name != "" && rest == ""; {
		case !valid && flags.has('v'):
			status = sh.invalidName(text)
		case flags.has('f') || !valid || !flags.has('v') && subscript == nil && sh.vars.Get(name) == nil:
			status = max(status, sh.unsetFunction(text))
		case !flags.has('n'):
			status = max(status, sh.unset(sh.resolve(name, subscript)))
		case sh.vars.Get(name).Is(vars.Nameref):
			status = max(status, sh.unset(target{name: name, variable: sh.vars.Get(name)}))
		}
	}
	return status
}

func (sh *shell) unsetFunction(name string) int {
	f := sh.functions.items[name]
	if f != nil && f.attributes&vars.Readonly != 0 {
		return sh.failf("%s: cannot unset: readonly function", name)
	}
	if f != nil {
		delete(sh.functions.edit(), name)
	}
	return 0
}

func (sh *shell) unset(to target) int {
	switch v := to.variable; {
	case v == nil:
		return 0
	case v.Is(vars.Readonly):
		return sh.failf("%s: cannot unset: readonly variable", to.name)
	case to.subscript != nil && v.Is(arrayKinds):
		return sh.unsetElement(to)
	case to.subscript != nil && (to.subscript.All() || sh.calculate(to.subscript.Index()) != 0):
		return sh.failf("%s: not an array variable", to.name)
	}
	scope := to.variable.Scope()
	// A function's own local stays local. One of a caller goes, and reveals what it hid.
	sh.vars.Remove(to.name, scope)
	if scope > 0 && scope == sh.localScope() {
		sh.vars.Bind(to.name, scope)
	}
	sh.changed(to.name)
	return 0
}

func (sh *shell) unsetElement(to target) int {
	if to.variable.Is(vars.Associative) {
		key := sh.text(to.subscript.Key())
		sh.vars.EditFound(to.name, to.variable).Table.Delete(key)
	} else if to.subscript.All() {
		sh.vars.EditFound(to.name, to.variable).Array = &vars.Array{}
	} else if index, ok := sh.index(to); ok {
		sh.vars.EditFound(to.name, to.variable).Array.Delete(index)
	} else {
		return sh.failf("[%s]: bad array subscript", to.subscript.Source)
	}
	return 0
}
