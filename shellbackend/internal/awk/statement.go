package awk

import (
	"fmt"
	"slices"

	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

// flow says how a statement ended. Each kind leaves more behind than the one before.
type flow int

const (
	normalFlow flow = iota
	continueFlow
	breakFlow
	returnFlow
	nextFlow
	nextFileFlow
	exitFlow
)

type action func() flow

type step struct {
	position *syntax.Position
	act      action
}

func (c *compiler) block(block syntax.Block) action {
	steps := make([]step, len(block))
	for i := range block {
		c.line = block[i].Position
		steps[i] = step{&block[i].Position, c.statement(block[i].Statement)}
	}
	return c.sequence(steps)
}

func (m *machine) sequence(steps []step) action {
	if len(steps) == 1 {
		only := steps[0]
		return func() flow {
			m.position = only.position
			return only.act()
		}
	}
	return func() flow {
		for _, next := range steps {
			m.position = next.position
			if result := next.act(); result != normalFlow {
				return result
			}
		}
		return normalFlow
	}
}

func (c *compiler) statement(statement syntax.Statement) action {
	defer c.enter()()
	switch s := statement.(type) {
	case *syntax.Evaluate:
		return c.effect(s.Expression)
	case *syntax.Print:
		return c.print(s)
	case *syntax.If:
		return c.ifStatement(s)
	case *syntax.Loop:
		return c.loop(s)
	case *syntax.ForIn:
		return c.forIn(s)
	case *syntax.Switch:
		return c.switchStatement(s)
	case *syntax.Jump:
		return c.jump(s)
	case *syntax.Delete:
		return c.delete(s.Target)
	case *syntax.Nested:
		return c.block(s.Body)
	}
	panic(fmt.Sprintf("unknown statement %T", statement))
}

func (c *compiler) effect(e syntax.Expression) action {
	if compute := c.arithmetic(e); compute != nil {
		return func() flow { compute(); return normalFlow }
	}
	evaluate := c.expression(e)
	return func() flow { evaluate(); return normalFlow }
}

func (c *compiler) ifStatement(s *syntax.If) action {
	holds, then, otherwise := c.condition(s.Condition), c.block(s.Then), c.block(s.Else)
	hasElse := len(s.Else) > 0
	return func() flow {
		if holds() {
			return then()
		}
		if hasElse {
			return otherwise()
		}
		return normalFlow
	}
}

// leaving returns how a loop or switch ends when its body ends with result.
func leaving(result flow) flow {
	if result == breakFlow {
		return normalFlow
	}
	return result
}

func (c *compiler) loop(s *syntax.Loop) action {
	m, holds := c.machine, func() bool { return true }
	if s.Condition != nil {
		holds = c.condition(s.Condition)
	}
	start, advance, body, bodyFirst := c.block(s.Start), c.block(s.Step), c.block(s.Body), s.BodyFirst
	return func() flow {
		start()
		for more := bodyFirst || holds(); more; more = holds() {
			if result := body(); result > continueFlow {
				return leaving(result)
			}
			advance()
			m.tick()
		}
		return normalFlow
	}
}

func (c *compiler) forIn(s *syntax.ForIn) action {
	m, variable, source, body := c.machine, c.place(s.Key), c.array(s.Array), c.block(s.Body)
	return func() flow {
		for _, e := range m.traverse(source()) {
			m.store(variable(), stringValue(e.key.String()))
			if result := body(); result > continueFlow {
				return leaving(result)
			}
			m.tick()
		}
		return normalFlow
	}
}

func (c *compiler) switchStatement(s *syntax.Switch) action {
	subject := c.expression(s.Subject)
	fallback := slices.IndexFunc(s.Cases, func(arm syntax.Case) bool { return arm.Label == nil })
	var labels []func(value) bool
	var bodies []action
	for _, arm := range s.Cases {
		labels, bodies = append(labels, c.caseLabel(arm.Label)), append(bodies, c.block(arm.Body))
	}
	return func() flow {
		v := subject()
		chosen := slices.IndexFunc(labels, func(matches func(value) bool) bool { return matches(v) })
		if chosen < 0 {
			chosen = fallback
		}
		for ; chosen >= 0 && chosen < len(bodies); chosen++ {
			if result := bodies[chosen](); result != normalFlow {
				return leaving(result)
			}
		}
		return normalFlow
	}
}

func (c *compiler) caseLabel(label syntax.Expression) func(value) bool {
	m := c.machine
	switch label.(type) {
	case nil:
		return func(value) bool { return false }
	case *syntax.Regex:
		regexp := c.regexp(label)
		return func(v value) bool { return regexp().MatchString(m.toString(v)) }
	}
	constant := c.expression(label)
	return func(v value) bool {
		a, b := m.operands(v, constant())
		return a == b
	}
}

func (c *compiler) jump(s *syntax.Jump) action {
	m, result := c.machine, exitFlow
	switch s.Keyword {
	case "continue":
		result = continueFlow
	case "break":
		result = breakFlow
	case "next":
		result = nextFlow
	case "nextfile":
		result = nextFileFlow
	case "return":
		returned := c.optional(s.Value, value{})
		return func() flow { m.returned = returned(); return returnFlow }
	}
	if s.Value == nil {
		return func() flow { return result }
	}
	status := c.number(s.Value)
	return func() flow { m.env.Status = toInt(status()) & 0xff; return exitFlow }
}

func (c *compiler) delete(target syntax.Expression) action {
	if element, ok := target.(*syntax.Element); ok {
		source, subscript := c.array(element.Array), c.key(element.Subscripts)
		return func() flow { source().remove(subscript()); return normalFlow }
	}
	source := c.array(target)
	return func() flow { source().clear(); return normalFlow }
}
