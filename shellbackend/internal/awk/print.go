package awk

import "github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"

func (c *compiler) print(s *syntax.Print) action {
	m := c.machine
	push := c.printed(s)
	if s.Target == nil {
		return func() flow {
			start := push()
			if m.editor != nil && m.editor.output != nil {
				m.write(m.editor.output, m.scratch[start:])
			} else {
				m.env.Stdout.Bytes(m.scratch[start:])
			}
			m.scratch = m.scratch[:start]
			return normalFlow
		}
	}
	target, redirect := c.text(s.Target), s.Redirect
	return func() flow {
		name, start := target(), push()
		m.write(m.output(redirect, name), m.scratch[start:])
		m.scratch = m.scratch[:start]
		return normalFlow
	}
}

// printed compiles what a statement prints. The closure is like that of [compiler.formatted].
func (c *compiler) printed(s *syntax.Print) func() (start int) {
	m, arguments := c.machine, s.Arguments
	if s.Formatted && len(arguments) == 0 {
		return func() int { m.fatalf("printf: no arguments"); return 0 }
	}
	if s.Formatted {
		return c.formatted(arguments)
	}
	if len(arguments) == 0 {
		arguments = []syntax.Expression{subject(nil, 0)}
	}
	items := c.expressions(arguments)
	return func() int {
		start := len(m.scratch)
		for i, item := range items {
			v := item()
			if i > 0 {
				m.pushText(m.outputFieldSeparator.value, m.conversionFormat)
			}
			m.pushText(v, m.outputFormat)
		}
		m.pushText(m.outputRecordSeparator.value, m.conversionFormat)
		return start
	}
}
