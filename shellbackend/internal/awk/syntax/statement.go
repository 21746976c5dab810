package syntax

func (p *parser) block() Block {
	p.expect("{")
	block := p.statements("}")
	p.advance()
	return block
}

// statements reads up to one of the given symbols.
func (p *parser) statements(ends ...string) Block {
	var block Block
	for p.skipTerminators(); !p.at(ends...); p.skipTerminators() {
		block = append(block, Line{p.position(), p.statement()})
	}
	return block
}

// body reads the statement that an if or a loop governs.
func (p *parser) body() Block {
	p.skipNewlines()
	switch {
	case p.at("{"):
		return p.block()
	case p.accept(";"):
		return nil
	}
	return Block{{p.position(), p.statement()}}
}

func (p *parser) loopBody() Block {
	p.loops++
	body := p.body()
	p.loops--
	return body
}

func (p *parser) statement() Statement {
	p.descend()
	defer func() { p.depth-- }()
	switch {
	case p.at("{"):
		return &Nested{Body: p.block()}
	case p.accept("if"):
		return p.ifStatement()
	case p.accept("while"):
		return &Loop{Condition: p.condition(), Body: p.loopBody()}
	case p.accept("do"):
		body := p.loopBody()
		p.skipTerminators()
		p.expect("while")
		loop := &Loop{Body: body, Condition: p.condition(), BodyFirst: true}
		p.accept(";")
		return loop
	case p.accept("for"):
		return p.forStatement()
	case p.accept("switch"):
		return p.switchStatement()
	}
	statement := p.simpleStatement()
	if !p.at("}") && !p.accept("\n") {
		p.expect(";")
	}
	return statement
}

func (p *parser) condition() Expression {
	p.expect("(")
	condition := p.expression()
	p.expect(")")
	return condition
}

func (p *parser) ifStatement() Statement {
	statement := &If{Condition: p.condition(), Then: p.body()}
	end := p.lexer
	p.skipNewlines()
	if p.accept("else") {
		statement.Else = p.body()
	} else {
		p.lexer = end
	}
	return statement
}

func (p *parser) forStatement() Statement {
	p.expect("(")
	loop := &Loop{Start: p.loopClause(";")}
	if len(loop.Start) == 1 && p.accept(")") {
		return p.forIn(loop.Start[0].Statement)
	}
	p.expect(";")
	p.skipNewlines()
	if !p.at(";") {
		loop.Condition = p.expression()
	}
	p.expect(";")
	p.skipNewlines()
	loop.Step = p.loopClause(")")
	p.expect(")")
	loop.Body = p.loopBody()
	return loop
}

func (p *parser) loopClause(end string) Block {
	if p.at(end) {
		return nil
	}
	return Block{{p.position(), p.simpleStatement()}}
}

// forIn finishes a loop whose head has been read as the expression "key in array".
func (p *parser) forIn(head Statement) Statement {
	if evaluate, ok := head.(*Evaluate); ok {
		if in, ok := evaluate.Expression.(*In); ok && len(in.Element.Subscripts) == 1 {
			if key, ok := in.Element.Subscripts[0].(*Variable); ok {
				return &ForIn{Key: key, Array: in.Element.Array, Body: p.loopBody()}
			}
		}
	}
	p.unexpected()
	return nil
}

func (p *parser) switchStatement() Statement {
	statement := &Switch{Subject: p.condition()}
	p.skipNewlines()
	p.expect("{")
	p.switches++
	for p.skipNewlines(); !p.accept("}"); {
		var arm Case
		if !p.accept("default") {
			p.expect("case")
			arm.Label = p.unary()
		}
		p.expect(":")
		arm.Body = p.statements("case", "default", "}")
		statement.Cases = append(statement.Cases, arm)
	}
	p.switches--
	return statement
}

func (p *parser) simpleStatement() Statement {
	switch {
	case p.at("print", "printf"):
		return p.print()
	case p.at("break", "continue", "next", "nextfile", "exit", "return"):
		return p.jump()
	case p.accept("delete"):
		if !p.accept("(") {
			return &Delete{Target: p.variable()}
		}
		statement := &Delete{Target: p.variable()}
		p.expect(")")
		return statement
	}
	return &Evaluate{Expression: p.expression()}
}

func (p *parser) jump() Statement {
	jump := &Jump{Keyword: p.token.text}
	inRule := p.section == "" || p.section == "function"
	switch keyword := jump.Keyword; {
	case keyword == "break" && p.loops+p.switches == 0:
		p.refuse("error: `break' is not allowed outside a loop or switch")
	case keyword == "continue" && p.loops == 0:
		p.refuse("error: `continue' is not allowed outside a loop")
	case keyword == "return" && p.section != "function":
		p.fail("`return' used outside function context")
	case keyword == "next" && !inRule, keyword == "nextfile" && !inRule && p.section != "BEGINFILE":
		p.refuse("error: `%s' used in %s action", keyword, p.section)
	}
	p.advance()
	if (jump.Keyword == "exit" || jump.Keyword == "return") && !p.at(";", "\n", "}") {
		jump.Value = p.expression()
	}
	return jump
}

func (p *parser) print() Statement {
	statement := &Print{Formatted: p.consume(symbol) == "printf"}
	p.printing = true
	if !p.at(";", "\n", "}", ")", ">", ">>", "|", "|&") {
		statement.Arguments = p.list()
		if group, ok := statement.Arguments[0].(*Group); ok && len(statement.Arguments) == 1 {
			statement.Arguments = group.Items
		}
	}
	if p.at(">", ">>", "|") {
		statement.Redirect = p.consume(symbol)
		statement.Target = p.concatenation()
	}
	p.refuseCoprocess()
	p.printing = false
	return statement
}

func (p *parser) refuseCoprocess() {
	if p.at("|&") {
		p.fail("coprocesses (|&) are not supported")
	}
}
