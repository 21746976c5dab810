package arith

// Environment holds the variables of an expression. Its methods may panic to end the evaluation.
type Environment interface {
	// Locate evaluates a reference's subscript, so that reading and then writing does so once.
	Locate(reference Reference) Reference
	// Load and Store take a reference that has no subscript or that Locate returned.
	Load(reference Reference) int64
	Store(reference Reference, value int64)
	// Fail does not return.
	Fail(err *Error)
}

// Evaluate returns the expression's value.
func (e *Expression) Evaluate(environment Environment) int64 {
	if e.err != nil {
		environment.Fail(e.err)
	}
	return (&evaluation{environment, e.source}).value(e.root)
}

type evaluation struct {
	Environment
	source string
}

func (e *evaluation) locate(n *node) Reference {
	if n.reference.Indexed {
		return e.Locate(n.reference)
	}
	return n.reference
}

func truth(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func (e *evaluation) value(n *node) int64 {
	switch n.operator {
	case number:
		return n.value
	case variable:
		return e.Load(e.locate(n))
	case negate:
		return -e.value(n.left)
	case not:
		return truth(e.value(n.left) == 0)
	case complement:
		return ^e.value(n.left)
	case assign:
		return e.assign(n)
	case postfix:
		target := e.locate(n.left)
		old := e.Load(target)
		e.Store(target, old+n.value)
		return old
	case conditional:
		if e.value(n.left) != 0 {
			return e.value(n.right)
		}
		return e.value(n.other)
	case or:
		return truth(e.value(n.left) != 0 || e.value(n.right) != 0)
	case and:
		return truth(e.value(n.left) != 0 && e.value(n.right) != 0)
	}
	return e.combine(n, n.operator, e.value(n.left), e.value(n.right))
}

func (e *evaluation) assign(n *node) int64 {
	if n.combine == assign {
		value := e.value(n.right)
		e.Store(e.locate(n.left), value)
		return value
	}
	target := e.locate(n.left)
	value := e.combine(n, n.combine, e.Load(target), e.value(n.right))
	e.Store(target, value)
	return value
}

func (e *evaluation) combine(n *node, how operator, x, y int64) int64 {
	switch how {
	case bitOr:
		return x | y
	case bitXor:
		return x ^ y
	case bitAnd:
		return x & y
	case equal:
		return truth(x == y)
	case unequal:
		return truth(x != y)
	case lessOrEqual:
		return truth(x <= y)
	case greaterOrEqual:
		return truth(x >= y)
	case less:
		return truth(x < y)
	case greater:
		return truth(x > y)
	case shiftLeft:
		return x << (y & 63)
	case shiftRight:
		return x >> (y & 63)
	case add:
		return x + y
	case subtract:
		return x - y
	case multiply:
		return x * y
	case divide, remainder:
		if y == 0 {
			e.Fail(&Error{Source: e.source, Problem: "division by 0", Token: n.rest})
		} else if how == divide {
			return x / y
		}
		return x % y
	case power:
		if y < 0 {
			e.Fail(&Error{Source: e.source, Problem: "exponent less than 0", Token: n.rest})
		}
		return raise(x, y)
	}
	return y // of a comma
}

func raise(base, exponent int64) int64 {
	result := int64(1)
	for ; exponent > 0; exponent, base = exponent>>1, base*base {
		if exponent&1 == 1 {
			result *= base
		}
	}
	return result
}
