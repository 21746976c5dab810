package cformat

import "strings"

// Escapes says which backslash escapes a tool knows, beyond \a \b \f \n \r \t \v and \\.
type Escapes uint

// The kinds of escape.
const (
	Octal       Escapes = 1 << iota // \NNN
	ZeroOctal                       // \0NNN
	Hex                             // \xHH
	Unicode                         // \uHHHH and \UHHHHHHHH
	Escape                          // \e and \E
	SmallEscape                     // \e
	DoubleQuote                     // \"
	Quotes                          // \" \' and \?
	Stop                            // \c ends all output
	Control                         // \cX
)

// The escapes of bash.
const (
	PrintfFormat   = Octal | Hex | Unicode | Escape | Quotes
	PrintfArgument = Octal | Echo // %b
	Echo           = ZeroOctal | Hex | Unicode | Escape | Stop
	DollarQuote    = PrintfFormat | Control // $'…'
)

// The escapes of coreutils.
const (
	EchoProgram   = Octal | ZeroOctal | Hex | SmallEscape | Stop
	PrintfProgram = Octal | Hex | Unicode | SmallEscape | DoubleQuote | Stop
)

// Expand appends text with its escapes expanded. stopped reports a \c, at which it ended.
func (e Escapes) Expand(out []byte, text string) (result []byte, stopped bool) {
	for !stopped {
		i := strings.IndexByte(text, '\\')
		if i < 0 {
			return append(out, text...), false
		}
		var length int
		out, length, stopped = e.AppendOne(append(out, text[:i]...), text[i:])
		text = text[i+length:]
	}
	return out, true
}

// AppendOne expands the escape at the start of text, which begins with a backslash, and returns
// its length. An unknown escape has length 1: only the backslash is appended.
func (e Escapes) AppendOne(out []byte, text string) (result []byte, length int, stopped bool) {
	if len(text) < 2 {
		return append(out, '\\'), 1, false
	}
	c := text[1]
	if i := strings.IndexByte(`abfnrtv\`, c); i >= 0 {
		return append(out, "\a\b\f\n\r\t\v\\"[i]), 2, false
	}
	switch {
	case c|0x20 == 'e' && e&Escape != 0, c == 'e' && e&SmallEscape != 0:
		return append(out, 0x1b), 2, false
	case (c == '"' || c == '\'' || c == '?') && e&Quotes != 0, c == '"' && e&DoubleQuote != 0:
		return append(out, c), 2, false
	case c == 'c' && e&Stop != 0:
		return out, 2, true
	case c == 'c' && e&Control != 0 && len(text) > 2:
		return appendControl(out, text)
	}
	value, length := e.number(text)
	switch {
	case length == 0:
		return append(out, '\\'), 1, false
	case c|0x20 == 'u':
		return appendCodePoint(out, value), length, false
	}
	return append(out, byte(value)), length, false
}

func appendControl(out []byte, text string) (result []byte, length int, stopped bool) {
	switch {
	case text[2] == '?':
		return append(out, 0x7f), 3, false
	case strings.HasPrefix(text[2:], `\\`):
		return append(out, '\\'&0x1f), 4, false
	}
	return append(out, text[2]&0x1f), 3, false
}

// number reads a numeric escape. Its length is 0 if text does not start with one.
func (e Escapes) number(text string) (value uint32, length int) {
	var first, most, base int
	switch c := text[1]; {
	case c == '0' && e&ZeroOctal != 0:
		first, most, base = 1, 4, 8
	case digitValue(c) < 8 && e&Octal != 0:
		first, most, base = 1, 3, 8
	case c == 'x' && e&Hex != 0:
		first, most, base = 2, 2, 16
	case c == 'u' && e&Unicode != 0:
		first, most, base = 2, 4, 16
	case c == 'U' && e&Unicode != 0:
		first, most, base = 2, 8, 16
	}
	for i := first; i < min(len(text), first+most) && digitValue(text[i]) < base; i++ {
		value, length = value*uint32(base)+uint32(digitValue(text[i])), i+1
	}
	return value, length
}

// appendCodePoint writes UTF-8 in its first form, as bash does: surrogates and up to 31 bits.
func appendCodePoint(out []byte, point uint32) []byte {
	switch {
	case point < 0x80:
		return append(out, byte(point))
	case point >= 1<<31:
		return out
	}
	size := 2
	for point >= 1<<(5*size+1) {
		size++
	}
	out = append(out, byte(0xff<<(8-size))|byte(point>>(6*(size-1))))
	for shift := 6 * (size - 2); shift >= 0; shift -= 6 {
		out = append(out, 0x80|byte(point>>shift)&0x3f)
	}
	return out
}

// digitValue returns 16 for a byte that is not a hexadecimal digit.
func digitValue(c byte) int {
	switch lower := c | 0x20; {
	case '0' <= c && c <= '9':
		return int(c - '0')
	case 'a' <= lower && lower <= 'f':
		return int(lower-'a') + 10
	}
	return 16
}
