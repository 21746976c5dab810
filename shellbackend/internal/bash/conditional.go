package bash

import (
	"cmp"
	"strings"

	"github.com/computerfs/computerfs/internal/regex"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
)

// conditional returns the status of [[ ]].
func (sh *shell) conditional(t *script.Test) int {
	switch t.Operator {
	case "(":
		return sh.conditional(t.X)
	case "!":
		return statusOf(sh.conditional(t.X) != 0)
	case "&&", "||":
		if status := sh.conditional(t.X); (status == 0) == (t.Operator == "||") {
			return status
		}
		return sh.conditional(t.Y)
	}
	if _, subscript, rest := script.SplitReference(t.Left.Source); t.Operator == "-v" && subscript != nil && rest == "" {
		return statusOf(sh.isSet(t.Left.Source)) // so that the key is expanded once
	}
	left := sh.text(t.Left)
	if t.Right == nil {
		sh.traceTest(t.Operator, cmp.Or(left, "''"))
		return statusOf(sh.unaryTest(t.Operator, left))
	}
	specials := ""
	switch t.Operator {
	case "=", "==", "!=":
		specials = patternSpecials
	case "=~":
		specials = regexSpecials
	}
	right := sh.escaped(t.Right, specials)
	sh.traceTest(cmp.Or(left, "''"), t.Operator, cmp.Or(right, "''"))
	return sh.compare(left, t.Operator, right)
}

func (sh *shell) traceTest(words ...string) {
	if sh.options.has(xtrace) {
		sh.trace("[[ " + strings.Join(words, " ") + " ]]")
	}
}

func (sh *shell) compare(left, operator, right string) int {
	switch {
	case operator == "=~":
		return sh.matchRegex(left, right)
	case operator[len(operator)-1] == '=':
		return statusOf(sh.matchesPattern(right, left) == (operator != "!="))
	case isNumericTest(operator):
		holds := false
		sh.calculating("[[", func() { holds = compareNumbers(sh.evaluate(left), operator, sh.evaluate(right)) })
		return statusOf(holds)
	}
	return statusOf(sh.binaryTest(left, operator, right))
}

type regexKey struct {
	pattern         string
	foldCase, bytes bool
}

// cachedRegexes is how many compiled expressions are kept.
const cachedRegexes = 64

func (w *world) compileRegex(key regexKey) (*regex.Regexp, error) {
	w.mutex.Lock()
	compiled := w.regexes[key]
	w.mutex.Unlock()
	if compiled != nil {
		return compiled, nil
	}
	compiled, err := regex.Compile(key.pattern,
		regex.Options{Syntax: regex.Extended, FoldCase: key.foldCase, Bytes: key.bytes})
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.regexes == nil || len(w.regexes) >= cachedRegexes {
		w.regexes = map[regexKey]*regex.Regexp{}
	}
	w.regexes[key] = compiled
	return compiled, err
}

func (sh *shell) matchRegex(text, pattern string) int {
	compiled, err := sh.world.compileRegex(regexKey{pattern, sh.options.has(nocasematch), sh.bytewise()})
	if err != nil {
		return statusUsage
	}
	offsets := compiled.FindStringAt(text, 0)
	if err := compiled.Err(); err != nil {
		sh.warnf("[[: %s", err)
		return statusUsage
	}
	groups := make([]string, len(offsets)/2)
	for i := range groups {
		if offsets[2*i] >= 0 {
			groups[i] = text[offsets[2*i]:offsets[2*i+1]]
		}
	}
	sh.setArray("BASH_REMATCH", groups)
	return statusOf(offsets != nil)
}
