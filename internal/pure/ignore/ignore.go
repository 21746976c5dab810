// Package ignore reads gitignore files, and says which of their rules decides about a path.
package ignore

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/glob"
)

// Rule is a line of an ignore file.
type Rule struct {
	// Source is the name given to [Parse], and Line counts from 1.
	Source string
	Line   int
	// Text is the line as check-ignore -v prints it.
	Text string
	// Negated is set if the rule starts with "!", and so keeps what it matches.
	Negated bool

	directoryOnly bool
	anchored      bool // it matches the whole path, not its last name
	pattern       *glob.Pattern
}

// Ignores reports whether r, which may be nil, is a rule that ignores what it matches.
func (r *Rule) Ignores() bool { return r != nil && !r.Negated }

// Rules is an ignore file. A nil *Rules has no rules.
type Rules struct{ rules []Rule }

// Parse reads an ignore file. No line is an error: a malformed pattern matches nothing.
func Parse(text []byte, source string) *Rules { return parse(text, source, false) }

// ParseFolded is Parse for rules that match letters of either case.
func ParseFolded(text []byte, source string) *Rules { return parse(text, source, true) }

func parse(text []byte, source string, foldCase bool) *Rules {
	rules, number := &Rules{}, 0
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		number++
		line = trimSpaces(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		if line != "" && line[0] != '#' {
			rule := NewRule(line, foldCase)
			rule.Source, rule.Line = source, number
			rules.Add(rule)
		}
	}
	return rules
}

// NewRule reads one pattern, such as a command line gives.
func NewRule(text string, foldCase bool) Rule {
	rule := Rule{Text: text}
	text, rule.Negated = strings.CutPrefix(text, "!")
	text, rule.directoryOnly = strings.CutSuffix(text, "/")
	rule.anchored = strings.Contains(text, "/")
	rule.pattern = glob.Compile(strings.TrimPrefix(text, "/"),
		glob.Options{Pathname: true, DoubleStar: true, Bytes: true, FoldCase: foldCase})
	return rule
}

// Add appends a rule, which overrides those before it.
func (r *Rules) Add(rule Rule) { r.rules = append(r.rules, rule) }

// trimSpaces removes the spaces that end a line, but for one after a backslash.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

// Match returns the last rule that matches a path below the file's directory, or nil.
func (r *Rules) Match(path string, isDir bool) *Rule {
	if r == nil {
		return nil
	}
	name := path[strings.LastIndexByte(path, '/')+1:]
	for i := range slices.Backward(r.rules) {
		rule, subject := &r.rules[i], name
		if rule.anchored {
			subject = path
		}
		if (isDir || !rule.directoryOnly) && rule.pattern.Match(subject) {
			return rule
		}
	}
	return nil
}

// Stack is the ignore files that apply in a directory. It is immutable, and nil is the empty one.
type Stack struct {
	outer  *Stack
	prefix string
	rules  *Rules
}

// Push returns s with a file that overrides it. dir is the file's directory, as a clean path from
// the root of the tree, which is "".
func (s *Stack) Push(dir string, rules *Rules) *Stack {
	if rules == nil || len(rules.rules) == 0 {
		return s
	}
	if dir != "" {
		dir += "/"
	}
	return &Stack{outer: s, prefix: dir, rules: rules}
}

// Match returns the rule that decides about a path from the root of the tree, or nil.
// It does not ask about the directories above: a walk does not enter one that is ignored.
func (s *Stack) Match(path string, isDir bool) *Rule {
	for ; s != nil; s = s.outer {
		if below, ok := strings.CutPrefix(path, s.prefix); ok {
			if rule := s.rules.Match(below, isDir); rule != nil {
				return rule
			}
		}
	}
	return nil
}
