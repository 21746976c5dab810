package bash

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// expandPrompt expands PS4, and ${name@P}.
func (sh *shell) expandPrompt(prompt string) string {
	var decoded strings.Builder
	for {
		before, after, found := strings.Cut(prompt, `\`)
		decoded.WriteString(before)
		if !found {
			break
		}
		text, size := sh.promptEscape(after)
		decoded.WriteString(text)
		prompt = after[size:]
	}
	sh.descend()
	defer func() { sh.depth-- }()
	return sh.text(script.ParseDocument(decoded.String()))
}

// promptEscape decodes what follows a backslash, and returns how much of it that took.
func (sh *shell) promptEscape(after string) (text string, size int) {
	const quotable = "\\$`"
	if after == "" {
		return `\`, 0
	}
	if i := strings.IndexByte("dtT@A", after[0]); i >= 0 {
		return sh.formatTime([...]string{"%a %b %d", "%H:%M:%S", "%I:%M:%S", "%I:%M %p", "%H:%M"}[i], time.Now()), 1
	}
	if i := strings.IndexByte(`$[]!#lvVu\`, after[0]); i >= 0 {
		return [...]string{"#", "", "", "1", "1", "tty", "5.2", "5.2.15", "root", `\`}[i], 1
	}
	switch after[0] {
	case 'a', 'e', 'n', 'r', '0', '1', '2', '3':
		decoded, size, _ := cformat.PrintfFormat.AppendOne(nil, `\`+after)
		return string(decoded), size - 1
	case 'D':
		if format, _, found := strings.Cut(after, "}"); found && strings.HasPrefix(format, "D{") {
			return escape(sh.formatTime(cmp.Or(format[2:], "%X"), time.Now()), quotable), len(format) + 1
		}
	case 'h', 'H':
		return escape(sh.get("HOSTNAME"), quotable), 1
	case 'j':
		return strconv.Itoa(len(sh.visibleJobs())), 1
	case 's':
		return escape(path.Base(sh.name), quotable), 1
	case 'w':
		return escape(sh.abbreviate(sh.get("PWD")), quotable), 1
	case 'W':
		return escape(path.Base(sh.abbreviate(sh.get("PWD"))), quotable), 1
	}
	return `\`, 0
}

func (sh *shell) formatTime(format string, moment time.Time) string {
	zone, _ := exportedValue(sh.vars.Get("TZ"))
	return datetime.Format(format, moment.In(datetime.Zone(zone)))
}
