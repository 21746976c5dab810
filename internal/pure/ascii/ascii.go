// Package ascii classifies bytes, as C's ctype.h does in the C locale.
package ascii

// IsDigit reports whether c is one of 0 to 9.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsLetter reports whether c is one of a to z, in either case.
func IsLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsSpace reports whether c is a space, a tab, a newline, a vertical tab, a form feed or a carriage return.
func IsSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// IsPrint reports whether c is a space or a visible character.
func IsPrint(c byte) bool { return ' ' <= c && c <= '~' }
