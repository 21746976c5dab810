package syntax

import (
	"fmt"
	"slices"
)

// maxNesting keeps the parser, and all that walks its tree, inside the stack.
const maxNesting = 5000

type parser struct {
	lexer
	program *Program
	include func(name string) (Source, error)
	// section is the keyword that opened the action being read, or "" in a plain rule.
	section                string
	loops, switches, depth int
	// printing is set where > and | are redirections.
	printing bool
}

// Parse reads a program. It calls include for each @include. Its error is an *Error.
func Parse(sources []Source, include func(name string) (Source, error)) (program *Program, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure, ok := cause.(*Error)
			if !ok {
				panic(cause)
			}
			program, err = nil, failure
		}
	}()
	p := parser{program: &Program{Functions: map[string]*Function{}}, include: include}
	for _, source := range sources {
		p.parseSource(source)
	}
	return p.program, nil
}

func (p *parser) parseSource(source Source) {
	outer := p.lexer
	p.lexer = lexer{source: &source, line: 1}
	p.advance()
	for p.skipTerminators(); p.token.kind != endOfText; p.skipTerminators() {
		p.item()
	}
	p.program.Warnings = append(p.program.Warnings, p.warnings...)
	p.lexer = outer
}

func (p *parser) at(symbols ...string) bool {
	return p.token.kind == symbol && slices.Contains(symbols, p.token.text)
}

func (p *parser) accept(symbol string) bool {
	found := p.at(symbol)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.unexpected()
	}
}

// consume returns the text of the current token, which must be of one of the kinds.
func (p *parser) consume(kinds ...tokenKind) string {
	if !slices.Contains(kinds, p.token.kind) {
		p.unexpected()
	}
	text := p.token.text
	p.advance()
	return text
}

func (p *parser) unexpected() {
	if p.token.kind == endOfText || p.at("\n") {
		p.fail("unexpected newline or end of string")
	}
	p.fail("syntax error")
}

func (p *parser) refuse(format string, args ...any) {
	panic(&Error{Position: p.position(), Message: fmt.Sprintf(format, args...)})
}

func (p *parser) skipNewlines() {
	for p.accept("\n") {
	}
}

func (p *parser) skipTerminators() {
	for p.accept("\n") || p.accept(";") {
	}
}

func (p *parser) descend() {
	if p.depth++; p.depth > maxNesting {
		p.refuse("error: program nests deeper than the limit of %d", maxNesting)
	}
}

func (p *parser) item() {
	p.section = ""
	switch {
	case p.at("BEGIN"):
		p.specialAction(&p.program.Begin)
	case p.at("END"):
		p.specialAction(&p.program.End)
	case p.at("BEGINFILE"):
		p.specialAction(&p.program.BeginFile)
	case p.at("ENDFILE"):
		p.specialAction(&p.program.EndFile)
	case p.accept("function") || p.accept("func"):
		p.function()
	case !p.directive():
		p.rule()
	}
}

func (p *parser) specialAction(actions *[]Block) {
	p.section = p.consume(symbol)
	if p.token.kind == endOfText || p.at("\n", ";") {
		p.refuse("%s blocks must have an action part", p.section)
	}
	*actions = append(*actions, p.block())
}

func (p *parser) directive() bool {
	start := p.lexer
	if !p.accept("@") || p.token.kind != nameToken {
		p.lexer = start
		return false
	}
	if word := p.consume(nameToken); word != "include" {
		p.refuse("error: @%s is not supported", word)
	}
	source, err := p.include(p.consume(stringToken))
	if err != nil {
		p.refuse("error: %v", err)
	}
	p.parseSource(source)
	return true
}

func (p *parser) rule() {
	rule := Rule{Position: p.position()}
	if !p.at("{") {
		rule.Pattern = p.expression()
		if p.accept(",") {
			p.skipNewlines()
			rule.Until = p.expression()
		}
	}
	if p.at("{") {
		rule.Action = p.block()
	} else if p.token.kind == endOfText || p.at("\n", ";") {
		rule.Action = Block{{rule.Position, &Print{}}}
	} else {
		p.unexpected()
	}
	p.program.Rules = append(p.program.Rules, rule)
}

func (p *parser) function() {
	p.section = "function"
	if p.token.kind == builtinToken {
		p.fail("`" + p.token.text + "' is a built-in function, it cannot be redefined")
	}
	function := &Function{Name: p.consume(nameToken, callToken)}
	if p.program.Functions[function.Name] != nil {
		p.refuse("error: function name `%s' previously defined", function.Name)
	}
	p.program.Functions[function.Name] = function
	for p.expect("("); !p.accept(")"); {
		if len(function.Parameters) > 0 {
			p.expect(",")
			p.skipNewlines()
		}
		name := p.consume(nameToken)
		if name == function.Name {
			p.refuse("error: function `%s': cannot use function name as parameter name", name)
		}
		if earlier := slices.Index(function.Parameters, name); earlier >= 0 {
			p.refuse("error: function `%s': parameter #%d, `%s', duplicates parameter #%d",
				function.Name, len(function.Parameters)+1, name, earlier+1)
		}
		function.Parameters = append(function.Parameters, name)
	}
	p.skipNewlines()
	function.Body = p.block()
}
