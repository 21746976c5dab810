package files

import (
	"cmp"
	"path"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/sqlfs"
)

// palette holds the colours of ls --color=always. A nil palette paints nothing.
type palette struct {
	// codes is keyed as LS_COLORS is: by two letters for a type, or by "*.suffix".
	codes   map[string]string
	started bool
}

const defaultColors = "di=01;34:ln=01;36:pi=33:so=01;35:bd=01;33:cd=01;33:ex=01;32:" +
	"su=37;41:sg=30;43:st=37;44:ow=34;42:tw=30;42:"

func newPalette(env *command.Env) *palette {
	custom, terminal := env.Getenv("LS_COLORS"), env.Getenv("TERM")
	if custom == "" && env.Getenv("COLORTERM") == "" && (terminal == "" || terminal == "dumb") {
		return nil
	}
	return &palette{codes: parseColors(defaultColors + custom)}
}

func parseColors(list string) map[string]string {
	codes := map[string]string{}
	for entry := range strings.SplitSeq(list, ":") {
		key, code, _ := strings.Cut(entry, "=")
		codes[key] = code
	}
	return codes
}

func (p *palette) paint(text string, file sqlfs.Entry, dangling bool) string {
	if p == nil {
		return text
	}
	code := p.codes[colorKey(file)]
	if dangling {
		code = cmp.Or(p.codes["or"], code)
	}
	if code == "" {
		return text
	}
	const reset = "\x1b[0m"
	text = "\x1b[" + code + "m" + text + reset
	if !p.started {
		text, p.started = reset+text, true
	}
	return text
}

func colorKey(file sqlfs.Entry) string {
	switch mode := file.Mode; {
	case mode.IsDir() && mode&sqlfs.Sticky != 0 && mode&0o002 != 0:
		return "tw"
	case mode.IsDir() && mode&0o002 != 0:
		return "ow"
	case mode.IsDir() && mode&sqlfs.Sticky != 0:
		return "st"
	case !mode.IsRegular():
		return [...]string{1: "pi", 2: "cd", 4: "di", 6: "bd", 10: "ln", 12: "so", 15: ""}[mode.Type()>>12]
	case mode&sqlfs.SetUID != 0:
		return "su"
	case mode&sqlfs.SetGID != 0:
		return "sg"
	case mode&0o111 != 0:
		return "ex"
	}
	return "*" + path.Ext(file.Name)
}
