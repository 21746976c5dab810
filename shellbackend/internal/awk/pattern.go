package awk

import (
	"iter"
	"slices"

	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

// pattern is a regular expression, compiled on demand for each setting of IGNORECASE.
type pattern struct {
	source        string
	exact, folded *regex.Regexp
}

func (m *machine) pattern(source string) *pattern {
	const maxCached = 256
	if m.patterns[source] == nil {
		if len(m.patterns) >= maxCached {
			clear(m.patterns)
		}
		m.patterns[source] = &pattern{source: source}
	}
	return m.patterns[source]
}

func (m *machine) compileRegexp(source string) (*regex.Regexp, error) {
	compiled, err := regex.Compile(source, regex.Options{
		Syntax: regex.Awk, FoldCase: m.ignoreCase, Bytes: m.bytes, Pause: m.env.CheckInterrupt,
	})
	if err != nil {
		return nil, err
	}
	for _, warning := range compiled.Warnings() {
		if !slices.Contains(m.warned, warning) {
			m.warned = append(m.warned, warning)
			m.warnf("%s", warning)
		}
	}
	return compiled, nil
}

func (m *machine) compiled(p *pattern) *regex.Regexp {
	slot := &p.exact
	if m.ignoreCase {
		slot = &p.folded
	}
	if *slot == nil {
		var err error
		if *slot, err = m.compileRegexp(p.source); err != nil {
			m.fatalf("invalid regexp: %v: /%s/", err, p.source)
		}
	}
	return *slot
}

// regexp compiles an expression that stands where a regular expression is wanted.
func (c *compiler) regexp(e syntax.Expression) func() *regex.Regexp {
	m := c.machine
	if literal, ok := ungroup(e).(*syntax.Regex); ok {
		m.position = new(c.line) // for a warning
		exact, err := m.compileRegexp(literal.Pattern)
		m.position = nil
		if err != nil {
			c.refuse("%v: /%s/", err, literal.Pattern)
		}
		p := &pattern{source: literal.Pattern, exact: exact}
		return func() *regex.Regexp { return m.compiled(p) }
	}
	source, last := c.text(e), &pattern{}
	return func() *regex.Regexp {
		if text := source(); text != last.source {
			last = m.pattern(text)
		}
		return m.compiled(last)
	}
}

// matches yields the bounds of each match, but for an empty one that touches the one before.
func (m *machine) matches(re *regex.Regexp, text string) iter.Seq[[2]int] {
	return func(yield func([2]int) bool) {
		for from, previousEnd := 0, -1; from <= len(text); m.tick() {
			start, end := re.LocateString(text, from)
			if start < 0 || end != previousEnd && !yield([2]int{start, end}) {
				return
			}
			from, previousEnd = end, end
			if start == end {
				from += max(1, m.byteOffset(text[end:], 1))
			}
		}
	}
}
