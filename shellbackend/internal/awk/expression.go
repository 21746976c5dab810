package awk

import (
	"fmt"

	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

// An expression compiles to a closure of the type that its user needs: a value, a number, a text
// or a condition. The functions arithmetic, textual and logical compile those expressions whose
// type is known beforehand, and return nil for the rest.

func ungroup(e syntax.Expression) syntax.Expression {
	for {
		group, ok := e.(*syntax.Group)
		if !ok || len(group.Items) > 1 {
			return e
		}
		e = group.Items[0]
	}
}

func constant[T any](result T) func() T { return func() T { return result } }

func (c *compiler) expression(e syntax.Expression) func() value {
	defer c.enter()()
	if compute := c.arithmetic(e); compute != nil {
		return func() value { return numberValue(compute()) }
	}
	if build := c.textual(e); build != nil {
		return func() value { return stringValue(build()) }
	}
	m := c.machine
	switch e := ungroup(e).(type) {
	case *syntax.Regex:
		c.regexp(e)
		return constant(value{kind: regexKind, text: e.Pattern})
	case *syntax.Variable, *syntax.Element:
		return c.load(e)
	case *syntax.Field:
		index := c.number(e.Index)
		return func() value { return m.field(toInt(index())) }
	case *syntax.Conditional:
		holds, then, otherwise := c.condition(e.Condition), c.expression(e.Then), c.expression(e.Else)
		return func() value {
			if holds() {
				return then()
			}
			return otherwise()
		}
	case *syntax.Assignment:
		return c.assignment(e)
	case *syntax.Call:
		return c.functionCall(e)
	case *syntax.Group:
		c.refuse("a list in parentheses must be all of print's arguments, or stand before `in'")
	}
	panic(fmt.Sprintf("unknown expression %T", e))
}

// optional compiles e, or stands in for it if it is nil.
func (c *compiler) optional(e syntax.Expression, fallback value) func() value {
	if e == nil {
		return constant(fallback)
	}
	return c.expression(e)
}

func (c *compiler) expressions(list []syntax.Expression) []func() value {
	compiled := make([]func() value, len(list))
	for i, e := range list {
		compiled[i] = c.expression(e)
	}
	return compiled
}

func (c *compiler) number(e syntax.Expression) func() float64 {
	if compute := c.arithmetic(e); compute != nil {
		return compute
	}
	evaluate := c.expression(e)
	if variable := c.plainGlobal(e); variable != nil {
		return func() float64 {
			if variable.kind == numberKind {
				return variable.number
			}
			return evaluate().toNumber()
		}
	}
	return func() float64 { return evaluate().toNumber() }
}

func (c *compiler) text(e syntax.Expression) func() string {
	if build := c.textual(e); build != nil {
		return build
	}
	m, evaluate := c.machine, c.expression(e)
	return func() string { return m.toString(evaluate()) }
}

func (c *compiler) condition(e syntax.Expression) func() bool {
	if holds := c.logical(e); holds != nil {
		return holds
	}
	if compute := c.arithmetic(e); compute != nil {
		return func() bool { return compute() != 0 }
	}
	evaluate := c.expression(e)
	return func() bool { return evaluate().isTrue() }
}

func (c *compiler) textual(e syntax.Expression) func() string {
	defer c.enter()()
	switch e := ungroup(e).(type) {
	case *syntax.String:
		return constant(e.Value)
	case *syntax.Concatenation:
		m, parts := c.machine, c.expressions(e.Parts)
		return func() string { return m.takeScratch(m.concatenate(parts, "")) }
	case *syntax.Call:
		if e.Builtin {
			return c.textBuiltin(e.Name, e.Arguments)
		}
	}
	return nil
}

// concatenate joins parts on the scratch stack, and returns where they start.
func (m *machine) concatenate(parts []func() value, separator string) (start int) {
	start = len(m.scratch)
	for i, part := range parts {
		if i > 0 {
			m.scratch = append(m.scratch, separator...)
		}
		m.pushText(part(), m.conversionFormat)
	}
	return start
}

// pushText appends a value to the scratch stack.
func (m *machine) pushText(v value, format *cell) {
	if v.kind == numberKind {
		m.scratch = m.appendNumber(m.scratch, v.number, format)
		return
	}
	m.checkSize(len(m.scratch) + len(v.text))
	m.scratch = append(m.scratch, v.text...)
}

func (c *compiler) key(subscripts []syntax.Expression) func() key {
	m, parts := c.machine, c.expressions(subscripts)
	only := parts[0]
	if len(parts) == 1 {
		return func() key { return m.toKey(only()) }
	}
	return func() key {
		return textKey(m.takeScratch(m.concatenate(parts, m.toString(m.subscriptSeparator.value))))
	}
}
