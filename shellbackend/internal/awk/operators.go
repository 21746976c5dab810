package awk

import (
	"math"

	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

func (c *compiler) arithmetic(e syntax.Expression) func() float64 {
	defer c.enter()()
	if holds := c.logical(e); holds != nil {
		return func() float64 { return truthNumber(holds()) }
	}
	switch e := ungroup(e).(type) {
	case *syntax.Number:
		return constant(e.Value)
	case *syntax.Variable:
		m := c.machine
		if e.Name == "NF" && c.local(e.Name) < 0 {
			return func() float64 { return float64(m.fieldCount()) }
		}
	case *syntax.Unary:
		operand := c.number(e.Operand)
		if e.Operator == "+" {
			return operand
		}
		return func() float64 { return -operand() }
	case *syntax.Binary:
		return c.binary(e)
	case *syntax.Increment:
		return c.increment(e)
	case *syntax.Assignment:
		if e.Operator != "" {
			return c.update(e)
		}
	case *syntax.Getline:
		return c.getline(e)
	case *syntax.Call:
		if e.Builtin {
			return c.numberBuiltin(e.Name, e.Arguments)
		}
	}
	return nil
}

func (c *compiler) binary(e *syntax.Binary) func() float64 {
	left, right := c.number(e.Left), c.number(e.Right)
	switch e.Operator {
	case "+":
		return func() float64 { return left() + right() }
	case "-":
		return func() float64 { return left() - right() }
	case "*":
		return func() float64 { return left() * right() }
	}
	if divisor, ok := e.Right.(*syntax.Number); ok && divisor.Value == 0 && e.Operator != "^" {
		if _, ok := e.Left.(*syntax.Number); ok {
			c.refuse("%s", divisionByZero(e.Operator))
		}
	}
	operate := c.operator(e.Operator, "")
	return func() float64 { return operate(left(), right()) }
}

func divisionByZero(operator string) string {
	if operator == "/" {
		return "division by zero attempted"
	}
	return "division by zero attempted in `" + operator + "'"
}

// operator returns an arithmetic operator. The suffix is "=" if it is part of an assignment.
func (m *machine) operator(symbol, suffix string) func(a, b float64) float64 {
	check := func(divisor float64) float64 {
		if divisor == 0 {
			m.fatalf("%s", divisionByZero(symbol+suffix))
		}
		return divisor
	}
	switch symbol {
	case "+":
		return func(a, b float64) float64 { return a + b }
	case "-":
		return func(a, b float64) float64 { return a - b }
	case "*":
		return func(a, b float64) float64 { return a * b }
	case "/":
		return func(a, b float64) float64 { return a / check(b) }
	case "%":
		return func(a, b float64) float64 { return remainder(a, check(b)) }
	}
	return func(a, b float64) float64 { return processorNaN(math.Pow(a, b)) }
}

func remainder(a, b float64) float64 {
	// math.Mod is many times slower.
	if x, y := int64(a), int64(b); a >= 0 && a < 1<<53 && float64(x) == a && float64(y) == b {
		return float64(x % y)
	}
	return processorNaN(math.Mod(a, b))
}

// processorNaN gives a NaN the sign that the C library's has, since awk prints it.
func processorNaN(number float64) float64 {
	if math.IsNaN(number) {
		return math.Copysign(number, -1)
	}
	return number
}

func (c *compiler) logical(e syntax.Expression) func() bool {
	defer c.enter()()
	switch e := ungroup(e).(type) {
	case *syntax.Regex:
		m := c.machine
		if !e.Typed {
			regexp := c.regexp(e)
			return func() bool { return regexp().MatchString(m.recordText()) }
		}
	case *syntax.In:
		source, subscript := c.array(e.Element.Array), c.key(e.Element.Subscripts)
		return func() bool { k := subscript(); return source().find(k) != nil }
	case *syntax.Unary:
		if e.Operator == "!" {
			holds := c.condition(e.Operand)
			return func() bool { return !holds() }
		}
	case *syntax.Binary:
		return c.relation(e)
	}
	return nil
}

func (c *compiler) relation(e *syntax.Binary) func() bool {
	switch e.Operator {
	case "&&":
		left, right := c.condition(e.Left), c.condition(e.Right)
		return func() bool { return left() && right() }
	case "||":
		left, right := c.condition(e.Left), c.condition(e.Right)
		return func() bool { return left() || right() }
	case "~", "!~":
		subject, regexp, wanted := c.text(e.Left), c.regexp(e.Right), e.Operator == "~"
		return func() bool { text := subject(); return regexp().MatchString(text) == wanted }
	case "<", "<=", "==", "!=", ">=", ">":
		return c.comparison(e)
	}
	return nil
}

func (c *compiler) comparison(e *syntax.Binary) func() bool {
	m, left, right := c.machine, c.expression(e.Left), c.expression(e.Right)
	unordered := e.Operator == "!="
	below, above := unordered || e.Operator[0] == '<', unordered || e.Operator[0] == '>'
	equal := !unordered && len(e.Operator) == 2
	return func() bool {
		a, b := left(), right()
		x, y := a.number, b.number
		if a.kind > numberKind || b.kind > numberKind {
			x, y = m.operands(a, b)
		}
		switch {
		case x < y:
			return below
		case x > y:
			return above
		case x == y:
			return equal
		}
		return unordered
	}
}
