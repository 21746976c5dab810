package files

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wording"
)

// quoteName quotes by one of the styles of ls --quoting-style.
func quoteName(env *command.Env, style, name string) string {
	switch style {
	case "shell", "shell-escape":
		if wording.QuoteWord(name) == name {
			return name
		}
		return quoteName(env, style+"-always", name)
	case "shell-always":
		if quoted := wording.Quote(name); quoted[0] == '"' {
			return quoted
		}
		return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	case "shell-escape-always":
		return wording.Quote(name)
	case "c":
		return `"` + escapeName(env, name, `"`) + `"`
	case "escape":
		return escapeName(env, name, " ")
	case "locale":
		return wording.Cite(env, name)
	}
	return name
}

// escapeName writes C's escapes, and a backslash before special.
func escapeName(env *command.Env, name, special string) string {
	name = strings.ReplaceAll(strings.ReplaceAll(name, `\`, `\\`), special, `\`+special)
	return replaceUnprintable(env, name, func(c byte) string {
		if '\a' <= c && c <= '\r' {
			return `\` + string("abtnvfr"[c-'\a'])
		}
		return octalEscape(c)
	})
}

func octalEscape(c byte) string { return fmt.Sprintf(`\%03o`, c) }

// replaceUnprintable replaces each byte of each character that the locale cannot show.
func replaceUnprintable(env *command.Env, name string, replace func(byte) string) string {
	var shown strings.Builder
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if unicode.IsGraphic(r) && (r < utf8.RuneSelf || size > 1 && !env.ByteLocale()) {
			shown.WriteString(name[:size])
		} else {
			for _, c := range []byte(name[:size]) {
				shown.WriteString(replace(c))
			}
		}
		name = name[size:]
	}
	return shown.String()
}

func displayWidth(text string) int { return utf8.RuneCountInString(text) }
