package wording

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsPrintable is the C library's iswprint in a UTF-8 locale.
func IsPrintable(r rune) bool { return unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co) }

// Escape writes C's escapes for what cannot be printed, and a backslash before each backslash and
// each special character. With asciiOnly, as in the C locale, nothing past ASCII can be printed.
func Escape(text, special string, asciiOnly bool) string {
	text = strings.ReplaceAll(text, `\`, `\\`)
	for _, character := range special {
		text = strings.ReplaceAll(text, string(character), `\`+string(character))
	}
	return ReplaceUnprintable(text, asciiOnly, escapeByte)
}

// ReplaceUnprintable replaces each byte of each character that cannot be printed.
func ReplaceUnprintable(text string, asciiOnly bool, replace func(c byte) string) string {
	var shown strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if IsPrintable(r) && (r < utf8.RuneSelf || size > 1 && !asciiOnly) {
			shown.WriteString(text[:size])
		} else {
			for _, c := range []byte(text[:size]) {
				shown.WriteString(replace(c))
			}
		}
		text = text[size:]
	}
	return shown.String()
}

// Octal spells a byte as \ooo.
func Octal(c byte) string { return fmt.Sprintf(`\%03o`, c) }

func escapeByte(c byte) string {
	if '\a' <= c && c <= '\r' {
		return `\` + string("abtnvfr"[c-'\a'])
	}
	return Octal(c)
}
