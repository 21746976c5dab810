package awk

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

type kind uint8

const (
	// An unset value is both 0 and "".
	unset kind = iota
	numberKind
	stringKind
	// Text from outside the program compares as a number if it looks like one.
	inputKind
	regexKind
)

type value struct {
	kind   kind
	number float64
	text   string
}

func numberValue(number float64) value { return value{kind: numberKind, number: number} }
func integerValue(number int) value    { return numberValue(float64(number)) }
func stringValue(text string) value    { return value{kind: stringKind, text: text} }
func inputValue(text string) value     { return value{kind: inputKind, text: text} }

func truthNumber(truth bool) float64 {
	if truth {
		return 1
	}
	return 0
}

func (v value) toNumber() float64 {
	if v.kind <= numberKind {
		return v.number
	}
	return leadingNumber(v.text)
}

// numeric returns the value as a number, and whether it compares as one.
func (v value) numeric() (float64, bool) {
	if v.kind == inputKind {
		return parseNumber(v.text)
	}
	return v.number, v.kind <= numberKind
}

func (v value) isTrue() bool {
	if number, ok := v.numeric(); ok {
		return number != 0
	}
	return v.text != ""
}

func leadingNumber(text string) float64 {
	number, _ := parseNumber(text)
	return number
}

// parseNumber reads the number that opens text, and reports whether only blanks surround it.
func parseNumber(text string) (number float64, whole bool) {
	for text != "" && ascii.IsSpace(text[0]) {
		text = text[1:]
	}
	for text != "" && ascii.IsSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	sign, signed := 1.0, text != "" && (text[0] == '-' || text[0] == '+')
	if signed {
		if text[0] == '-' {
			sign = -1
		}
		text = text[1:]
	}
	number, length := syntax.ScanDecimal(text)
	switch {
	case length > 0:
		return sign * number, length == len(text)
	case signed && strings.EqualFold(text, "inf"): // without a sign these are words
		return sign * math.Inf(1), true
	case signed && strings.EqualFold(text, "nan"):
		return math.Copysign(math.NaN(), sign), true
	}
	return 0, false
}

// toInt truncates a number, and keeps it far from overflow.
func toInt(number float64) int {
	const bound = 1 << 53
	if math.IsNaN(number) {
		return 0
	}
	return int(max(-bound, min(number, bound)))
}

func isFinite(number float64) bool { return number-number == 0 } // NaN for infinities

func nonFiniteText(number float64) string {
	sign := "+"
	if math.Signbit(number) {
		sign = "-"
	}
	if math.IsNaN(number) {
		return sign + "nan"
	}
	return sign + "inf"
}

// appendNumber appends an integer as such, and any other number by format: CONVFMT or OFMT.
func (m *machine) appendNumber(out []byte, number float64, format *cell) []byte {
	switch {
	case math.Abs(number) < 1<<63 && number == float64(int64(number)):
		return strconv.AppendInt(out, int64(number), 10)
	case !isFinite(number):
		return append(out, nonFiniteText(number)...)
	case number == math.Trunc(number):
		return strconv.AppendFloat(out, number, 'f', 0, 64)
	case format.text == defaultNumberFormat || m.converting:
		return strconv.AppendFloat(out, number, 'g', 6, 64)
	}
	m.converting = true // the format may be "%s"
	out = m.appendFormatted(out, m.parseFormat(format.text), []value{numberValue(number)})
	m.converting = false
	return out
}

func (m *machine) toString(v value) string {
	if v.kind != numberKind {
		return v.text
	}
	return m.numberText(v.number)
}

func (m *machine) numberText(number float64) string {
	m.digits = m.appendNumber(m.digits[:0], number, m.conversionFormat)
	return string(m.digits)
}

// operands returns two numbers that are ordered as a and b are.
func (m *machine) operands(a, b value) (float64, float64) {
	if a.kind != stringKind && b.kind != stringKind {
		if x, ok := a.numeric(); ok {
			if y, ok := b.numeric(); ok {
				return x, y
			}
		}
	}
	return float64(m.compareText(m.toString(a), m.toString(b))), 0
}

func (m *machine) compareText(a, b string) int {
	if m.ignoreCase {
		a, b = m.toLower(a), m.toLower(b)
	}
	return cmp.Compare(a, b)
}
