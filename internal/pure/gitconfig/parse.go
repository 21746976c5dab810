package gitconfig

import (
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/ascii"
)

// item is a section header or a setting, and the bytes of the file that it takes up.
type item struct {
	Setting
	// section is the canonical section and subsection. A header has no Key.
	section    string
	start, end int
}

type parser struct {
	text string
	at   int
}

// Parse reads the text of a file, whose name is origin.
func Parse(text []byte, origin string) ([]Setting, error) {
	items, err := parseItems(string(text), origin)
	var settings []Setting
	for _, item := range items {
		if item.Key != "" {
			settings = append(settings, item.Setting)
		}
	}
	return settings, err
}

func parseItems(text, origin string) (items []item, err error) {
	p := parser{text: text, at: len(text) - len(strings.TrimPrefix(text, "\ufeff"))}
	section := ""
	for p.at < len(text) {
		next := item{start: p.at}
		var ok bool
		p.skipBlanks()
		switch p.peek() {
		case '\n', '#', ';':
			p.skipLine()
			continue
		case '[':
			section, ok = p.header()
		default:
			next.Setting, ok = p.setting(section)
		}
		if !ok {
			return nil, fmt.Errorf("bad config line %d in file %s", 1+strings.Count(text[:p.at], "\n"), origin)
		}
		next.section, next.end = section, p.at
		items = append(items, next)
	}
	return items, nil
}

func nameLength(text string) (n int) {
	for n < len(text) && (ascii.IsLetter(text[n]) || '0' <= text[n] && text[n] <= '9' || text[n] == '-') {
		n++
	}
	return n
}

// peek returns the next byte. The end of the text reads as a newline.
func (p *parser) peek() byte {
	if p.at < len(p.text) {
		return p.text[p.at]
	}
	return '\n'
}

func (p *parser) accept(c byte) bool {
	ok := p.at < len(p.text) && p.text[p.at] == c
	if ok {
		p.at++
	}
	return ok
}

func (p *parser) skipBlanks() {
	p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at:], " \t\r"))
}

func (p *parser) skipLine() {
	_, rest, _ := strings.Cut(p.text[p.at:], "\n")
	p.at = len(p.text) - len(rest)
}

func (p *parser) name() string {
	start := p.at
	p.at += nameLength(p.text[start:])
	return strings.ToLower(p.text[start:p.at])
}

func (p *parser) header() (string, bool) {
	p.at++
	section := []byte(p.name())
	for p.accept('.') {
		section = append(append(section, '.'), p.name()...)
	}
	p.skipBlanks()
	if p.accept('"') {
		for section = append(section, '.'); !p.accept('"'); p.at++ {
			p.accept('\\')
			if p.peek() == '\n' {
				return "", false
			}
			section = append(section, p.peek())
		}
	}
	if !p.accept(']') || len(section) == 0 {
		return "", false
	}
	p.skipBlanks()
	if p.peek() == '\n' {
		p.skipLine()
	}
	return string(section), true
}

func (p *parser) setting(section string) (entry Setting, ok bool) {
	if !ascii.IsLetter(p.peek()) {
		return entry, false
	}
	entry.Key = section + "." + p.name()
	p.skipBlanks()
	if p.accept('=') {
		entry.Value, ok = p.value()
	} else {
		entry.Bare, ok = true, p.peek() == '\n'
	}
	if ok {
		p.skipLine()
	}
	return entry, ok
}

// value reads up to the end of the line or a comment.
func (p *parser) value() (string, bool) {
	var value []byte
	quoted, blanks := false, 0
	for ; ; p.at++ {
		c := p.peek()
		if c == '\n' || !quoted && (c == '#' || c == ';') {
			return string(value), !quoted
		}
		if !quoted && (c == ' ' || c == '\t' || c == '\r') {
			blanks += min(len(value), 1)
			continue
		}
		value, blanks = append(value, strings.Repeat(" ", blanks)...), 0
		switch c {
		case '"':
			quoted = !quoted
		case '\\':
			p.at++
			p.accept('\r')
			if p.at == len(p.text) {
				return string(value), !quoted
			}
			if i := strings.IndexByte(`ntb\"`, p.peek()); i >= 0 {
				value = append(value, "\n\t\b\\\""[i])
			} else if p.peek() != '\n' {
				return "", false
			}
		default:
			value = append(value, c)
		}
	}
}
