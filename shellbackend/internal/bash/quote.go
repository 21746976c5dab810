package bash

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// shellSpecials are the characters that mean something to the shell anywhere in a word.
const shellSpecials = " \t\n'\"\\|&;()<>!{}*[?]^$`"

func singleQuote(text string) string {
	if text == "'" {
		return `\'`
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func needsDollarQuote(text string) bool {
	return !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) })
}

func dollarQuote(text string) string {
	quoted := []byte("$'")
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		if i := strings.IndexByte("\a\b\x1b\f\n\r\t\v\\'", text[0]); i >= 0 {
			quoted = append(quoted, '\\', `abEfnrtv\'`[i])
		} else if size = max(size, 1); needsDollarQuote(text[:size]) {
			quoted, size = fmt.Appendf(quoted, `\%03o`, text[0]), 1
		} else {
			quoted = append(quoted, text[:size]...)
		}
		text = text[size:]
	}
	return string(quoted) + "'"
}

// quote is ${name@Q}.
func quote(text string) string {
	if needsDollarQuote(text) {
		return dollarQuote(text)
	}
	return singleQuote(text)
}

func hasSpecials(text string) bool {
	return text == "" || text[0] == '#' || text[0] == '~' || strings.ContainsAny(text, shellSpecials) ||
		strings.Contains(text, "=~") || strings.Contains(text, ":~")
}

// quoteIfNeeded quotes as set -x does.
func quoteIfNeeded(text string) string {
	if hasSpecials(text) {
		return singleQuote(text)
	}
	if needsDollarQuote(text) {
		return dollarQuote(text)
	}
	return text
}

// doubleQuote quotes as declare -p does.
func doubleQuote(text string) string {
	if needsDollarQuote(text) {
		return dollarQuote(text)
	}
	return `"` + escape(text, "\"\\$`") + `"`
}

func quoteKey(key string) string {
	if hasSpecials(key) || needsDollarQuote(key) || key == "@" {
		return doubleQuote(key)
	}
	return key
}

// backslashQuote is printf's %q.
func backslashQuote(text string) string {
	switch {
	case text == "":
		return "''"
	case needsDollarQuote(text):
		return dollarQuote(text)
	case text[0] == '#' || text[0] == '~':
		return `\` + escape(text, shellSpecials+",")
	}
	return strings.NewReplacer("=~", `=\~`, ":~", `:\~`).Replace(escape(text, shellSpecials+","))
}
