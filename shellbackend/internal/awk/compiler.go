package awk

import (
	"fmt"
	"slices"

	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

// compiler turns the tree of a program into closures over its machine.
type compiler struct {
	*machine
	// locals names the parameters of the function being compiled.
	locals []string
	line   syntax.Position
	// nesting is how deep the compiler is in the tree, and deepest its record in this function.
	nesting, deepest int
}

func (m *machine) compile(program *syntax.Program) {
	c := &compiler{machine: m}
	for name, defined := range program.Functions {
		m.functions[name] = &function{name: name, parameters: len(defined.Parameters)}
	}
	for name, defined := range program.Functions {
		c.locals, c.deepest = defined.Parameters, 0
		m.functions[name].body = c.block(defined.Body)
		m.functions[name].weight = c.deepest + len(c.locals) + 1
	}
	c.locals = nil
	m.actions = actions{
		begin: c.blocks(program.Begin), end: c.blocks(program.End),
		beginFile: c.blocks(program.BeginFile), endFile: c.blocks(program.EndFile), rules: c.rules(program.Rules),
		readsInput: len(program.Rules)+len(program.End)+len(program.BeginFile)+len(program.EndFile) > 0,
	}
}

// refuse reports a fault that gawk finds before it runs anything.
func (c *compiler) refuse(format string, args ...any) {
	panic(fatal{&syntax.Error{Position: c.line, Message: "error: " + fmt.Sprintf(format, args...)}})
}

// enter notes one more level of closures, until the function that it returns is called.
func (c *compiler) enter() (leave func()) {
	c.nesting++
	c.deepest = max(c.deepest, c.nesting)
	return func() { c.nesting-- }
}

func (c *compiler) blocks(blocks []syntax.Block) action { return c.block(slices.Concat(blocks...)) }

func (c *compiler) rules(rules []syntax.Rule) action {
	var steps []step
	for _, rule := range rules {
		c.line = rule.Position
		steps = append(steps, step{&rule.Position, c.rule(rule)})
	}
	return c.sequence(steps)
}

func (c *compiler) rule(rule syntax.Rule) action {
	if rule.Pattern == nil {
		return c.block(rule.Action)
	}
	matches := c.condition(rule.Pattern)
	if rule.Until != nil {
		opens, closes, inside := matches, c.condition(rule.Until), false
		matches = func() bool {
			if !inside && !opens() {
				return false
			}
			inside = !closes()
			return true
		}
	}
	act := c.block(rule.Action)
	return func() flow {
		if matches() {
			return act()
		}
		return normalFlow
	}
}
