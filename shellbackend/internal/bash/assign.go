package bash

import (
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

// The functions here that return a bool report a failure themselves.

// assign performs an assignment of the script.
func (sh *shell) assign(a *script.Assignment) bool {
	if a.Value != nil {
		value := sh.text(a.Value)
		if sh.options.has(xtrace) {
			sh.trace(a.Source[:len(a.Source)-len(a.Value.Source)] + traceValue(value))
		}
		return sh.store(sh.resolve(a.Name, a.Subscript), value, a.Append)
	}
	if a.Subscript != nil {
		sh.warnf("%s[%s]: cannot assign list to array member", a.Name, a.Subscript.Source)
		return false
	}
	elements := sh.expandElements(a.Elements, sh.lookup(a.Name).Is(vars.Associative))
	if sh.options.has(xtrace) {
		sh.trace(a.Source)
	}
	return sh.storeElements(sh.resolve(a.Name, nil), elements, a.Append)
}

func (sh *shell) set(name, value string) bool { return sh.store(sh.resolve(name, nil), value, false) }

// setReference sets a variable or an element that a builtin's argument names.
func (sh *shell) setReference(reference, value string) bool {
	name, subscript, rest := script.SplitReference(reference)
	if name == "" || rest != "" {
		sh.invalidName(reference)
		return false
	}
	return sh.store(sh.resolve(name, subscript), value, false)
}

func (sh *shell) invalidName(name string) int { return sh.failf("`%s': not a valid identifier", name) }

func (sh *shell) writable(to target) bool {
	if to.variable.Is(vars.Readonly) {
		sh.warnf("%s: readonly variable", to.name)
		return false
	}
	return to.name != ""
}

func (sh *shell) edit(to target) *vars.Variable {
	v := sh.vars.EditFound(to.name, to.variable)
	if sh.options.has(allexport) {
		v.Attributes |= vars.Exported
	}
	return v
}

const converting = vars.Integer | vars.Lower | vars.Upper | vars.Capitalized

// store sets or extends a variable or an element.
func (sh *shell) store(to target, value string, extend bool) bool {
	switch v := to.variable; {
	case !sh.writable(to):
		return false
	case v.Is(vars.Dynamic):
		sh.assignDynamic(to.name, value)
	case to.subscript != nil:
		if !sh.storeElement(to, element{to.subscript, value, extend}) {
			return false
		}
	case v.Is(vars.Nameref) && script.ParseReference(value) == nil:
		sh.warnf("`%s': not a valid identifier", value)
		return false
	case v.Is(converting | vars.Indexed | vars.Associative):
		old, _ := v.Text()
		value = sh.convert(v, old, value, extend)
		sh.edit(to).SetText(value)
	case extend:
		sh.checkValue(int(v.Size()) + len(value))
		sh.edit(to).AppendText(value)
	default:
		sh.edit(to).SetText(value)
	}
	sh.changed(to.name)
	sh.checkMemory()
	return true
}

// convert returns the value that an assignment leaves, given the variable's attributes.
func (sh *shell) convert(v *vars.Variable, old, value string, extend bool) string {
	if v.Is(vars.Integer) {
		number := sh.evaluate(value)
		if extend {
			number += sh.evaluate(old)
		}
		return strconv.FormatInt(number, 10)
	}
	if extend {
		sh.checkValue(len(old) + len(value))
		value = old + value
	}
	switch {
	case v.Is(vars.Lower):
		return sh.changeCase(value, ",,", nil)
	case v.Is(vars.Upper):
		return sh.changeCase(value, "^^", nil)
	case v.Is(vars.Capitalized):
		return sh.changeCase(sh.changeCase(value, ",,", nil), "^", nil)
	}
	return value
}

// element is an expanded element of an array literal. Its subscript, if any, is not yet evaluated.
type element struct {
	subscript *script.Subscript
	value     string
	extend    bool
}

func (sh *shell) storeElement(to target, e element) bool {
	to.subscript = e.subscript
	if to.variable.Is(vars.Associative) {
		key := sh.text(e.subscript.Key())
		if key != "" {
			sh.storeKey(sh.refresh(to), key, e)
			return true
		}
	} else if !e.subscript.All() && e.subscript.Source != "" {
		if index, ok := sh.index(to); ok {
			sh.storeIndex(sh.refresh(to), index, e)
			return true
		}
	}
	sh.warnf("%s[%s]: bad array subscript", to.name, e.subscript.Source)
	return false
}

func (sh *shell) storeKey(to target, key string, e element) {
	old, _ := to.variable.Table.Get(key)
	value := sh.convert(to.variable, old, e.value, e.extend)
	v := sh.edit(to)
	v.Assigned = true
	v.Table.Set(key, value)
}

func (sh *shell) storeIndex(to target, index int64, e element) {
	v := sh.edit(to)
	v.MakeArray(vars.Indexed)
	if e.extend || v.Is(converting) {
		old, _ := v.Array.Get(index)
		e.value = sh.convert(v, old, e.value, e.extend)
		v = sh.edit(sh.refresh(to))
	}
	v.Assigned = true
	v.Array.Set(index, e.value)
}

// expandElements expands an array literal. The words of an associative one are not split.
func (sh *shell) expandElements(written []*script.Assignment, associative bool) []element {
	elements := make([]element, 0, len(written))
	var fields []string
	for _, a := range written {
		switch {
		case a.Subscript != nil && a.Value.Braces && !associative:
			fields = sh.appendFields(fields[:0], script.ParseWord(a.Source))
		case a.Subscript != nil:
			elements, fields = append(elements, element{sh.fix(a.Subscript, associative), sh.text(a.Value), a.Append}), nil
		case associative:
			fields = append(fields[:0], sh.text(a.Value))
		default:
			fields = sh.appendFields(fields[:0], a.Value)
		}
		sh.checkValue(fieldOverhead * (len(elements) + len(fields)))
		for _, field := range fields {
			elements = append(elements, element{value: field})
		}
	}
	return elements
}

// fix expands a subscript now, before the array that it may mention is changed.
func (sh *shell) fix(subscript *script.Subscript, associative bool) *script.Subscript {
	if !strings.ContainsAny(subscript.Source, "$`") {
		return subscript
	}
	if associative {
		return script.NewSubscript(singleQuote(sh.text(subscript.Key())))
	}
	return script.NewSubscript(sh.text(subscript.Key()))
}

// storeElements gives an array the elements of a literal.
func (sh *shell) storeElements(to target, elements []element, extend bool) bool {
	if !sh.writable(to) {
		return false
	}
	if to.variable.Is(vars.Dynamic) {
		return true
	}
	if to.subscript != nil {
		sh.warnf("`%s[%s]': not a valid identifier", to.name, to.subscript.Source)
		return false
	}
	v := sh.edit(to)
	v.MakeArray(vars.Indexed)
	to.variable, v.Assigned, v.Attributes = v, true, v.Attributes&^vars.Nameref
	if v.Is(vars.Associative) {
		if !extend {
			v.Table = &vars.Table{}
		}
		sh.storePairs(to, elements)
	} else {
		if !extend {
			v.Array = &vars.Array{}
		}
		sh.storeSequence(to, elements, v.Array.End())
	}
	sh.checkMemory()
	return true
}

func (sh *shell) storeSequence(to target, elements []element, next int64) {
	for _, e := range elements {
		to.subscript = e.subscript
		if e.subscript != nil {
			index, ok := sh.index(to)
			to = sh.refresh(to)
			if !ok {
				sh.warnf("[%s]=%s: bad array subscript", e.subscript.Source, e.value)
				continue
			}
			next = index
		}
		sh.storeIndex(to, next, e)
		next++
	}
}

// storePairs takes ([key]=value …), or (key value …).
func (sh *shell) storePairs(to target, elements []element) {
	if len(elements) > 0 && elements[0].subscript == nil {
		for elements = append(elements, element{}); len(elements) > 1; elements = elements[2:] {
			sh.storeKey(sh.refresh(to), elements[0].value, elements[1])
		}
		return
	}
	for _, e := range elements {
		if e.subscript == nil {
			sh.warnf("%s: %s: must use subscript when assigning associative array", to.name, e.value)
		} else {
			sh.storeElement(sh.refresh(to), e)
		}
	}
}

// setArray makes a variable an indexed array that owns values.
func (sh *shell) setArray(name string, values []string) bool {
	to := sh.resolve(name, nil)
	if !sh.writable(to) {
		return false
	}
	if to.variable.Is(vars.Associative) {
		sh.warnf("%s: not an indexed array", name)
		return false
	}
	for i := 0; to.variable.Is(converting) && i < len(values); i++ {
		values[i] = sh.convert(to.variable, "", values[i], false)
	}
	v := sh.edit(to)
	v.MakeArray(vars.Indexed)
	v.Array, v.Assigned = vars.NewArray(values), true
	sh.checkMemory()
	return true
}
