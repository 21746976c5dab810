package bc

// flow says where a statement sends control. It is also the statement that does only that.
type flow int

const (
	onward flow = iota
	leaveLoop
	nextTurn
	leaveFunction
	halt
)

type statement interface{ run(m *Machine) flow }

func (f flow) run(*Machine) flow {
	if f == halt {
		panic(halt)
	}
	return f
}

type block []statement

func (b block) run(m *Machine) flow {
	for _, next := range b {
		if to := next.run(m); to != onward {
			return to
		}
	}
	return onward
}

type discard struct{ value expression }

func (d discard) run(m *Machine) flow {
	if d.value != nil {
		d.value.evaluate(m)
	}
	return onward
}

type printText string

func (t printText) run(m *Machine) flow {
	m.write(string(t))
	return onward
}

type printValue struct {
	value  expression
	ending string
}

func (p printValue) run(m *Machine) flow {
	value := p.value.evaluate(m)
	if called, ok := p.value.(*call); !ok || !m.functions[called.name].void {
		base := m.outputBase
		text := compute(m, value.RoughLength(), func() (string, error) {
			return value.Format(base, m.env.CheckInterrupt), nil
		})
		m.write(text + p.ending)
		m.slot("last").value = value
	}
	return onward
}

type conditional struct {
	condition       expression
	then, otherwise statement
}

func (c *conditional) run(m *Machine) flow {
	if c.condition.evaluate(m).Sign() != 0 {
		return c.then.run(m)
	}
	return c.otherwise.run(m)
}

// loop is for and while. Any of its expressions may be nil.
type loop struct {
	start, condition, step expression
	body                   statement
}

func (l *loop) run(m *Machine) flow {
	discard{l.start}.run(m)
	for l.condition == nil || l.condition.evaluate(m).Sign() != 0 {
		m.env.CheckInterrupt()
		switch l.body.run(m) {
		case leaveLoop:
			return onward
		case leaveFunction:
			return leaveFunction
		default:
			discard{l.step}.run(m)
		}
	}
	return onward
}

type returning struct{ value expression }

func (r returning) run(m *Machine) flow {
	m.result = r.value.evaluate(m)
	return leaveFunction
}
