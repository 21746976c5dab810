package bash

import (
	"strings"
	"unicode/utf8"
)

// trace prints a line of set -x.
func (sh *shell) trace(text string) {
	status, substituted := sh.status, sh.substituted
	sh.options.set(xtrace, false)
	prefix := sh.get("PS4")
	sh.attempt(toPrompt, func() { prefix = sh.expandPrompt(prefix) }) // a faulty PS4 ends nothing, even with set -e
	sh.options.set(xtrace, true)
	sh.status, sh.substituted = status, substituted
	if prefix != "" {
		_, size := utf8.DecodeRuneInString(prefix)
		prefix = strings.Repeat(prefix[:size], sh.traceLevel) + prefix
	}
	descriptor, ok := parseInteger(sh.get("BASH_XTRACEFD"))
	if !ok {
		descriptor = 2
	}
	_, _ = sh.files.Get(int(descriptor)).Write(sh.process.ctx, []byte(prefix+text+"\n")) // as for any message
}

func traceValue(value string) string {
	if value == "" {
		return ""
	}
	return quoteIfNeeded(value)
}

// traceCommand shows a declaration's array literals on lines of their own, before the command.
func (sh *shell) traceCommand(args []string, literals map[int][]element) {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = quoteIfNeeded(arg)
		if elements, ok := literals[len(args)-i]; ok {
			sh.trace(arg + traceElements(elements))
			quoted[i] = strings.TrimRight(arg, "+=")
		}
	}
	sh.trace(strings.Join(quoted, " "))
}

func traceElements(elements []element) string {
	items := make([]string, len(elements))
	for i, e := range elements {
		items[i] = singleQuote(e.value)
		if e.subscript != nil {
			items[i] = "[" + singleQuote(strings.Trim(e.subscript.Source, `'"`)) + "]=" + items[i]
		}
	}
	return "(" + strings.Join(items, " ") + ")"
}
