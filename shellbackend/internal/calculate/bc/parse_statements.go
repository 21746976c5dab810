package bc

import "strings"

const deepestNesting = 1000

// syntaxError is the panic that abandons a line.
type syntaxError string

type parser struct {
	machine *Machine
	lexer   lexer
	ahead   token
	peeked  bool
	// function is the one being defined, if any.
	function     *function
	depth, loops int
	// address counts the bytes that GNU bc would have compiled, which its messages show.
	address int
}

func (p *parser) peek() token {
	if !p.peeked {
		p.ahead, p.peeked = p.lexer.next(), true
	}
	return p.ahead
}

func (p *parser) advance() token {
	next := p.peek()
	p.peeked = false
	return next
}

func (p *parser) at(text string) bool { return p.peek().kind == symbol && p.ahead.text == text }

func (p *parser) accept(text string) bool {
	if !p.at(text) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) require(met bool) {
	if !met {
		panic(syntaxError("syntax error"))
	}
}

func (p *parser) expect(text string) { p.require(p.accept(text)) }

func (p *parser) name() string {
	p.require(p.peek().kind == nameToken)
	return p.advance().text
}

func (p *parser) descend() {
	if p.depth++; p.depth > deepestNesting {
		panic(syntaxError("nesting exceeds the limit of 1000 levels"))
	}
}

// line reads the statements up to a newline. A function is defined at once.
func (p *parser) line() (statements block) {
	p.function, p.depth, p.loops, p.address = nil, 0, 0, 0
	for !p.accept("\n") {
		switch {
		case p.accept(";"):
		case p.accept("define"):
			p.define()
			if p.peek().kind == endOfInput {
				return statements
			}
		default:
			statements = append(statements, p.statement())
			p.require(p.at(";") || p.at("\n"))
		}
	}
	return statements
}

func (p *parser) define() {
	f := &function{void: p.accept("void"), name: p.name()}
	delete(p.machine.functions, f.name)
	p.function, p.address = f, 1
	p.expect("(")
	if !p.at(")") {
		f.locals = p.locals()
	}
	f.parameters = len(f.locals)
	p.expect(")")
	p.accept("\n")
	p.expect("{")
	for p.accept("\n") {
		continue
	}
	if p.accept("auto") {
		f.locals = append(f.locals, p.locals()...)
	}
	f.body = p.block()
	p.machine.functions[f.name], p.function, p.address = f, nil, 0
}

func (p *parser) locals() (locals []local) {
	for more := true; more; more = p.accept(",") {
		next := local{shared: p.accept("*") || p.accept("&"), slot: p.machine.slot(p.name()), isArray: p.accept("[")}
		if next.isArray {
			p.expect("]")
		}
		locals = append(locals, next)
	}
	return locals
}

// block reads statements through the closing brace.
func (p *parser) block() (statements block) {
	for !p.accept("}") {
		if !p.accept(";") && !p.accept("\n") {
			statements = append(statements, p.statement())
			p.require(p.at(";") || p.at("\n") || p.at("}"))
		}
	}
	return statements
}

func (p *parser) statement() statement {
	p.descend()
	defer func() { p.depth-- }()
	switch {
	case p.peek().kind == stringToken:
		p.address += len(p.ahead.text) + 2
		return printText(p.advance().text)
	case p.accept("{"):
		return p.block()
	case p.accept("if"):
		return p.conditional()
	case p.accept("while"):
		return &loop{condition: p.parenthesized(), body: p.loopBody()}
	case p.accept("for"):
		return p.forLoop()
	case p.accept("print"):
		return p.printList()
	case p.accept("return"):
		return p.returning()
	case p.accept("break"):
		return p.jump(leaveLoop, "Break outside a for/while")
	case p.accept("continue"):
		return p.jump(nextTurn, "Continue outside a for")
	case p.accept("halt"):
		return halt
	case p.accept("quit"):
		panic(halt) // as soon as it is read, even in a branch that is not taken
	}
	return p.expressionStatement()
}

func (p *parser) expressionStatement() statement {
	bare := !p.at("(")
	value := p.expression(0)
	p.address++
	if _, assigns := value.(*assignment); assigns && bare {
		return discard{value}
	}
	return printValue{value: value, ending: "\n"}
}

func (p *parser) jump(to flow, misplaced syntaxError) statement {
	if p.loops == 0 {
		panic(misplaced)
	}
	return to
}

func (p *parser) conditional() statement {
	branch := &conditional{condition: p.parenthesized(), otherwise: block{}}
	p.accept("\n")
	branch.then = p.statement()
	if p.accept("else") {
		p.accept("\n")
		branch.otherwise = p.statement()
	}
	return branch
}

func (p *parser) forLoop() statement {
	p.expect("(")
	l := &loop{start: p.optional(";"), condition: p.optional(";"), step: p.optional(")")}
	l.body = p.loopBody()
	return l
}

// optional reads an expression, or nil, and then end.
func (p *parser) optional(end string) (value expression) {
	if !p.at(end) {
		value = p.expression(0)
	}
	p.expect(end)
	return value
}

func (p *parser) loopBody() statement {
	p.accept("\n")
	p.loops++
	defer func() { p.loops-- }()
	return p.statement()
}

func (p *parser) printList() (items block) {
	for more := true; more; more = p.accept(",") {
		if p.peek().kind == stringToken {
			items = append(items, printText(unescape(p.advance().text)))
		} else {
			items = append(items, printValue{value: p.expression(0)})
		}
	}
	return items
}

// unescape expands print's escapes, and drops any other.
func unescape(text string) string {
	var plain []byte
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' {
			plain = append(plain, text[i])
		} else if i++; i < len(text) {
			if known := strings.IndexByte(`abfnqrt\`, text[i]); known >= 0 {
				plain = append(plain, "\a\b\f\n\"\r\t\\"[known])
			}
		}
	}
	return string(plain)
}

func (p *parser) returning() statement {
	if p.function == nil {
		panic(syntaxError("Return outside of a function."))
	}
	if p.at(";") || p.at("\n") || p.at("}") || p.at("else") {
		return returning{&constant{text: "0"}}
	}
	return returning{p.expression(0)}
}
