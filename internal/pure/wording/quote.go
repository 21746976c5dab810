package wording

import (
	"strings"
	"unicode/utf8"
)

// Quote quotes a file name for a message, as coreutils does: 'a b', "it's", 'a'$'\n'.
func Quote(name string) string {
	if strings.Contains(name, "'") && !strings.ContainsAny(name, "\"$`\\!") && printable(name) {
		return `"` + name + `"`
	}
	var quoted strings.Builder
	quoted.WriteByte('\'')
	escaping := false
	for len(name) > 0 {
		_, size := utf8.DecodeRuneInString(name)
		character := name[:size]
		name = name[size:]
		switch {
		case character == "'":
			quoted.WriteString(`'\''`)
			escaping = false
		case printable(character):
			if escaping {
				quoted.WriteString("''")
			}
			quoted.WriteString(character)
			escaping = false
		default:
			if !escaping {
				quoted.WriteString(`'$'`)
			}
			quoted.WriteString(ReplaceUnprintable(character, false, escapeByte))
			escaping = true
		}
	}
	quoted.WriteByte('\'')
	return quoted.String()
}

// QuoteIfNeeded is [Quote] for a name that a shell would not take as it is.
func QuoteIfNeeded(name string) string {
	if name == "" || name[0] == '#' || name[0] == '~' || !printable(name) ||
		strings.ContainsAny(name, " !\"$&'()*:;<=>?[\\^`|") {
		return Quote(name)
	}
	return name
}

// QuoteWord is [QuoteIfNeeded] for a word that no colon follows, and so may hold one.
func QuoteWord(word string) string {
	if plain := strings.ReplaceAll(word, ":", "_"); QuoteIfNeeded(plain) == plain {
		return word
	}
	return Quote(word)
}

// Locale is what [Cite] needs of a command's environment.
type Locale interface{ ByteLocale() bool }

// Cite quotes a value for a message, in the locale's quotation marks: ‘a\tb’.
func Cite(locale Locale, text string) string {
	opening, closing, bytes := "‘", "’", locale.ByteLocale()
	if bytes {
		opening, closing = "'", "'"
	}
	return opening + Escape(text, closing, bytes) + closing
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !IsPrintable(r) })
}
