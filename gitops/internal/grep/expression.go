package grep

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// token is a pattern, or one of --and, --or, --not and the parentheses.
type token struct{ operator, pattern string }

// expression is some alternatives, each of which tests a line.
type expression []func(line []byte) bool

func (e expression) matches(line []byte) bool {
	return slices.ContainsFunc(e, func(test func([]byte) bool) bool { return test(line) })
}

func (s *searcher) accept(operator string) bool {
	found := len(s.tokens) > 0 && s.tokens[0].operator == operator
	if found {
		s.tokens = s.tokens[1:]
	}
	return found
}

func (s *searcher) parseAlternatives() (alternatives expression) {
	for len(s.tokens) > 0 && s.tokens[0].operator != ")" {
		test := s.parseTerm()
		for s.accept("--and") {
			left, right := test, s.parseTerm()
			test = func(line []byte) bool { return left(line) && right(line) }
		}
		alternatives = append(alternatives, test)
		s.accept("--or")
	}
	return alternatives
}

func (s *searcher) parseTerm() func(line []byte) bool {
	switch {
	case s.accept("--not"):
		s.depthOfNot++
		test := s.parseTerm()
		s.depthOfNot--
		s.negates = true
		return func(line []byte) bool { return !test(line) }
	case s.accept("("):
		inner := s.parseAlternatives()
		if !s.accept(")") {
			fatal.Stopf("unmatched parenthesis")
		}
		return inner.matches
	case len(s.tokens) == 0 || s.tokens[0].operator != "":
		fatal.Stopf("incomplete pattern expression")
	}
	text := s.tokens[0].pattern
	if s.syntax.Syntax == regex.Perl {
		text = strings.TrimPrefix(text, "(*NO_JIT)") // that only tunes Perl's engine
	}
	pattern, err := regex.CompileAny(strings.Split(text, "\n"), s.syntax)
	if err != nil {
		fatal.Stopf("command line, '%s': %w", s.tokens[0].pattern, err)
	}
	s.tokens, s.patterns = s.tokens[1:], append(s.patterns, pattern)
	if (s.depthOfNot%2 == 1) == s.invert {
		s.deciding = append(s.deciding, pattern)
	}
	return pattern.Match
}
