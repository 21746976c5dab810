package cformat

import (
	"bytes"
	"math"
	"slices"
	"strconv"
)

// AppendInt appends value by one of the verbs d, i, o, u, x and X. Any other verb is taken as d.
func (d *Directive) AppendInt(out []byte, value int64) []byte {
	switch {
	case d.unsigned() || value >= 0:
		return d.appendInteger(out, uint64(value), false)
	default:
		return d.appendInteger(out, -uint64(value), true)
	}
}

// AppendUint is AppendInt for a value that has no sign.
func (d *Directive) AppendUint(out []byte, value uint64) []byte {
	return d.appendInteger(out, value, false)
}

func (d *Directive) unsigned() bool {
	return d.Verb == 'u' || d.Verb == 'o' || d.Verb == 'x' || d.Verb == 'X'
}

func (d *Directive) appendInteger(out []byte, magnitude uint64, negative bool) []byte {
	start, base := len(out), 10
	switch d.Verb {
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
		if d.Alternate && magnitude != 0 {
			out = append(out, "0x"...)
		}
	}
	if !d.unsigned() {
		out = d.appendSign(out, negative)
	}
	digits := len(out)
	if magnitude != 0 || d.Precision != 0 {
		out = strconv.AppendUint(out, magnitude, base)
	}
	out = insertRepeated(out, digits, '0', d.Precision-(len(out)-digits))
	if d.Verb == 'o' && d.Alternate && (len(out) == digits || out[digits] != '0') {
		out = slices.Insert(out, digits, '0')
	}
	return d.finish(out, start, digits, d.Zero && d.Precision < 0)
}

func (d *Directive) appendSign(out []byte, negative bool) []byte {
	switch {
	case negative:
		return append(out, '-')
	case d.Plus:
		return append(out, '+')
	case d.Space:
		return append(out, ' ')
	}
	return out
}

// finish gives the number at out[start:] its case and its width. Zeros go in at digits.
func (d *Directive) finish(out []byte, start, digits int, zeros bool) []byte {
	if 'A' <= d.Verb && d.Verb <= 'Z' {
		copy(out[start:], bytes.ToUpper(out[start:]))
	}
	missing := d.Width - (len(out) - start)
	switch {
	case d.Left:
		return appendRepeated(out, ' ', missing)
	case zeros:
		return insertRepeated(out, digits, '0', missing)
	}
	return insertRepeated(out, start, ' ', missing)
}

func insertRepeated(out []byte, at int, c byte, count int) []byte {
	if count <= 0 {
		return out
	}
	out = appendRepeated(out, c, count)
	copy(out[at+count:], out[at:])
	appendRepeated(out[:at], c, count)
	return out
}

// AppendFloat appends value by one of the verbs a, e, f and g, or their capitals.
func (d *Directive) AppendFloat(out []byte, value float64) []byte {
	negative := math.Signbit(value)
	switch {
	case math.IsNaN(value):
		return d.appendWord(out, "nan", negative)
	case math.IsInf(value, 0):
		return d.appendWord(out, "inf", negative)
	default:
		return d.appendReal(out, magnitude{short: math.Abs(value)}, negative)
	}
}

func (d *Directive) appendWord(out []byte, word string, negative bool) []byte {
	return d.finish(append(d.appendSign(out, negative), word...), len(out), 0, false)
}

func (d *Directive) appendReal(out []byte, value magnitude, negative bool) []byte {
	start := len(out)
	out = d.appendSign(out, negative)
	digits, precision, marker := len(out), d.Precision, byte('e')
	if precision < 0 {
		precision = 6
	}
	switch verb := d.Verb | 0x20; verb {
	case 'a':
		out, digits, marker = value.appendHex(out, d.Precision), digits+len("0x"), 'p'
	case 'e', 'f':
		out = value.appendDecimal(out, verb, precision)
	default:
		out = d.appendGeneral(out, value, max(precision, 1))
	}
	if d.Alternate && bytes.IndexByte(out[digits:], '.') < 0 {
		out = slices.Insert(out, exponentStart(out, digits, marker), '.')
	}
	return d.finish(out, start, digits, d.Zero)
}

// appendGeneral is %g: the exponent after rounding chooses between %e and %f.
func (d *Directive) appendGeneral(out []byte, value magnitude, significant int) []byte {
	start := len(out)
	out = value.appendDecimal(out, 'e', significant-1)
	exponent, _ := strconv.Atoi(string(out[exponentStart(out, start, 'e')+1:])) // we have just written it
	if -4 <= exponent && exponent < significant {
		out = value.appendDecimal(out[:start], 'f', significant-1-exponent)
	}
	if d.Alternate || bytes.IndexByte(out[start:], '.') < 0 {
		return out
	}
	end := exponentStart(out, start, 'e')
	kept := bytes.TrimSuffix(bytes.TrimRight(out[:end], "0"), []byte("."))
	return slices.Delete(out, len(kept), end)
}

func exponentStart(out []byte, from int, marker byte) int {
	if i := bytes.IndexByte(out[from:], marker); i >= 0 {
		return from + i
	}
	return len(out)
}
