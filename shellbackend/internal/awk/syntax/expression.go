package syntax

import (
	"strconv"
	"strings"
)

// The functions here run from the loosest operator to the tightest.

func (p *parser) list() []Expression {
	items := []Expression{p.expression()}
	for p.accept(",") {
		p.skipNewlines()
		items = append(items, p.expression())
	}
	return items
}

// enclosed reads a list and the bracket that closes it.
func (p *parser) enclosed(closer string) []Expression {
	printing := p.printing
	p.printing = false
	items := p.list()
	p.printing = printing
	p.expect(closer)
	return items
}

func (p *parser) expression() Expression {
	p.descend()
	defer func() { p.depth-- }()
	condition := p.chain(p.conjunction, "||")
	if !p.accept("?") {
		return condition
	}
	p.skipNewlines()
	then := p.expression()
	p.skipNewlines()
	p.expect(":")
	p.skipNewlines()
	return &Conditional{Condition: condition, Then: then, Else: p.expression()}
}

// chain reads operands joined by operators that group to the left.
func (p *parser) chain(operand func() Expression, operators ...string) Expression {
	left, depth := operand(), p.depth
	for p.at(operators...) {
		p.descend()
		operator := p.consume(symbol)
		if operator == "&&" || operator == "||" {
			p.skipNewlines()
		}
		left = &Binary{Operator: operator, Left: left, Right: operand()}
	}
	p.depth = depth
	return left
}

func (p *parser) conjunction() Expression { return p.chain(p.membership, "&&") }

func (p *parser) membership() Expression {
	left, depth := p.chain(p.comparison, "~", "!~"), p.depth
	for p.accept("in") {
		p.descend()
		left = &In{Element: &Element{Array: p.variable(), Subscripts: []Expression{left}}}
		if p.at("==", "!=") {
			left = &Binary{Operator: p.consume(symbol), Left: left, Right: p.pipeline()}
		}
	}
	p.depth = depth
	return left
}

func (p *parser) comparison() Expression {
	left := p.pipeline()
	if p.at("<", "<=", "==", "!=", ">=") || p.at(">") && !p.printing {
		return &Binary{Operator: p.consume(symbol), Left: left, Right: p.pipeline()}
	}
	return left
}

func (p *parser) pipeline() Expression {
	left := p.concatenation()
	if !p.printing && p.accept("|") {
		p.expect("getline")
		return &Getline{Redirect: "|", Source: left, Target: p.getlineTarget()}
	}
	p.refuseCoprocess()
	return left
}

func (p *parser) concatenation() Expression {
	parts := []Expression{p.sum()}
	for p.token.kind > symbol || p.at("$", "(", "!", "++", "--", "@", "getline") {
		parts = append(parts, p.sum())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &Concatenation{Parts: parts}
}

func (p *parser) sum() Expression     { return p.chain(p.product, "+", "-") }
func (p *parser) product() Expression { return p.chain(p.unary, "*", "/", "%") }

func (p *parser) unary() Expression {
	p.descend()
	defer func() { p.depth-- }()
	if p.at("!", "-", "+") {
		return &Unary{Operator: p.consume(symbol), Operand: p.unary()}
	}
	base := p.postfix()
	if p.accept("^") {
		return &Binary{Operator: "^", Left: base, Right: p.unary()}
	}
	return base
}

// postfix also reads an assignment, which may stand wherever its target could: a && b = 1.
func (p *parser) postfix() Expression {
	operand := p.primary()
	switch {
	case !Assignable(operand):
	case p.at("++", "--"):
		return &Increment{Target: operand, By: p.step(), Postfix: true}
	case p.at("=", "+=", "-=", "*=", "/=", "%=", "^="):
		operator := strings.TrimSuffix(p.consume(symbol), "=")
		return &Assignment{Operator: operator, Target: operand, Value: p.expression()}
	}
	return operand
}

func (p *parser) step() float64 {
	if p.consume(symbol) == "++" {
		return 1
	}
	return -1
}

func (p *parser) primary() Expression {
	p.descend()
	defer func() { p.depth-- }()
	switch token := p.token; {
	case token.kind == numberToken:
		p.advance()
		return &Number{Value: token.number}
	case token.kind == stringToken:
		return &String{Value: p.consume(stringToken)}
	case token.kind == nameToken:
		return p.variable()
	case token.kind == callToken:
		return &Call{Name: p.consume(callToken), Arguments: p.arguments()}
	case token.kind == builtinToken:
		return p.builtin()
	case p.at("/", "/="):
		return &Regex{Pattern: p.scanRegex()}
	case p.accept("$"):
		return &Field{Index: p.fieldIndex()}
	case p.at("++", "--"):
		increment := &Increment{By: p.step(), Target: p.primary()}
		if !Assignable(increment.Target) {
			p.unexpected()
		}
		return increment
	case p.accept("("):
		return p.group()
	case p.accept("getline"):
		getline := &Getline{Target: p.getlineTarget()}
		if p.accept("<") {
			getline.Redirect, getline.Source = "<", p.sum()
		}
		return getline
	}
	p.expect("@")
	if p.at("/", "/=") {
		return &Regex{Pattern: p.scanRegex(), Typed: true}
	}
	return &Call{Name: p.consume(callToken), Arguments: p.arguments(), Indirect: true}
}

func (p *parser) fieldIndex() Expression {
	if p.at("-", "+", "!") {
		return &Unary{Operator: p.consume(symbol), Operand: p.primary()}
	}
	return p.primary()
}

func (p *parser) variable() Expression {
	var variable Expression = &Variable{Name: p.consume(nameToken)}
	depth := p.depth
	for p.accept("[") {
		p.descend()
		variable = &Element{Array: variable, Subscripts: p.enclosed("]")}
	}
	p.depth = depth
	return variable
}

func (p *parser) group() Expression {
	items := p.enclosed(")")
	if len(items) > 1 && p.accept("in") {
		return &In{Element: &Element{Array: p.variable(), Subscripts: items}}
	}
	if len(items) > 1 && !(p.printing && p.at(";", "\n", "}", ")", ">", ">>", "|")) {
		p.unexpected()
	}
	return &Group{Items: items}
}

func (p *parser) getlineTarget() Expression {
	if p.token.kind == nameToken || p.at("$") {
		return p.primary()
	}
	return nil
}

func (p *parser) arguments() []Expression {
	p.expect("(")
	if p.accept(")") {
		return nil
	}
	return p.enclosed(")")
}

func (p *parser) builtin() Expression {
	call := &Call{Name: p.consume(builtinToken), Builtin: true}
	if call.Name == "length" && !p.at("(") {
		return call
	}
	call.Arguments = p.arguments()
	if least, most, _ := Arity(call.Name); len(call.Arguments) < least || len(call.Arguments) > most {
		p.token.start = strings.LastIndexByte(p.source.Text[:p.token.start], ')')
		p.fail(strconv.Itoa(len(call.Arguments)) + " is invalid as number of arguments for " + call.Name)
	}
	return call
}
