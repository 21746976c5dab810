// Package glob matches the wildcard patterns of bash, fnmatch and git.
//
// No pattern is invalid: an unclosed bracket or group stands for itself. A byte that is not valid
// UTF-8 is one character. Matching takes polynomial time.
package glob

import (
	"strings"
	"unicode/utf8"
)

// Options choose a dialect.
type Options struct {
	// Extended allows bash's ?(a|b), *(a|b), +(a|b), @(a|b) and !(a|b).
	Extended bool
	FoldCase bool
	// Pathname keeps wildcards from matching a slash.
	Pathname bool
	// Period keeps wildcards from matching a dot at the start, or with Pathname after a slash.
	Period bool
	// DoubleStar lets a "**" that is a whole path component match slashes. It implies Pathname.
	DoubleStar bool
	// Bytes makes every byte a character, as in the C locale.
	Bytes bool
}

// Pattern is a compiled pattern. It is safe for concurrent use.
type Pattern struct {
	options Options
	start   *node
	// choices counts the nodes at which a match can go more than one way.
	choices int
}

type kind uint8

const (
	finish      kind = iota
	literal          // text
	one              // ?
	class            // [...]
	star             // *
	anything         // a final **
	directories      // **/
	fork             // any of the branches
	negation         // whatever none of the branches matches
	leave            // the end of the group whose fork is next
)

// node is a state of the automaton that a pattern compiles to.
type node struct {
	kind     kind
	text     string
	set      *characterSet
	branches []*node
	next     *node
}

// maxNesting bounds the recursion over groups. Deeper ones stand for themselves.
const maxNesting = 64

// Compile compiles a pattern.
func Compile(pattern string, options Options) *Pattern {
	options.Pathname = options.Pathname || options.DoubleStar
	p := &Pattern{options: options}
	p.start = p.sequence(pattern, &node{}, 0)
	return p
}

// HasMeta reports whether a pattern has an unescaped *, ? or [...], or one of bash's groups.
func HasMeta(pattern string) bool {
	bracket := false
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '\\':
			i++
		case '*', '?':
			return true
		case '[':
			bracket = true
		case ']':
			if bracket {
				return true
			}
		case '+', '@', '!':
			if strings.HasPrefix(pattern[i+1:], "(") {
				return true
			}
		}
	}
	return false
}

// Unescape removes the backslashes that quote a pattern's characters.
func Unescape(pattern string) string {
	if !strings.Contains(pattern, `\`) {
		return pattern
	}
	plain := make([]byte, 0, len(pattern))
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		plain = append(plain, pattern[i])
	}
	return string(plain)
}

// sequence compiles a pattern that goes on to then.
func (p *Pattern) sequence(pattern string, then *node, depth int) *node {
	var first *node
	link := &first
	for at := 0; at < len(pattern); {
		current, end := p.element(pattern, at, depth)
		*link, link, at = current, &current.next, end
	}
	*link = then
	return first
}

// element compiles what starts at pattern[at], and returns where it ends.
func (p *Pattern) element(pattern string, at, depth int) (*node, int) {
	if p.options.Extended && depth < maxNesting && opensGroup(pattern[at:]) {
		if alternatives, size := splitGroup(pattern[at+2:]); size > 0 {
			return p.group(pattern[at], alternatives, depth+1), at + 2 + size
		}
	}
	switch pattern[at] {
	case '?':
		return &node{kind: one}, at + 1
	case '*':
		return p.stars(pattern, at)
	case '[':
		if set, size := parseSet(pattern[at:], p.options.Bytes); set != nil {
			return &node{kind: class, set: set}, at + size
		}
	}
	end := at
	for end < len(pattern) {
		if end > at && (strings.IndexByte("*?[", pattern[end]) >= 0 || opensGroup(pattern[end:])) {
			break
		}
		if pattern[end] == '\\' && end+1 < len(pattern) {
			end++
		}
		end++
	}
	return &node{kind: literal, text: Unescape(pattern[at:end])}, end
}

func (p *Pattern) stars(pattern string, at int) (*node, int) {
	p.choices++
	end := at + 1
	for end < len(pattern) && pattern[end] == '*' && !(p.options.Extended && opensGroup(pattern[end:])) {
		end++
	}
	if p.options.DoubleStar && end-at > 1 && (at == 0 || pattern[at-1] == '/') {
		if end == len(pattern) {
			return &node{kind: anything}, end
		}
		if pattern[end] == '/' {
			return &node{kind: directories}, end + 1
		}
	}
	return &node{kind: star}, end
}

func opensGroup(text string) bool {
	return len(text) > 1 && text[1] == '(' && strings.IndexByte("?*+@!", text[0]) >= 0
}

// splitGroup splits what follows a group's opening, and returns its size with the closing, or 0.
func splitGroup(text string) (alternatives []string, size int) {
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '[':
			if set, size := parseSet(text[i:], true); set != nil {
				i += size - 1
			}
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ')':
			return append(alternatives, text[start:i]), i + 1
		case c == '|' && depth == 0:
			alternatives, start = append(alternatives, text[start:i]), i+1
		}
	}
	return nil, 0
}

func (p *Pattern) group(operator byte, alternatives []string, depth int) *node {
	p.choices += 2
	entry := &node{kind: fork}
	exit := &node{kind: leave, next: entry}
	after := exit
	switch operator {
	case '!':
		entry.kind, after = negation, &node{}
	case '*', '+':
		after = &node{kind: fork, branches: []*node{entry, exit}}
	}
	for _, alternative := range alternatives {
		entry.branches = append(entry.branches, p.sequence(alternative, after, depth))
	}
	if operator == '?' || operator == '*' {
		entry.branches = append(entry.branches, exit)
	}
	return entry
}

// decode returns the first character of text. An invalid byte gets a value that no rune has.
func decode(text string, bytes bool) (rune, int) {
	if text[0] < utf8.RuneSelf {
		return rune(text[0]), 1
	}
	if r, size := utf8.DecodeRuneInString(text); size > 1 && !bytes {
		return r, size
	}
	return utf8.MaxRune + rune(text[0]), 1
}
