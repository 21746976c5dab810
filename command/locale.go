package command

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// ByteLocale reports whether the locale is C or POSIX, in which each byte is a character.
// Any other locale is C.UTF-8.
func (env *Env) ByteLocale() bool {
	locale := cmp.Or(env.Getenv("LC_ALL"), env.Getenv("LC_CTYPE"), env.Getenv("LANG"))
	return locale == "C" || locale == "POSIX"
}

// Cite quotes a value for a message, in the locale's quotation marks: ‘a\tb’.
func (env *Env) Cite(text string) string {
	opening, closing, bytes := "‘", "’", env.ByteLocale()
	if bytes {
		opening, closing = "'", "'"
	}
	var cited strings.Builder
	for len(text) > 0 {
		_, size := utf8.DecodeRuneInString(text)
		switch character := text[:size]; {
		case character == `\` || character == closing:
			cited.WriteString(`\` + character)
		case !printable(character) || bytes && size > 1:
			writeEscapes(&cited, character)
		default:
			cited.WriteString(character)
		}
		text = text[size:]
	}
	return opening + cited.String() + closing
}
