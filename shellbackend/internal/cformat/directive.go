// Package cformat formats values as C's printf does, and expands backslash escapes.
//
// The caller walks the format, since each tool has verbs and argument rules of its own:
//
//	directive, length, err := cformat.Parse(format[i:]) // format[i] is '%'
//	out = directive.AppendInt(out, 42)
package cformat

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// MaxWidth bounds a width or precision, because a script chooses it and it is allocated.
const MaxWidth = 64 << 20

// The ways in which a directive can be bad.
var (
	ErrIncomplete = errors.New("missing format character")
	ErrTooWide    = errors.New("field width or precision exceeds the limit of 64 MiB")
)

// Directive is one conversion, such as %-8.3f.
type Directive struct {
	// These are the flags "-+ #0".
	Left, Plus, Space, Alternate, Zero bool
	Width                              int
	// Precision is negative if none was given.
	Precision int
	// A star asks the caller to take the next argument, for SetWidth or SetPrecision.
	WidthStar, PrecisionStar bool
	// Verb is whatever byte follows the precision. The caller decides whether it is valid.
	Verb byte
}

// Parse reads the directive at the start of text, which begins with '%', and returns its length.
// It skips C's size modifiers (h, l, L, j, t, z).
func Parse(text string) (directive Directive, length int, err error) {
	return parse(text, "hlLjtz")
}

// ParseBare is [Parse] for a tool in which h, l, L, j, t and z are verbs, such as stat or find.
func ParseBare(text string) (directive Directive, length int, err error) {
	return parse(text, "")
}

func parse(text, modifiers string) (Directive, int, error) {
	d := Directive{Precision: -1}
	i := min(1, len(text))
	for i < len(text) && d.setFlag(text[i]) {
		i++
	}
	d.Width, d.WidthStar, i = parseCount(text, i)
	if i < len(text) && text[i] == '.' {
		d.Precision, d.PrecisionStar, i = parseCount(text, i+1)
	}
	for i < len(text) && strings.IndexByte(modifiers, text[i]) >= 0 {
		i++
	}
	if i == len(text) {
		return d, i, ErrIncomplete
	}
	d.Verb = text[i]
	if d.Width > MaxWidth || d.Precision > MaxWidth {
		return Directive{Precision: -1, Verb: d.Verb}, i + 1, ErrTooWide
	}
	return d, i + 1, nil
}

func (d *Directive) setFlag(c byte) bool {
	switch c {
	case '-':
		d.Left = true
	case '+':
		d.Plus = true
	case ' ':
		d.Space = true
	case '#':
		d.Alternate = true
	case '0':
		d.Zero = true
	case '\'': // the locales that we have do not group digits
	default:
		return false
	}
	return true
}

func parseCount(text string, i int) (count int, star bool, end int) {
	if i < len(text) && text[i] == '*' {
		return 0, true, i + 1
	}
	for ; i < len(text) && '0' <= text[i] && text[i] <= '9'; i++ {
		count = min(count*10+int(text[i]-'0'), MaxWidth+1)
	}
	return count, false, i
}

// SetWidth takes the width from an argument. A negative one aligns to the left.
func (d *Directive) SetWidth(width int64) error {
	if width > MaxWidth || width < -MaxWidth {
		return ErrTooWide
	}
	d.Left = d.Left || width < 0
	d.Width = int(max(width, -width))
	return nil
}

// SetPrecision takes the precision from an argument. A negative one counts as none.
func (d *Directive) SetPrecision(precision int64) error {
	if precision > MaxWidth {
		return ErrTooWide
	}
	d.Precision = int(max(precision, -1))
	return nil
}

// AppendString appends text as %s does, counting bytes.
func (d *Directive) AppendString(out []byte, text string) []byte {
	if d.Precision >= 0 && d.Precision < len(text) {
		text = text[:d.Precision]
	}
	return d.appendAligned(out, text, len(text))
}

// AppendCharacters is AppendString counting UTF-8 characters, as gawk does.
func (d *Directive) AppendCharacters(out []byte, text string) []byte {
	if d.Width == 0 && d.Precision < 0 {
		return append(out, text...)
	}
	count, end := 0, 0
	for ; end < len(text) && count != d.Precision; count++ {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	return d.appendAligned(out, text[:end], count)
}

func (d *Directive) appendAligned(out []byte, text string, width int) []byte {
	if d.Left {
		return appendRepeated(append(out, text...), ' ', d.Width-width)
	}
	return append(appendRepeated(out, ' ', d.Width-width), text...)
}

func appendRepeated(out []byte, c byte, count int) []byte {
	for range count {
		out = append(out, c)
	}
	return out
}
