package page

import (
	"fmt"
	"unicode/utf8"
)

// text is a string of any bytes. In JSON, a byte that is not UTF-8 becomes the lone surrogate U+DC00 plus
// its value, which no valid text has. So the page can show that byte, and name the same path back.
type text string

func (t text) MarshalJSON() ([]byte, error) {
	encoded := make([]byte, 0, len(t)+2)
	encoded = append(encoded, '"')
	for rest := string(t); rest != ""; {
		character, size := utf8.DecodeRuneInString(rest)
		switch {
		case character == utf8.RuneError && size == 1:
			encoded = fmt.Appendf(encoded, `\udc%02x`, rest[0])
		case character == '\t':
			encoded = append(encoded, `\t`...)
		case character < ' ':
			encoded = fmt.Appendf(encoded, `\u%04x`, character)
		case character == '"' || character == '\\':
			encoded = append(encoded, '\\', rest[0])
		default:
			encoded = append(encoded, rest[:size]...)
		}
		rest = rest[size:]
	}
	return append(encoded, '"'), nil
}

// head returns up to limit bytes from the start of a string, and splits no character.
func head(whole string, limit int) string {
	if len(whole) <= limit {
		return whole
	}
	end := limit
	for end > limit-utf8.UTFMax && !utf8.RuneStart(whole[end]) {
		end--
	}
	return whole[:end]
}
