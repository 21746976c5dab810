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

func (sh *shell) traceWords(words []string) {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quoteIfNeeded(word)
	}
	sh.trace(strings.Join(quoted, " "))
}

func traceValue(value string) string {
	if value == "" {
		return ""
	}
	return quoteIfNeeded(value)
}
