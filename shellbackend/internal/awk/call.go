package awk

import "github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"

// maxDepth bounds the summed weights of the calls in progress, and so the Go stack.
const maxDepth = 1_000_000

type function struct {
	name       string
	parameters int
	body       action
	// weight is a measure of the stack that one call can use.
	weight int
}

func (c *compiler) functionCall(e *syntax.Call) func() value {
	m := c.machine
	arguments := make([]func() cell, len(e.Arguments))
	for i, argument := range e.Arguments {
		arguments[i] = c.argument(argument)
	}
	if called := m.functions[e.Name]; called != nil && !e.Indirect {
		return func() value { return m.invoke(called, arguments) }
	}
	if !e.Indirect {
		return func() value { m.fatalf("function `%s' not defined", e.Name); return value{} }
	}
	name := c.text(&syntax.Variable{Name: e.Name})
	return func() value {
		called := m.functions[name()]
		if called == nil {
			m.fatalf("`%s' is not a function, so it cannot be called indirectly", name())
		}
		return m.invoke(called, arguments)
	}
}

// argument compiles what is passed for e: a copy of a scalar, or an array itself.
func (c *compiler) argument(e syntax.Expression) func() cell {
	locate := c.cell(e)
	if locate == nil {
		evaluate := c.expression(e)
		return func() cell { return cell{value: evaluate()} }
	}
	return func() cell {
		passed := locate()
		if passed.kind == unset && passed.array == nil {
			passed.array = &array{tentative: true}
		}
		return *passed
	}
}

func (m *machine) invoke(called *function, arguments []func() cell) value {
	const frameBlock = 256
	if len(arguments) > called.parameters {
		m.warnf("function `%s' called with more arguments than declared", called.name)
	}
	size := max(called.parameters, len(arguments))
	if len(m.stack) < size {
		m.stack = make([]cell, size+frameBlock)
	}
	stack, frame := m.stack, m.stack[:size]
	m.stack = stack[size:]
	for i, argument := range arguments {
		frame[i] = argument()
	}
	clear(frame[len(arguments):])
	result := m.call(called, frame)
	m.stack = stack
	return result
}

func (m *machine) call(called *function, frame []cell) value {
	if m.depth += called.weight; m.depth > maxDepth {
		m.fatalf("function `%s' recurses past the limit of the stack", called.name)
	}
	m.tick()
	callerFrame, callerPosition := m.frame, m.position
	m.frame = frame
	result := called.body()
	m.frame, m.position = callerFrame, callerPosition
	m.depth -= called.weight
	if result > returnFlow {
		panic(result)
	}
	if result == returnFlow {
		return m.returned
	}
	return value{}
}
