package awk

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// format is a parsed format of printf.
type format struct {
	source string
	pieces []piece
}

// piece is plain text, or a directive if it has a verb.
type piece struct {
	cformat.Directive
	text string
	// end is the offset of the verb, and argument the number in %2$s, or 0.
	end, argument int
}

func (m *machine) parseFormat(source string) *format {
	parsed := &format{source: source}
	for offset := 0; offset < len(source); {
		next, length := m.parsePiece(source[offset:])
		offset += length
		next.end = offset - 1
		parsed.pieces = append(parsed.pieces, next)
	}
	return parsed
}

func (m *machine) parsePiece(text string) (next piece, length int) {
	if plain, _, _ := strings.Cut(text, "%"); plain != "" {
		return piece{text: plain}, len(plain)
	}
	directive, skipped := text, 0
	if rest := strings.TrimLeft(text[1:], "0123456789"); strings.HasPrefix(rest, "$") {
		skipped = len(text) - len(rest)
		next.argument, _ = strconv.Atoi(text[1:skipped])
		directive = "%" + rest[1:]
	}
	var err error
	next.Directive, length, err = cformat.Parse(directive)
	length += skipped
	switch {
	case errors.Is(err, cformat.ErrIncomplete):
		return piece{text: text}, len(text)
	case err != nil:
		m.fatalf("printf: %v", err)
	case next.Verb == '%':
		return piece{text: "%"}, length
	case strings.IndexByte("cdiouxXeEfFgGaAs", next.Verb) < 0:
		return piece{text: text[:length]}, length
	}
	return next, length
}

// formatted compiles the arguments of printf or sprintf. The closure leaves the text on the scratch
// stack, and returns where it starts.
func (c *compiler) formatted(arguments []syntax.Expression) func() (start int) {
	m, source, operands, parsed := c.machine, c.text(arguments[0]), c.expressions(arguments[1:]), &format{}
	return func() int {
		text, base := source(), len(m.arguments)
		for _, operand := range operands {
			v := operand()
			m.arguments = append(m.arguments, v)
		}
		if text != parsed.source {
			parsed = m.parseFormat(text)
		}
		start := len(m.scratch)
		m.scratch = m.appendFormatted(m.scratch, parsed, m.arguments[base:])
		m.arguments = m.arguments[:base]
		return start
	}
}

func (m *machine) appendFormatted(out []byte, f *format, arguments []value) []byte {
	used := 0
	take := func(p *piece) value {
		if used++; used > len(arguments) {
			m.fatalf("not enough arguments to satisfy format string\n\t`%s'\n\t%*s ran out for this one",
				f.source, p.end+1, "^")
		}
		return arguments[used-1]
	}
	for i := range f.pieces {
		p := &f.pieces[i]
		if p.Verb == 0 {
			out = append(out, p.text...)
			continue
		}
		directive, err := p.Directive, error(nil)
		if p.argument > 0 {
			used = p.argument - 1
		}
		if directive.WidthStar {
			err = directive.SetWidth(int64(toInt(take(p).toNumber())))
		}
		if directive.PrecisionStar && err == nil {
			err = directive.SetPrecision(int64(toInt(take(p).toNumber())))
		}
		if err != nil {
			m.fatalf("printf: %v", err)
		}
		out = m.appendDirective(out, &directive, take(p))
		m.checkSize(len(out))
	}
	return out
}

func (m *machine) appendDirective(out []byte, d *cformat.Directive, v value) []byte {
	if d.Verb != 's' && d.Verb != 'c' {
		return appendNumeric(out, d, v.toNumber())
	}
	var text string
	if d.Verb == 'c' {
		text, d.Precision = m.character(v), -1
	} else {
		text = v.text
		if v.kind == numberKind {
			text = string(m.appendNumber(nil, v.number, m.conversionFormat)) // out may be m.digits
		}
	}
	if m.bytes {
		return d.AppendString(out, text)
	}
	return d.AppendCharacters(out, text)
}

func (m *machine) character(v value) string {
	number, numeric := v.numeric()
	switch code := toInt(number); {
	case !numeric && v.text != "":
		return v.text[:m.byteOffset(v.text, 1)]
	case m.bytes || code != int(rune(code)) || !utf8.ValidRune(rune(code)):
		return string([]byte{byte(code)})
	default:
		return string(rune(code))
	}
}

func appendNumeric(out []byte, d *cformat.Directive, number float64) []byte {
	signed := d.Verb == 'd' || d.Verb == 'i'
	switch {
	case !isFinite(number):
		text := nonFiniteText(number)
		if d.Verb < 'a' {
			text = strings.ToUpper(text)
		}
		return append(out, text...) // gawk ignores the width here
	case !signed && strings.IndexByte("ouxX", d.Verb) < 0:
	case number >= -1<<63 && number < 1<<63:
		return d.AppendInt(out, int64(number))
	case signed:
		d.Verb, d.Precision, number = 'f', 0, math.Trunc(number)
	case number > 0 && number < 1<<64:
		return d.AppendUint(out, uint64(number))
	default:
		d.Verb = 'g'
	}
	return d.AppendFloat(out, number)
}
