package files

import (
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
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
		return `"` + wording.Escape(name, `"`, env.ByteLocale()) + `"`
	case "escape":
		return wording.Escape(name, " ", env.ByteLocale())
	case "locale":
		return wording.Cite(env, name)
	}
	return name
}
