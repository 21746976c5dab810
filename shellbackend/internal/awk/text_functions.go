package awk

import (
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

// textBuiltin compiles a call of a function that returns text, and returns nil for any other.
func (c *compiler) textBuiltin(name string, arguments []syntax.Expression) func() string {
	m := c.machine
	switch name {
	case "substr":
		return c.substr(arguments)
	case "sprintf":
		push := c.formatted(arguments)
		return func() string { return m.takeScratch(push()) }
	case "tolower":
		text := c.text(arguments[0])
		return func() string { return m.toLower(text()) }
	case "toupper":
		text := c.text(arguments[0])
		return func() string { return m.toUpper(text()) }
	case "gensub":
		return c.gensub(arguments)
	case "strftime":
		return c.strftime(arguments)
	case "typeof":
		return c.typeOf(arguments[0])
	}
	return nil
}

// optionalAt returns the argument at index, or nil.
func optionalAt(arguments []syntax.Expression, index int) syntax.Expression {
	if index < len(arguments) {
		return arguments[index]
	}
	return nil
}

func (c *compiler) optionalArray(arguments []syntax.Expression, index int) func() *array {
	if index < len(arguments) {
		return c.array(arguments[index])
	}
	return constant[*array](nil)
}

// anything compiles an argument that may be a scalar or an array.
func (c *compiler) anything(e syntax.Expression) func() *cell {
	if locate := c.cell(e); locate != nil {
		return locate
	}
	evaluate, result := c.expression(e), &cell{}
	return func() *cell { result.value = evaluate(); return result }
}

func (c *compiler) substr(arguments []syntax.Expression) func() string {
	m, source, from := c.machine, c.text(arguments[0]), c.number(arguments[1])
	count := c.optional(optionalAt(arguments, 2), numberValue(maxStringBytes))
	var at cursor
	return func() string {
		// gawk moves a start below 1 up, and does not shorten the length for it.
		text, start, length := source(), max(toInt(from()), 1), max(toInt(count().toNumber()), 0)
		text = text[at.seek(m, text, start-1):]
		return text[:m.byteOffset(text, length)]
	}
}

func (c *compiler) lengthOf(e syntax.Expression) func() float64 {
	m, operand := c.machine, c.anything(e)
	lastText, lastLength := "", 0 // a loop's condition asks about the same text again and again
	return func() float64 {
		found := operand()
		if found.isArray() {
			return float64(found.array.length)
		}
		text := m.toString(found.value)
		if len(text) < longText {
			return float64(m.length(text))
		}
		if text != lastText {
			lastLength = m.length(text)
		}
		lastText = text
		return float64(lastLength)
	}
}

func (c *compiler) index(arguments []syntax.Expression) func() float64 {
	m, source, sought := c.machine, c.text(arguments[0]), c.text(arguments[1])
	return func() float64 {
		text, part := source(), sought()
		if m.ignoreCase {
			text, part = m.toLower(text), m.toLower(part)
		}
		if offset := strings.Index(text, part); offset >= 0 {
			return float64(m.length(text[:offset]) + 1)
		}
		return 0
	}
}

// splitCall compiles split, or patsplit if the pattern describes the content of the fields.
func (c *compiler) splitCall(arguments []syntax.Expression, content bool) func() float64 {
	m, source, target, between := c.machine, c.text(arguments[0]), c.array(arguments[1]), c.optionalArray(arguments, 3)
	separator := optionalAt(arguments, 2)
	csv := false
	if literal, ok := separator.(*syntax.Regex); ok {
		separator = &syntax.Regex{Pattern: literal.Pattern, Typed: true}
	} else if separator == nil && content {
		separator = &syntax.Variable{Name: "FPAT"}
	} else if separator == nil {
		separator, csv = &syntax.Variable{Name: "FS"}, m.csv
	}
	setting := c.expression(separator)
	return func() float64 {
		text, by, fields, gaps := source(), setting(), target(), between()
		s := m.separatorSplitter(by)
		if csv {
			s = splitter{mode: asCSV}
		} else if content {
			s = splitter{mode: byContent, pattern: m.pattern(m.toString(by))}
		}
		if gaps == fields {
			m.fatalf("split: cannot use the same array for second and fourth args")
		} else if gaps != nil {
			gaps.clear()
		}
		m.parts = m.split(&s, m.parts[:0], text, gaps)
		fields.fill(1, m.parts)
		return float64(len(m.parts))
	}
}

func (c *compiler) typeOf(e syntax.Expression) func() string {
	operand := c.anything(e)
	return func() string {
		found := operand()
		_, numeric := found.numeric()
		switch {
		case found.isArray():
			return "array"
		case found.kind == unset:
			return "untyped"
		case found.kind == numberKind:
			return "number"
		case found.kind == regexKind:
			return "regexp"
		case numeric:
			return "strnum"
		}
		return "string"
	}
}
