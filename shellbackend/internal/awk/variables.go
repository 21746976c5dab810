package awk

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

// local returns a variable's place in the frame, or -1 if it is global.
func (c *compiler) local(name string) int { return slices.Index(c.locals, name) }

// plainGlobal returns the cell of e if it is a global that may be set directly, and else nil.
func (c *compiler) plainGlobal(e syntax.Expression) *cell {
	variable, ok := e.(*syntax.Variable)
	if !ok || c.local(variable.Name) >= 0 || c.setter(variable.Name) != nil {
		return nil
	}
	return c.global(variable.Name)
}

// cell compiles the way to a variable or element, whatever it holds. It returns nil for other
// expressions, and for NF.
func (c *compiler) cell(e syntax.Expression) func() *cell {
	defer c.enter()()
	switch e := e.(type) {
	case *syntax.Variable:
		if m, index := c.machine, c.local(e.Name); index >= 0 {
			return func() *cell { return &m.frame[index] }
		}
		if c.functions[e.Name] != nil {
			c.refuse("function `%s' called with space between name and `(',\nor used as a variable or an array",
				e.Name)
		}
		if e.Name != "NF" {
			return constant(c.global(e.Name))
		}
	case *syntax.Element:
		source, subscript := c.array(e.Array), c.key(e.Subscripts)
		return func() *cell { k := subscript(); return source().at(k) }
	}
	return nil
}

// describe names a variable or element for a message.
func describe(e syntax.Expression) string {
	switch e := e.(type) {
	case *syntax.Variable:
		return e.Name
	case *syntax.Element:
		return describe(e.Array) + "[...]"
	}
	return "(expression)"
}

// scalar returns a cell that is about to be used as a scalar.
func (m *machine) scalar(c *cell, name string) *cell {
	if c.array != nil {
		m.dropTentative(c, name)
	}
	return c
}

func (m *machine) dropTentative(c *cell, name string) {
	if c.isArray() {
		m.fatalf("attempt to use array `%s' in a scalar context", name)
	}
	c.array = nil
}

func (c *compiler) load(e syntax.Expression) func() value {
	m, locate, name := c.machine, c.cell(e), describe(e)
	if variable, ok := e.(*syntax.Variable); ok {
		if index := c.local(variable.Name); index >= 0 {
			return func() value { return m.scalar(&m.frame[index], name).value }
		}
		global := locate()
		return func() value { return m.scalar(global, name).value }
	}
	return func() value { return m.scalar(locate(), name).value }
}

func (c *compiler) array(e syntax.Expression) func() *array {
	m, locate, name := c.machine, c.cell(e), describe(e)
	if locate == nil {
		locate = constant(&cell{value: stringValue("")})
	}
	return func() *array {
		found := locate()
		if found.array == nil {
			if found.kind != unset {
				m.fatalf("attempt to use scalar `%s' as an array", name)
			}
			found.array = &array{}
		}
		found.array.tentative = false
		return found.array
	}
}

// place is what an assignment changes: a cell, a special variable that is changed through set,
// or else a field. NF has set and no cell.
type place struct {
	cell  *cell
	set   func(value)
	field int
}

func (c *compiler) place(e syntax.Expression) func() place {
	m := c.machine
	if field, ok := e.(*syntax.Field); ok {
		index := c.number(field.Index)
		return func() place { return place{field: toInt(index())} }
	}
	if variable, ok := e.(*syntax.Variable); ok && c.local(variable.Name) < 0 {
		if set := m.setter(variable.Name); set != nil {
			return constant(place{cell: m.globals[variable.Name], set: set})
		}
	}
	locate, name := c.cell(e), describe(e)
	return func() place { return place{cell: m.scalar(locate(), name)} }
}

func (m *machine) fetch(p place) value {
	switch {
	case p.cell != nil:
		return p.cell.value
	case p.set != nil:
		return integerValue(m.fieldCount())
	}
	return m.field(p.field)
}

func (m *machine) store(p place, v value) {
	switch {
	case p.set != nil:
		p.set(v)
	case p.cell != nil:
		p.cell.value = v
	default:
		m.setField(p.field, v)
	}
}

func (c *compiler) assignment(e *syntax.Assignment) func() value {
	if extend := c.extension(e); extend != nil {
		return extend
	}
	m, evaluate, target := c.machine, c.expression(e.Value), c.place(e.Target)
	_, toElement := e.Target.(*syntax.Element)
	return func() value {
		v := evaluate()
		if toElement && v.kind == inputKind {
			v.text = strings.Clone(v.text) // let go of the block of input
		}
		m.store(target(), v)
		return v
	}
}

// extension compiles s = s t, so that a text built in a loop is not copied each time round.
// It returns nil for any other assignment.
func (c *compiler) extension(e *syntax.Assignment) func() value {
	joined, ok := e.Value.(*syntax.Concatenation)
	if !ok {
		return nil
	}
	m, target := c.machine, c.place(e.Target)
	first, rest := c.text(joined.Parts[0]), c.expressions(joined.Parts[1:])
	return func() value {
		head := first()
		start := m.concatenate(rest, "")
		m.checkSize(len(head) + len(m.scratch) - start)
		v := stringValue(m.appender.join(head, m.scratch[start:]))
		m.scratch = m.scratch[:start]
		m.store(target(), v)
		return v
	}
}

// update compiles an assignment such as +=.
func (c *compiler) update(e *syntax.Assignment) func() float64 {
	m, operand, target, operate := c.machine, c.number(e.Value), c.place(e.Target), c.operator(e.Operator, "=")
	apply := func(by float64) float64 {
		p := target()
		result := operate(m.fetch(p).toNumber(), by)
		m.store(p, numberValue(result))
		return result
	}
	variable := c.plainGlobal(e.Target)
	return func() float64 {
		by := operand()
		if variable == nil || variable.kind != numberKind {
			return apply(by)
		}
		variable.number = operate(variable.number, by)
		return variable.number
	}
}

func (c *compiler) increment(e *syntax.Increment) func() float64 {
	m, target, variable, by, gain := c.machine, c.place(e.Target), c.plainGlobal(e.Target), e.By, e.By
	if e.Postfix {
		gain = 0
	}
	return func() (old float64) {
		if variable != nil && variable.kind == numberKind {
			old, variable.number = variable.number, variable.number+by
			return old + gain
		}
		p := target()
		old = m.fetch(p).toNumber()
		m.store(p, numberValue(old+by))
		return old + gain
	}
}
