package awk

import (
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

// subject returns the argument at index, or $0 if there are not so many.
func subject(arguments []syntax.Expression, index int) syntax.Expression {
	if index < len(arguments) {
		return ungroup(arguments[index])
	}
	return &syntax.Field{Index: &syntax.Number{}}
}

// substitution compiles sub or gsub.
func (c *compiler) substitution(name string, arguments []syntax.Expression) func() float64 {
	m, regexp, replacement := c.machine, c.regexp(arguments[0]), c.text(arguments[1])
	var target func() place
	if e := subject(arguments, 2); syntax.Assignable(e) {
		target = c.place(e)
	} else if literal, ok := e.(*syntax.String); ok {
		target = func() place { return place{cell: &cell{value: stringValue(literal.Value)}} }
	} else {
		c.refuse("%s third parameter is not a changeable object", name)
	}
	global := name == "gsub"
	return func() float64 {
		re, template, p := regexp(), replacement(), target()
		text, start, copied, count := m.toString(m.fetch(p)), len(m.scratch), 0, 0
		for match := range m.matches(re, text) {
			m.scratch = append(m.scratch, text[copied:match[0]]...)
			m.pushReplacement(template, text[match[0]:match[1]])
			copied, count = match[1], count+1
			if !global {
				break
			}
		}
		if count > 0 {
			m.scratch = append(m.scratch, text[copied:]...)
			m.store(p, stringValue(m.takeScratch(start)))
		} else if p.field > 0 && p.field > m.fieldCount() {
			m.addUnseenFields(p.field)
		}
		return float64(count)
	}
}

// pushReplacement expands the template of sub and gsub, by gawk's own rules for backslashes.
func (m *machine) pushReplacement(template, matched string) {
	for i := 0; i < len(template); i++ {
		switch rest := template[i:]; {
		case rest[0] == '&':
			m.pushText(stringValue(matched), nil)
		case rest[0] != '\\':
			m.scratch = append(m.scratch, rest[0])
		case strings.HasPrefix(rest, `\\\&`) || strings.HasPrefix(rest, `\\\\`):
			m.scratch, i = append(m.scratch, rest[2:4]...), i+3
		case strings.HasPrefix(rest, `\\&`) || strings.HasPrefix(rest, `\&`):
			m.scratch, i = append(m.scratch, rest[1]), i+1
		default:
			m.scratch = append(m.scratch, '\\')
		}
	}
	m.checkSize(len(m.scratch))
}

func (c *compiler) gensub(arguments []syntax.Expression) func() string {
	m, regexp, replacement := c.machine, c.regexp(arguments[0]), c.text(arguments[1])
	how, source := c.text(arguments[2]), c.text(subject(arguments, 3))
	return func() string {
		re, template, wanted, text := regexp(), replacement(), m.occurrence(how()), source()
		start, copied, count := len(m.scratch), 0, 0
		for match := range m.matches(re, text) {
			if count++; wanted == 0 || count == wanted {
				m.scratch, copied = append(m.scratch, text[copied:match[0]]...), match[1]
				m.pushGroups(template, text, re.FindStringAt(text, match[0]))
			}
			if count == wanted {
				break
			}
		}
		m.scratch = append(m.scratch, text[copied:]...)
		return m.takeScratch(start)
	}
}

// occurrence reads gensub's third argument. It returns 0 for every match.
func (m *machine) occurrence(how string) int {
	if how != "" && how[0]|0x20 == 'g' {
		return 0
	}
	number := toInt(leadingNumber(how))
	if number < 1 {
		m.warnf("gensub: third argument `%s' treated as 1", how)
	}
	return max(number, 1)
}

// pushGroups expands the template of gensub.
func (m *machine) pushGroups(template, text string, groups []int) {
	for i := 0; i < len(template); i++ {
		group := -1
		if template[i] == '&' {
			group = 0
		} else if template[i] == '\\' && i+1 < len(template) {
			i++
			group = strings.IndexByte("0123456789", template[i])
		}
		if group < 0 {
			m.scratch = append(m.scratch, template[i])
		} else if 2*group < len(groups) && groups[2*group] >= 0 {
			m.pushText(stringValue(text[groups[2*group]:groups[2*group+1]]), nil)
		}
	}
	m.checkSize(len(m.scratch))
}

func (c *compiler) match(arguments []syntax.Expression) func() float64 {
	m, source, regexp, groups := c.machine, c.text(arguments[0]), c.regexp(arguments[1]), c.optionalArray(arguments, 2)
	return func() float64 {
		text, re, position, length := source(), regexp(), 0, -1
		start, end := re.LocateString(text, 0)
		if start >= 0 {
			position, length = m.length(text[:start])+1, m.length(text[start:end])
		}
		m.matchStart.value, m.matchLength.value = integerValue(position), integerValue(length)
		if target := groups(); target != nil {
			target.clear()
			if start >= 0 {
				m.storeGroups(target, re, text, start)
			}
		}
		return float64(position)
	}
}

func (m *machine) storeGroups(target *array, re *regex.Regexp, text string, from int) {
	bounds := re.FindStringAt(text, from)
	for group := range len(bounds) / 2 {
		if start, end := bounds[2*group], bounds[2*group+1]; start >= 0 {
			prefix := strconv.Itoa(group) + m.toString(m.subscriptSeparator.value)
			target.at(integerKey(group)).value = inputValue(text[start:end])
			target.set(prefix+"start", integerValue(m.length(text[:start])+1))
			target.set(prefix+"length", integerValue(m.length(text[start:end])))
		}
	}
}
