package cformat

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// The shape of x86's long double.
const (
	longBits        = 64
	longMaxExponent = 16384
	longMinExponent = -16445
)

// Long is C's long double, in which bash's printf and seq compute. It is why printf '%.20f' 0.1
// shows no error. The zero Long is 0.
type Long struct {
	value big.Float
	nan   bool
}

// NewLong rounds value to a Long.
func NewLong(value *big.Float) *Long {
	long := &Long{}
	long.value.SetPrec(longBits).Set(value)
	return long
}

// LongOf returns an integer as a Long, which holds it exactly.
func LongOf(value int64) *Long { return NewLong(new(big.Float).SetInt64(value)) }

// Big returns the value, or nil if it is not a number.
func (l *Long) Big() *big.Float {
	if l.nan {
		return nil
	}
	return &l.value
}

// ParseLong reads the longest number at the start of text as strtold does: blanks, a sign, then
// decimal or hexadecimal digits, inf or nan. With no number there, it returns 0 and length 0.
func ParseLong(text string) (value *Long, length int) {
	start := len(text) - len(strings.TrimLeft(text, " \t\n\v\f\r"))
	i := skipSign(text, start)
	value = &Long{}
	for _, word := range [...]string{"infinity", "inf", "nan"} {
		if len(text)-i >= len(word) && strings.EqualFold(text[i:i+len(word)], word) {
			value.value.SetInf(text[start] == '-')
			value.nan = word == "nan"
			return value, i + len(word)
		}
	}
	base, mantissaEnd, marker := 10, skipMantissa(text, i, 10), byte('e')
	if len(text)-i > 2 && text[i] == '0' && text[i+1]|0x20 == 'x' && skipMantissa(text, i+2, 16) > i+2 {
		base, mantissaEnd, marker = 0, skipMantissa(text, i+2, 16), 'p'
	}
	if mantissaEnd == i {
		return value, 0
	}
	end, exponent := mantissaEnd, 0
	if end < len(text) && text[end]|0x20 == marker {
		if first := skipSign(text, end+1); skipDigits(text, first, 10) > first {
			end = skipDigits(text, first, 10)
			exponent, _ = strconv.Atoi(text[mantissaEnd+1 : end]) // it saturates
		}
	}
	const farOutOfRange = 1 << 20
	exponent = max(-farOutOfRange, min(exponent, farOutOfRange))
	value.set(text[start:mantissaEnd]+string(marker)+strconv.Itoa(exponent), base)
	return value, end
}

func (l *Long) set(number string, base int) {
	// Parsing rounds more than once, so it is given bits to spare. The syntax has been checked.
	wide, _, err := big.ParseFloat(number, base, 4*longBits, big.ToNearestEven)
	switch {
	case err != nil || wide.MantExp(nil) > longMaxExponent:
		l.value.SetInf(number[0] == '-')
	case wide.MantExp(nil) < longMinExponent:
		l.value.SetFloat64(math.Copysign(0, float64(wide.Sign())))
	default:
		l.value.SetPrec(longBits).Set(wide)
	}
}

func skipSign(text string, i int) int {
	if i < len(text) && (text[i] == '+' || text[i] == '-') {
		return i + 1
	}
	return i
}

func skipDigits(text string, i, base int) int {
	for i < len(text) && digitValue(text[i]) < base {
		i++
	}
	return i
}

func skipMantissa(text string, start, base int) int {
	end := skipDigits(text, start, base)
	if end < len(text) && text[end] == '.' {
		if end = skipDigits(text, end+1, base); end == start+1 {
			return start
		}
	}
	return end
}

// AppendLong is AppendFloat for a long double.
func (d *Directive) AppendLong(out []byte, value *Long) []byte {
	negative := value.value.Signbit()
	switch {
	case value.nan:
		return d.appendWord(out, "nan", negative)
	case value.value.IsInf():
		return d.appendWord(out, "inf", negative)
	default:
		return d.appendReal(out, magnitude{long: new(big.Float).Abs(&value.value)}, negative)
	}
}

// magnitude is a finite number with no sign: long if that is set, and short otherwise.
type magnitude struct {
	short float64
	long  *big.Float
}

func (m magnitude) appendDecimal(out []byte, verb byte, precision int) []byte {
	if m.long != nil {
		return m.long.Append(out, verb, precision)
	}
	return strconv.AppendFloat(out, m.short, verb, precision, 64)
}

// appendHex is %a. The C library puts one bit before the point for a double, and four for a long.
func (m magnitude) appendHex(out []byte, precision int) []byte {
	value, leadingBits := m.long, 4
	if value == nil {
		value, leadingBits = big.NewFloat(m.short), 1
	}
	const fractionDigits = 15
	exponent, kept := 0, fractionDigits
	if precision >= 0 {
		kept = min(precision, kept)
	}
	if value.Sign() != 0 {
		exponent = value.MantExp(nil) - leadingBits
	}
	rounded := new(big.Float).SetPrec(uint(leadingBits + 4*kept)).Set(value)
	if leadingBits == 4 && rounded.MantExp(nil) > exponent+leadingBits {
		exponent += 4
	}
	bits, _ := rounded.SetMantExp(rounded, 4*fractionDigits-exponent).Uint64()
	digits := insertRepeated(strconv.AppendUint(nil, bits, 16), 0, '0', fractionDigits*int(1-min(bits, 1)))
	fraction := strings.TrimRight(string(digits[1:]), "0")
	out = append(out, '0', 'x', digits[0])
	if fraction != "" || precision > 0 {
		out = appendRepeated(append(append(out, '.'), fraction...), '0', precision-len(fraction))
	}
	out = append(out, 'p')
	if exponent >= 0 {
		out = append(out, '+')
	}
	return strconv.AppendInt(out, int64(exponent), 10)
}
