package awk

import (
	"math"
	"math/bits"
	"strings"
	"time"

	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

// numberBuiltin compiles a call of a function that returns a number, and returns nil for any other.
func (c *compiler) numberBuiltin(name string, arguments []syntax.Expression) func() float64 {
	m := c.machine
	switch name {
	case "length":
		return c.lengthOf(subject(arguments, 0))
	case "index":
		return c.index(arguments)
	case "match":
		return c.match(arguments)
	case "sub", "gsub":
		return c.substitution(name, arguments)
	case "split", "patsplit":
		return c.splitCall(arguments, name == "patsplit")
	case "asort", "asorti":
		return c.sortCall(arguments, name == "asorti")
	case "isarray":
		operand := c.anything(arguments[0])
		return func() float64 { return truthNumber(operand().isArray()) }
	case "mkbool":
		holds := c.condition(arguments[0])
		return func() float64 { return truthNumber(holds()) }
	case "strtonum":
		operand := c.expression(arguments[0])
		return func() float64 { return anyBaseNumber(operand()) }
	case "and", "or", "xor", "lshift", "rshift", "compl":
		return c.bitwise(name, arguments)
	case "systime":
		return func() float64 { return float64(time.Now().Unix()) }
	case "mktime":
		return c.mktime(arguments)
	case "rand":
		return m.random.next
	case "srand":
		seed := c.optional(optionalAt(arguments, 0), numberValue(float64(time.Now().Unix())))
		return func() float64 { return float64(m.random.reseed(toInt(seed().toNumber()))) }
	case "system":
		script := c.text(arguments[0])
		return func() float64 { return float64(m.system(script())) }
	case "close":
		stream := c.text(arguments[0])
		return func() float64 { return float64(m.closeNamed(stream())) }
	case "fflush":
		stream := c.optional(optionalAt(arguments, 0), value{})
		return func() float64 { return float64(m.flushNamed(m.toString(stream()))) }
	}
	return c.mathematical(name, arguments)
}

func (c *compiler) mathematical(name string, arguments []syntax.Expression) func() float64 {
	var apply func(float64) float64
	switch name {
	case "int":
		apply = math.Trunc
	case "sin":
		apply = math.Sin
	case "cos":
		apply = math.Cos
	case "exp":
		apply = math.Exp
	case "log":
		apply = c.warnIfNegative(name, math.Log)
	case "sqrt":
		apply = c.warnIfNegative(name, math.Sqrt)
	case "atan2":
		y, x := c.number(arguments[0]), c.number(arguments[1])
		return func() float64 { return math.Atan2(y(), x()) }
	default:
		return nil
	}
	operand := c.number(arguments[0])
	return func() float64 { return processorNaN(apply(operand())) }
}

func (m *machine) warnIfNegative(name string, apply func(float64) float64) func(float64) float64 {
	return func(number float64) float64 {
		if number < 0 {
			m.warnf("%s: received negative argument %.6g", name, number)
		}
		return apply(number)
	}
}

func anyBaseNumber(v value) float64 {
	if _, numeric := v.numeric(); !numeric && strings.HasPrefix(v.text, "0") {
		number, _ := syntax.ScanConstant(v.text)
		return number
	}
	return v.toNumber()
}

func (c *compiler) bitwise(name string, arguments []syntax.Expression) func() float64 {
	const mantissaBits = 53
	m, operands := c.machine, c.expressions(arguments)
	operand := func(index int) uint64 {
		number := operands[index]().toNumber()
		if number < 0 {
			m.fatalf("%s: argument %d negative value %g is not allowed", name, index+1, number)
		}
		return uint64(number)
	}
	return func() float64 {
		result := operand(0)
		if name == "compl" {
			result = ^result
		}
		for i := 1; i < len(operands); i++ {
			result = combineBits(name, result, operand(i))
		}
		// gawk drops the high bits that a float could not hold together with the low ones.
		return float64(result & ((1<<mantissaBits - 1) << bits.TrailingZeros64(result|1<<(64-mantissaBits))))
	}
}

func combineBits(name string, a, b uint64) uint64 {
	switch name {
	case "and":
		return a & b
	case "or":
		return a | b
	case "xor":
		return a ^ b
	case "lshift":
		return a << (b % 64)
	}
	return a >> (b % 64)
}

func (c *compiler) sortCall(arguments []syntax.Expression, keys bool) func() float64 {
	m, source, target := c.machine, c.array(arguments[0]), c.array(arguments[min(1, len(arguments)-1)])
	how, usual := c.optional(optionalAt(arguments, 2), value{}), "@val_type_asc"
	if keys {
		usual = "@ind_str_asc"
	}
	return func() float64 {
		order := m.toString(how())
		if order == "" {
			order = usual
		}
		return float64(m.sortInto(target(), source(), order, keys))
	}
}
