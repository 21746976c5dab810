package bc

// How tightly the operators bind. Unlike C, a = b < c assigns first, and -a ^ b negates first.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsNot
	bindsRelation
	bindsSum
	bindsProduct
	bindsPower
	bindsSign
)

func binding(operator string) int {
	switch operator {
	case "||":
		return bindsOr
	case "&&":
		return bindsAnd
	case "<", "<=", "==", "!=", ">=", ">":
		return bindsRelation
	case "+", "-":
		return bindsSum
	case "*", "/", "%":
		return bindsProduct
	case "^":
		return bindsPower
	}
	return 0
}

// expression reads the operators that bind more tightly than above.
func (p *parser) expression(above int) expression {
	p.descend()
	defer func() { p.depth-- }()
	first := p.operand()
	var steps []step
	for p.peek().kind == symbol && binding(p.ahead.text) > above {
		operator := p.advance().text
		right := p.expression(min(binding(operator), bindsPower-1))
		steps = append(steps, step{operator, right, p.emit(1)})
	}
	if steps == nil {
		return first
	}
	return &chain{first, steps}
}

func (p *parser) emit(size int) (address int) {
	p.address += size
	return p.address
}

func (p *parser) parenthesized() expression {
	p.expect("(")
	value := p.expression(0)
	p.expect(")")
	return value
}

func (p *parser) operand() expression {
	switch next := p.peek(); {
	case next.kind == numberToken:
		p.emit(1)
		if next.text != "0" && next.text != "1" {
			p.emit(len(next.text) + 1)
		}
		return &constant{text: p.advance().text}
	case next.kind == nameToken:
		return p.named()
	case p.at("("):
		return p.parenthesized()
	case p.accept("-"):
		return &unary{"-", p.expression(bindsSign), p.emit(1)}
	case p.accept("!"):
		return &unary{"!", p.expression(bindsNot), p.emit(1)}
	case p.accept("sqrt"), p.accept("length"):
		return &unary{next.text, p.parenthesized(), p.emit(2)}
	case p.accept("read"):
		p.expect("(")
		p.expect(")")
		return reading{}
	}
	p.require(p.at("++") || p.at("--"))
	return &increment{operator: p.advance().text[:1], target: p.place(p.name())}
}

func (p *parser) named() expression {
	name := p.name()
	if name == "scale" && p.at("(") {
		return &unary{name, p.parenthesized(), p.emit(2)}
	}
	if p.accept("(") {
		return p.call(name)
	}
	target := p.place(name)
	if p.peek().kind == symbol && !target.wholeArray {
		switch operator := p.ahead.text; operator {
		case "++", "--":
			return &increment{operator: p.advance().text[:1], target: target, after: true}
		case "=", "+=", "-=", "*=", "/=", "%=", "^=":
			p.advance()
			p.emit(3 * (len(operator) - 1))
			return &assignment{target, step{operator[:len(operator)-1], p.expression(bindsRelation), p.emit(2)}}
		}
	}
	p.emit(2)
	return target
}

func (p *parser) place(name string) *place {
	target := &place{slot: p.machine.slot(name)}
	if p.accept("[") {
		target.index = p.optional("]")
		target.wholeArray = target.index == nil
	}
	target.address = p.address + 2
	return target
}

func (p *parser) call(name string) expression {
	c := &call{name: name, nesting: p.depth}
	for more := !p.at(")"); more; more = p.accept(",") {
		c.arguments = append(c.arguments, p.expression(0))
	}
	p.expect(")")
	c.address = p.emit(2)
	p.emit(len(c.arguments) + 1)
	return c
}
