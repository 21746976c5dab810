package jq

import (
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// palette holds the colours of null, false, true, numbers, strings, arrays, objects and keys.
type palette [8]string

const keyColour = 7

func newPalette(setting string) (*palette, bool) {
	colours := palette{"0;90", "0;39", "0;39", "0;39", "0;32", "1;39", "1;39", "1;34"}
	if strings.Trim(setting, "0123456789;:") != "" {
		return &colours, false
	}
	if setting != "" {
		copy(colours[:], strings.Split(setting, ":"))
	}
	return &colours, true
}

// printer writes JSON. Its zero value is compact.
type printer struct {
	// indent is one level's, or "" for compact output.
	indent          string
	colours         *palette
	sortKeys, ascii bool
	out             []byte
	// spill, if set, takes the output whenever there is a good deal of it.
	spill func([]byte)
	// limit, if set, is how much output is wanted. More may be written.
	limit int
}

func toJSON(v value) string {
	var p printer
	p.value(v, 0)
	return string(p.out)
}

// toText is tostring.
func toText(v value) string {
	if text, ok := v.(string); ok {
		return text
	}
	return toJSON(v)
}

func (p *printer) text(text string) { p.out = append(p.out, text...) }

func (p *printer) paint(colour int) {
	if p.colours != nil {
		p.text("\x1b[" + p.colours[colour] + "m")
	}
}

func (p *printer) unpaint() {
	if p.colours != nil {
		p.text("\x1b[0m")
	}
}

func (p *printer) value(v value, depth int) {
	colour := int(kindOf(v)) + countTrue(truthy(v))
	p.paint(colour)
	switch v := v.(type) {
	case nil:
		p.text("null")
	case bool:
		p.text([...]string{"false", "true"}[countTrue(v)])
	case float64:
		p.out = appendNumber(p.out, v)
	case literal:
		p.text(v.text)
	case string:
		p.quoted(v)
	case *array:
		p.text("[")
		for i := 0; i < len(v.items) && p.separate(i, depth); i++ {
			p.value(v.items[i], deeper(depth))
			p.paint(colour)
		}
		p.close("]", len(v.items), colour, depth)
	case *object:
		p.object(v, colour, depth)
	}
	p.unpaint()
}

func (p *printer) object(o *object, colour, depth int) {
	members := o.members
	if p.sortKeys {
		members = o.sorted()
	}
	p.text("{")
	for i := 0; i < len(members) && p.separate(i, depth); i++ {
		p.unpaint()
		p.paint(keyColour)
		p.quoted(members[i].key)
		p.unpaint()
		p.paint(colour)
		p.text(": "[:1+countTrue(p.indent != "")])
		p.unpaint()
		p.value(members[i].value, deeper(depth))
		p.paint(colour)
	}
	p.close("}", len(members), colour, depth)
}

// separate writes what comes before a container's item, and reports whether to go on.
func (p *printer) separate(index, depth int) bool {
	const spillSize = 32 << 10
	if len(p.out) >= spillSize && p.spill != nil {
		p.spill(p.out)
		p.out = p.out[:0]
	}
	checkBytes(len(p.out))
	if index > 0 {
		p.text(",")
	}
	p.newline(depth + 1)
	return p.limit == 0 || len(p.out) <= p.limit
}

func (p *printer) close(bracket string, count, colour, depth int) {
	if count > 0 {
		p.newline(depth)
		p.paint(colour)
	}
	p.text(bracket)
}

func (p *printer) newline(depth int) {
	if p.indent != "" {
		p.text("\n")
		for range depth {
			p.text(p.indent)
		}
	}
}

func (p *printer) quoted(text string) {
	const deleteCharacter = 0x7f
	p.text(`"`)
	copied := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' && (c < deleteCharacter || c > deleteCharacter && !p.ascii) {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		p.text(text[copied:i])
		p.escape(r)
		copied = i + size
		i = copied - 1
	}
	p.text(text[copied:])
	p.text(`"`)
}

// The characters that JSON escapes with a letter, and their letters.
const (
	escapedCharacters = "\"\\\b\f\n\r\t"
	escapeLetters     = `"\bfnrt`
)

func (p *printer) escape(r rune) {
	if i := strings.IndexRune(escapedCharacters, r); i >= 0 {
		p.out = append(p.out, '\\', escapeLetters[i])
		return
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		p.out = fmt.Appendf(p.out, `\u%04x`, unit)
	}
}

// validText replaces what is not UTF-8. As in jq, a broken sequence gives one replacement character.
func validText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var valid []byte
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			size = brokenSequenceLength(text)
		}
		valid, text = utf8.AppendRune(valid, r), text[size:]
	}
	return string(valid)
}

func brokenSequenceLength(text string) int {
	lead := text[0]
	if lead < 0xc2 || lead > 0xf4 {
		return 1
	}
	wanted, length := 2+countTrue(lead >= 0xe0)+countTrue(lead >= 0xf0), 1
	if wanted > len(text) {
		return len(text)
	}
	for length < wanted && !utf8.RuneStart(text[length]) {
		length++
	}
	return length
}
