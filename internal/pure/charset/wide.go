package charset

import (
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = 0xfeff

// wide is UTF-16 or UTF-32. If marked, a byte-order mark is still to be read or written.
type wide struct {
	size        int
	big, marked bool
}

func (w wide) open() *Codec { return &Codec{Decode: w.decode, Encode: w.encode} }

func (w *wide) shift(i int) int {
	if w.big {
		i = w.size - 1 - i
	}
	return 8 * i
}

func (w *wide) unit(text []byte) (unit rune) {
	for i := range w.size {
		unit |= rune(text[i]) << w.shift(i)
	}
	return unit
}

func (w *wide) decode(text []byte) (rune, int) {
	if len(text) < w.size {
		return Invalid, 0
	}
	if w.marked {
		w.marked = false
		for _, w.big = range []bool{true, false} {
			if w.unit(text) == byteOrderMark {
				return Mark, w.size
			}
		}
	}
	first := w.unit(text)
	switch {
	case utf8.ValidRune(first):
		return first, w.size
	case w.size == 2 && len(text) < 4:
		return Invalid, 0
	case w.size == 2:
		if r := utf16.DecodeRune(first, w.unit(text[2:])); r != utf8.RuneError {
			return r, 4
		}
	}
	return Invalid, w.size
}

func (w *wide) encode(out []byte, r rune) ([]byte, bool) {
	if w.marked {
		w.marked, out = false, w.appendUnit(out, byteOrderMark)
	}
	if w.size == 2 && r > 0xffff {
		high, low := utf16.EncodeRune(r)
		return w.appendUnit(w.appendUnit(out, high), low), true
	}
	return w.appendUnit(out, r), true
}

func (w *wide) appendUnit(out []byte, unit rune) []byte {
	for i := range w.size {
		out = append(out, byte(unit>>w.shift(i)))
	}
	return out
}
