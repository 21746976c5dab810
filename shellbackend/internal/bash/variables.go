package bash

import (
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

// target is a variable or one element of it, after namerefs.
type target struct {
	// name is empty if the namerefs form a circle.
	name      string
	subscript *script.Subscript
	// variable is nil if there is none yet.
	variable *vars.Variable
}

// maxNamerefs is how many namerefs bash follows.
const maxNamerefs = 8

func (sh *shell) resolve(name string, subscript *script.Subscript) target {
	to := target{name, subscript, sh.vars.Get(name)}
	if to.variable.Is(vars.Nameref) {
		return sh.follow(to)
	}
	return to
}

func (sh *shell) follow(to target) target {
	first := to.name
	for hops := 0; to.variable.Is(vars.Nameref); hops++ {
		text, _ := to.variable.Text()
		name, subscript, rest := script.SplitReference(text)
		if name == "" || rest != "" {
			break
		}
		next := sh.vars.Get(name)
		if name == to.name && to.variable.Scope() > 0 { // local -n x=x means the global
			sh.warnf("warning: %s: circular name reference", first)
			next = sh.vars.GetIn(name, 0)
		} else if hops == maxNamerefs {
			sh.warnf("warning: %s: circular name reference", first)
			return target{}
		}
		if subscript != nil && to.subscript != nil {
			return target{}
		}
		if subscript != nil {
			to.subscript = subscript
		}
		to.name, to.variable = name, next
	}
	return to
}

// readable returns a target's variable, with its present value if the shell computes that.
func (sh *shell) readable(to target) *vars.Variable {
	if to.variable.Is(vars.Dynamic) {
		return sh.compute(to.name, to.variable.Attributes)
	}
	return to.variable
}

// lookup returns the variable that a name leads to, or nil.
func (sh *shell) lookup(name string) *vars.Variable { return sh.readable(sh.resolve(name, nil)) }

func (sh *shell) get(name string) string {
	text, _ := sh.lookup(name).Text()
	return text
}

// read returns the value of a variable or an element.
func (sh *shell) read(to target) (value string, set bool) {
	v := sh.readable(to)
	if to.subscript == nil {
		return v.Text()
	}
	if v.Is(vars.Associative) {
		key := sh.text(to.subscript.Key())
		if key == "" {
			sh.warnf("%s: bad array subscript", to.name)
		}
		return sh.readable(sh.refresh(to)).Table.Get(key)
	}
	index, ok := sh.index(to)
	v = sh.readable(sh.refresh(to))
	if !ok {
		sh.warnf("%s: bad array subscript", to.name)
	} else if v.Is(vars.Indexed) {
		return v.Array.Get(index)
	} else if index == 0 {
		return v.Text()
	}
	return "", false
}

// refresh finds a target's variable again, after an expansion that may have changed it.
func (sh *shell) refresh(to target) target {
	if to.variable != nil {
		to.variable = sh.vars.GetIn(to.name, to.variable.Scope())
	} else {
		to.variable = sh.vars.Get(to.name)
	}
	return to
}

// index evaluates the subscript of an indexed array. A negative one counts from the end.
func (sh *shell) index(to target) (int64, bool) {
	index := sh.calculateSubscript(to.subscript.Index())
	if v := sh.readable(sh.refresh(to)); index < 0 && v.Is(vars.Indexed) {
		index += v.Array.End()
	}
	return index, index >= 0
}

// changed tells the shell that a variable has been set or unset.
func (sh *shell) changed(name string) {
	switch name {
	case "OPTIND":
		sh.optionOffset = 0
	case "PATH":
		sh.hashed = shared[hashedPath]{}
	case "GLOBIGNORE":
		sh.options.set(dotglob, sh.get(name) != "")
	}
}

// bytewise reports whether the locale makes each byte a character.
func (sh *shell) bytewise() bool {
	for _, name := range [...]string{"LC_ALL", "LC_CTYPE", "LANG"} {
		if locale, _ := sh.vars.Get(name).Text(); locale != "" {
			return locale == "C" || locale == "POSIX"
		}
	}
	return false
}

// calculateSubscript is calculate, but after an error bash -c gives up its whole script.
func (sh *shell) calculateSubscript(expression *script.Arithmetic) (index int64) {
	if sh.mode != "c" {
		return sh.calculate(expression)
	}
	if !sh.attempt(toLine, func() { index = sh.calculate(expression) }) {
		panic(unwinding{toPrompt, 1})
	}
	return index
}
