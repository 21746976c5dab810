package bash

import (
	"cmp"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
)

// conditional returns the status of [[ ]].
func (sh *shell) conditional(t *script.Test) int {
	switch t.Operator {
	case "(":
		return sh.conditional(t.X)
	case "!":
		if t.X.Left != nil {
			return statusOf(sh.primaryTest(t.X, "! ") != 0)
		}
		return statusOf(sh.conditional(t.X) != 0)
	case "&&", "||":
		if status := sh.conditional(t.X); (status == 0) == (t.Operator == "||") {
			return status
		}
		return sh.conditional(t.Y)
	}
	return sh.primaryTest(t, "")
}

// primaryTest tests one or two words. The negation is only for set -x to show.
func (sh *shell) primaryTest(t *script.Test, negation string) int {
	if _, subscript, rest := script.SplitReference(t.Left.Source); t.Operator == "-v" && subscript != nil && rest == "" {
		return statusOf(sh.isSet(t.Left.Source)) // so that the key is expanded once
	}
	left := sh.text(t.Left)
	if t.Right == nil {
		sh.traceTest(negation+t.Operator, cmp.Or(left, "''"))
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
	sh.traceTest(negation+cmp.Or(left, "''"), t.Operator, cmp.Or(right, "''"))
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
