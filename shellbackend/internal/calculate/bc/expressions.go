package bc

import (
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/calculate/decimal"
)

type expression interface {
	evaluate(m *Machine) decimal.Number
}

// constant is read in the base of the moment, and remembers the last reading.
type constant struct {
	text  string
	base  int
	value decimal.Number
}

func (c *constant) evaluate(m *Machine) decimal.Number {
	if c.base != m.constantBase() {
		if len(c.text) > decimal.MaxDigits {
			m.check(decimal.ErrTooLarge)
		}
		c.base = m.constantBase()
		c.value = compute(m, len(c.text), func() (decimal.Number, error) { return decimal.Parse(c.text, c.base), nil })
	}
	return c.value
}

type step struct {
	operator string
	right    expression
	address  int
}

// chain applies its steps from the left. A sum of a million terms is thus a loop, not a deep tree.
type chain struct {
	first expression
	steps []step
}

func (c *chain) evaluate(m *Machine) decimal.Number {
	value := c.first.evaluate(m)
	for i := range c.steps {
		value = c.steps[i].apply(m, value)
	}
	return value
}

func truth(holds bool) decimal.Number {
	if holds {
		return decimal.Of(1)
	}
	return decimal.Number{}
}

func (s *step) apply(m *Machine, left decimal.Number) decimal.Number {
	switch s.operator {
	case "&&":
		return truth(left.Sign() != 0 && s.right.evaluate(m).Sign() != 0)
	case "||":
		return truth(left.Sign() != 0 || s.right.evaluate(m).Sign() != 0)
	}
	right := s.right.evaluate(m)
	m.address = s.address
	scale := m.scale
	digits := scale + left.RoughLength() + right.RoughLength()
	if s.operator == "^" {
		if right.Scale() != 0 {
			m.tell("warning", "non-zero scale in exponent")
		}
		digits += (left.RoughLength() + 1) * right.Abs().Int()
	}
	result := compute(m, digits, func() (decimal.Number, error) { return calculate(s.operator, left, right, scale) })
	m.check(result.Check())
	return result
}

func calculate(operator string, left, right decimal.Number, scale int) (decimal.Number, error) {
	switch operator {
	case "+":
		return left.Add(right), nil
	case "-":
		return left.Subtract(right), nil
	case "*":
		return left.Multiply(right, scale), nil
	case "/":
		return left.Divide(right, scale)
	case "%":
		return left.Modulo(right, scale)
	case "^":
		return left.Power(right.Int(), scale)
	}
	return truth(strings.IndexByte(operator, "<=>"[left.Compare(right)+1]) >= 0 != (operator == "!=")), nil
}

type unary struct {
	operator string
	operand  expression
	address  int
}

func (u *unary) evaluate(m *Machine) decimal.Number {
	value := u.operand.evaluate(m)
	switch u.operator {
	case "-":
		return value.Negate()
	case "!":
		return truth(value.Sign() == 0)
	case "length":
		return decimal.Of(compute(m, value.RoughLength(), func() (int, error) { return value.Length(), nil }))
	case "scale":
		return decimal.Of(value.Scale())
	}
	scale := m.scale
	m.address = u.address
	return compute(m, scale+value.RoughLength(), func() (decimal.Number, error) { return value.Root(scale) })
}

// assignment has a step with no operator for a plain =.
type assignment struct {
	target *place
	step
}

func (a *assignment) evaluate(m *Machine) (value decimal.Number) {
	index := a.target.locate(m)
	if a.operator == "" {
		value = a.right.evaluate(m)
	} else {
		value = a.apply(m, a.target.load(index))
	}
	m.address = a.address
	a.target.store(m, index, value)
	return value
}

type increment struct {
	operator string
	target   *place
	after    bool
}

func (i *increment) evaluate(m *Machine) decimal.Number {
	index := i.target.locate(m)
	old := i.target.load(index)
	changed, _ := calculate(i.operator, old, decimal.Of(1), m.scale) // a sum cannot fail
	i.target.store(m, index, changed)
	if i.after {
		return old
	}
	return changed
}

// reading is read(), which takes a number from the next line of the standard input.
type reading struct{}

func (reading) evaluate(m *Machine) decimal.Number {
	source := lexer{lines: m.Stdin, complain: func(int, string) {}}
	for negative := false; ; {
		switch next := source.next(); {
		case next.kind == endOfInput:
			m.fail("read() is at the end of the input")
		case next.kind != numberToken:
			negative = next.text == "-"
		case negative:
			return decimal.Parse(next.text, m.inputBase).Negate()
		default:
			return decimal.Parse(next.text, m.inputBase)
		}
	}
}
