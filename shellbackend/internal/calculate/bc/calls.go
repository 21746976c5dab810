package bc

import (
	"maps"

	"github.com/computerfs/computerfs/shellbackend/internal/calculate/decimal"
)

// deepestCalls bounds the Go stack. A call counts for as much as it is nested in its statement.
const deepestCalls = 200_000

type function struct {
	name string
	void bool
	// The first of the locals are the parameters.
	locals     []local
	parameters int
	body       statement
}

type local struct {
	slot            *slot
	isArray, shared bool
}

type call struct {
	name             string
	arguments        []expression
	nesting, address int
}

func (c *call) evaluate(m *Machine) decimal.Number {
	m.env.CheckInterrupt()
	f := m.functions[c.name]
	m.address = c.address
	switch {
	case f == nil:
		m.fail("Function %s not defined.", c.name)
	case len(c.arguments) != f.parameters:
		m.fail("Parameter number mismatch")
	case m.depth > deepestCalls:
		m.fail("calls are nested past the limit")
	}
	saved := c.bind(m, f)
	caller, base := m.function, m.callBase
	f.exchange(saved)
	m.function, m.callBase, m.depth = f, m.inputBase, m.depth+c.nesting
	defer func() {
		f.exchange(saved)
		m.function, m.callBase, m.depth = caller, base, m.depth-c.nesting
	}()
	if f.body.run(m) != leaveFunction {
		return decimal.Number{}
	}
	return m.result
}

// bind returns the first values of the function's locals.
func (c *call) bind(m *Machine, f *function) []slot {
	values := make([]slot, len(f.locals))
	for i, l := range f.locals {
		if i >= f.parameters {
			if l.isArray {
				values[i].array = map[int]decimal.Number{}
			}
			continue
		}
		switch array, _ := c.arguments[i].(*place); {
		case l.isArray != (array != nil && array.wholeArray):
			m.fail("Parameter type mismatch, parameter %s.", l.slot.name)
		case !l.isArray:
			values[i].value = c.arguments[i].evaluate(m)
		case l.shared:
			values[i].array = array.slot.array
		default:
			values[i].array = maps.Clone(array.slot.array)
		}
	}
	return values
}

// exchange swaps the locals with values. Scope is dynamic: a callee sees its caller's locals.
func (f *function) exchange(values []slot) {
	for i, l := range f.locals {
		if l.isArray {
			l.slot.array, values[i].array = values[i].array, l.slot.array
		} else {
			l.slot.value, values[i].value = values[i].value, l.slot.value
		}
	}
}

// native is the body of a library function.
type native func(f decimal.Functions, x decimal.Number) (decimal.Number, error)

func (n native) evaluate(m *Machine) decimal.Number {
	functions, x := decimal.Functions{Scale: m.scale, Pause: m.env.CheckInterrupt}, m.slot("x").value
	// e(x) and j(n, x) work with about x digits.
	digits := m.scale + x.RoughLength() + x.Abs().Int()
	return compute(m, digits, func() (decimal.Number, error) { return n(functions, x) })
}

// LoadLibrary does what bc -l does.
func (m *Machine) LoadLibrary() {
	define := func(name string, body native, parameters ...local) {
		m.functions[name] = &function{name: name, locals: parameters, parameters: len(parameters), body: returning{body}}
	}
	n, x := local{slot: m.slot("n")}, local{slot: m.slot("x")}
	define("s", decimal.Functions.Sine, x)
	define("c", decimal.Functions.Cosine, x)
	define("a", decimal.Functions.Arctangent, x)
	define("l", decimal.Functions.Logarithm, x)
	define("e", decimal.Functions.Exponential, x)
	define("j", func(f decimal.Functions, x decimal.Number) (decimal.Number, error) {
		return f.Bessel(n.slot.value.Int(), x)
	}, n, x)
	m.scale = 20
}
