package pretty

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Wrap breaks lines at white space to fit a width, unless it is 0, and indents the first line and the
// rest. A line that starts with a letter or digit is joined to the one before.
func Wrap(text string, width, firstIndent, indent int) string {
	var wrapped strings.Builder
	if width <= 0 {
		for line := range strings.Lines(text) {
			wrapped.WriteString(strings.Repeat(" ", firstIndent) + line)
			firstIndent = indent
		}
		return wrapped.String()
	}
	// gap is the white space before the next word, which a break takes the place of.
	margin, column, gap, fresh := firstIndent, firstIndent, "", true
	breakLine := func() {
		wrapped.WriteByte('\n')
		margin, column, gap, fresh = indent, indent, "", true
	}
	for {
		word := text
		if at := strings.IndexAny(text, " \t\r\n"); at >= 0 {
			word = text[:at]
		}
		end := column + VisibleWidth(word)
		if end > width && !fresh {
			breakLine()
			continue
		}
		if fresh && text == "" {
			return wrapped.String()
		}
		if fresh {
			wrapped.WriteString(strings.Repeat(" ", margin))
		}
		wrapped.WriteString(gap + word)
		if len(word) == len(text) {
			return wrapped.String()
		}
		gap, text = text[len(word):][:1], text[len(word)+1:]
		column, fresh = end+1, false
		switch {
		case gap == "\t":
			column = end + 8 - end%8
		case gap != "\n":
		case strings.HasPrefix(text, "\n"):
			wrapped.WriteByte('\n')
			text = text[1:]
			breakLine()
		case text == "" || text[0] >= utf8.RuneSelf || !unicode.IsLetter(rune(text[0])) && !unicode.IsDigit(rune(text[0])):
			text = text[min(len(text)-len(strings.TrimLeft(text, " \t\r")), 1):] // git takes it for the gap
			breakLine()
		default:
			wrapped.WriteByte(' ') // git puts it in before it sees whether the next word fits
			gap = ""
		}
	}
}
