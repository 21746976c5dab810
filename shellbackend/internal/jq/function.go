package jq

import (
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
)

// function is one that the program defines.
type function struct {
	parameters []*symbol
	// home marks the scope that the function was defined in.
	home *symbol
	// body is nil while it is being compiled.
	body *filter
	// weight is a measure of the stack that one call can use.
	weight int
}

func (c *compiler) function(definition *gojq.FuncDef) {
	f, m, size := &function{home: c.innermost}, c.machine, c.size
	c.define(definition.Name, len(definition.Args), func(arguments []*filter) *filter {
		return m.invocation(f, arguments)
	})
	defer c.nest()()
	var passed []*filter
	for _, name := range definition.Args {
		var parameter *symbol
		use := &filter{each: func(s *scope, in value, at *trail, out emit) error {
			link := s.find(parameter)
			return link.argument.each(link.caller, in, at, out)
		}}
		c.alias(strings.TrimPrefix(name, "$"), use)
		parameter, c.innermost = c.visible, c.visible
		f.parameters, passed = append(f.parameters, parameter), append(passed, use)
	}
	f.body = c.functionBody(definition, passed)
	f.weight = c.size - size
}

// functionBody compiles a body inside the bindings that its $parameters stand for.
func (c *compiler) functionBody(definition *gojq.FuncDef, arguments []*filter) *filter {
	variables := make([]*symbol, len(arguments))
	for i, name := range definition.Args {
		if name[0] == '$' {
			variables[i] = c.declare(name)
		}
	}
	body := c.query(definition.Body)
	for i := len(arguments) - 1; i >= 0; i-- {
		if variables[i] != nil {
			body = binding(arguments[i], binder{names: variables[i : i+1], plain: true}, body)
		}
	}
	return body
}

func (m *machine) invocation(f *function, arguments []*filter) *filter {
	each := func(caller *scope, in value, at *trail, out emit) error {
		s := caller.find(f.home)
		for i, argument := range arguments {
			s = &scope{parent: s, name: f.parameters[i], argument: argument, caller: caller}
		}
		m.tick()
		m.weight += f.weight
		checkLimit(m.weight, maxCallWeight, "the stack of recursive calls")
		err := f.body.each(s, in, at, out)
		m.weight -= f.weight
		return err
	}
	if f.body == nil || len(arguments) > 0 {
		return &filter{each: each}
	}
	return generating(each, ifSingle(func(s *scope, in value) (value, error) {
		m.tick()
		return f.body.one(s.find(f.home), in)
	}, f.body))
}

// call compiles a use of a function or a variable.
func (c *compiler) call(name string, queries []*gojq.Query) *filter {
	arguments := make([]*filter, len(queries))
	for i, q := range queries {
		arguments[i] = c.query(q)
	}
	if known := c.lookUp(name, len(arguments)); known != nil {
		return known.call(arguments)
	}
	if name[0] == '$' {
		return constant(c.globalVariable(name))
	}
	return c.builtin(name, arguments...)
}

func (c *compiler) globalVariable(name string) value {
	switch o := c.options; {
	case o.named.position(name[1:]) >= 0:
		return o.named.get(name[1:])
	case name == "$ENV":
		return c.environment()
	case name == "$ARGS":
		return objectOf(member{"positional", arrayOf(o.positional...)}, member{"named", o.named})
	case name == "$__loc__":
		before, _, _ := strings.Cut(c.source.text, name)
		return objectOf(member{"file", c.source.name}, member{"line", float64(strings.Count(before, "\n") + 1)})
	}
	c.undefined(name, name)
	return nil
}

func (c *compiler) builtin(name string, arguments ...*filter) *filter {
	signature := name + "/" + strconv.Itoa(len(arguments))
	if build := c.builtins[signature]; build != nil {
		return build(c, arguments)
	}
	c.undefined(name, signature)
	return nil
}

// expand compiles a builtin that is written in jq. Its body is copied to each call, with the
// arguments in place, so that it is as fast as if the program had spelled it out.
func (c *compiler) expand(text string, arguments []*filter) *filter {
	defer c.nest()()
	c.visible = nil
	definition := module{name: "<builtin>", text: text}.parse().FuncDefs[0]
	for i, name := range definition.Args {
		c.alias(strings.TrimPrefix(name, "$"), arguments[i])
	}
	return c.functionBody(definition, arguments)
}
