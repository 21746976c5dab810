package jq

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// symbol is a name that the compiler knows, in a chain of all those in scope.
type symbol struct {
	outer *symbol
	name  string
	arity int
	// call compiles a use of the name. It is nil for a label.
	call func(arguments []*filter) *filter
}

// compiler turns a program's tree into filters.
type compiler struct {
	*machine
	lexical
	source module
	// size counts the nodes compiled so far, and nesting how deep the current one is.
	size, nesting int
	importing     []string
}

// lexical is what is in scope.
type lexical struct {
	visible *symbol
	// innermost is the last symbol that has a link in the scope at run time.
	innermost *symbol
}

// compileError is the panic that ends a compilation.
type compileError struct{ error }

func (m *machine) compile(text string) (program *filter, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case compileError:
			err = cause
		default:
			panic(cause)
		}
	}()
	c := &compiler{machine: m, source: module{name: "<top-level>", text: text, directory: "."}}
	query := c.source.parse()
	c.imports(query.Imports)
	return c.query(query), nil
}

func (source module) parse() *gojq.Query {
	query, err := gojq.Parse(source.text)
	if failed, ok := errors.AsType[*gojq.ParseError](err); ok {
		source.refuse(failed.Offset-len(failed.Token), "syntax error, "+err.Error()+" (Unix shell quoting issues?)")
	} else if err != nil {
		source.refuse(0, err.Error())
	}
	return query
}

// refuse ends the compilation with a message about the line that holds offset.
func (source module) refuse(offset int, message string) {
	before := source.text[:max(0, min(offset, len(source.text)))]
	start := strings.LastIndexByte(before, '\n') + 1
	line, _, _ := strings.Cut(source.text[start:], "\n")
	panic(compileError{fmt.Errorf("%s at %s, line %d:\n%s%*s",
		message, source.name, strings.Count(before, "\n")+1, line, len(before)-start, "")})
}

// undefined refuses a name. The tree has no positions, so it points at the name's first use.
func (c *compiler) undefined(name, shown string) {
	c.source.refuse(strings.Index(c.source.text, name), shown+" is not defined")
}

// enter notes one more node. The function that it returns marks the node's end.
func (c *compiler) enter() (leave func()) {
	c.size, c.nesting = c.size+1, deeper(c.nesting)
	return func() { c.nesting-- }
}

// nest opens a lexical scope, which the function that it returns closes.
func (c *compiler) nest() (leave func()) {
	outer := c.lexical
	return func() { c.lexical = outer }
}

func (c *compiler) define(name string, arity int, call func([]*filter) *filter) *symbol {
	c.visible = &symbol{outer: c.visible, name: name, arity: arity, call: call}
	return c.visible
}

// alias makes a name stand for a filter.
func (c *compiler) alias(name string, f *filter) {
	c.define(name, 0, func([]*filter) *filter { return f })
}

// declare adds a variable.
func (c *compiler) declare(name string) *symbol {
	var declared *symbol
	load := computed(func(s *scope, _ value) (value, error) { return s.find(declared).value, nil })
	c.alias(name, load)
	declared, c.innermost = c.visible, c.visible
	return declared
}

func (c *compiler) lookUp(name string, arity int) *symbol {
	for known := c.visible; known != nil; known = known.outer {
		if known.name == name && known.arity == arity {
			return known
		}
	}
	return nil
}

// query compiles an expression. One that is left out is the identity.
func (c *compiler) query(q *gojq.Query) *filter {
	if q == nil {
		return identity()
	}
	defer c.enter()()
	defer c.nest()()
	for _, definition := range q.FuncDefs {
		c.function(definition)
	}
	switch {
	case q.Term != nil:
		return c.term(q.Term)
	case q.Left == nil:
		return identity()
	case len(q.Patterns) > 0:
		return c.binding(q)
	case q.Op == gojq.OpComma:
		return c.list(q)
	}
	return c.operator(q.Op, c.query(q.Left), c.query(q.Right))
}

// list compiles a, b, c without recursion, since it may be a large literal.
func (c *compiler) list(q *gojq.Query) *filter {
	parts := []*filter{c.query(q.Right)}
	for q = q.Left; q.Op == gojq.OpComma && len(q.FuncDefs) == 0; q = q.Left {
		parts = append(parts, c.query(q.Right))
	}
	parts = append(parts, c.query(q))
	slices.Reverse(parts)
	return c.comma(parts)
}

func (c *compiler) binding(q *gojq.Query) *filter {
	if left := q.Left; left.Term == nil {
		// The parser reads a + b as $x | c as (a + b) as $x | c, where jq binds only b.
		inner := &gojq.Query{Left: left.Right, Op: q.Op, Patterns: q.Patterns, Right: q.Right}
		return c.query(&gojq.Query{Left: left.Left, Op: left.Op, Right: inner})
	}
	return binding(c.query(q.Left), c.binder(q.Patterns), c.query(q.Right))
}

func (c *compiler) operator(op gojq.Operator, left, right *filter) *filter {
	switch op {
	case gojq.OpPipe:
		return pipe(left, right)
	case gojq.OpAlt:
		return alternative(left, right)
	case gojq.OpAnd:
		return conditional(left, truthOf(right), constant(false))
	case gojq.OpOr:
		return conditional(left, constant(true), truthOf(right))
	case gojq.OpModify:
		return modification(left, right)
	case gojq.OpAdd:
		return addition(left, right)
	}
	if update := updateOperator(op); update != nil {
		return assignment(left, right, update)
	}
	operate := binaryOperator(op)
	return combine(left, right, func(_, a, b value) (value, error) { return operate(a, b) })
}
