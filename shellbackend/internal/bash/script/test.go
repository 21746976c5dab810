package script

import "strings"

// IsUnaryTest reports whether word is an operator of test that takes one operand.
func IsUnaryTest(word string) bool {
	return len(word) == 2 && word[0] == '-' && strings.IndexByte("abcdefghknoprstuvwxzGLNORS", word[1]) >= 0
}

// IsBinaryTest reports whether word is an operator of test that takes two operands.
func IsBinaryTest(word string) bool {
	switch word {
	case "=", "==", "!=", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef":
		return true
	}
	return false
}

// test scans [[ … ]]. The tree of mvdan's parser gives !, && and || one precedence, so it is not used.
func (s *scanner) test() *Test {
	s.at += len("[[")
	test := s.alternatives("||")
	s.skipSpace()
	if !s.take("]]") {
		s.badTest()
	}
	return test
}

func (s *scanner) badTest() {
	panic(&Error{
		Message: "syntax error in conditional expression", Line: s.lineOf(s.at), Incomplete: s.at == len(s.text),
	})
}

// alternatives scans operands that the operator joins.
func (s *scanner) alternatives(operator string) *Test {
	s.descend()
	defer func() { s.depth-- }()
	var left *Test
	if operator == "||" {
		left = s.alternatives("&&")
	} else {
		left = s.term()
	}
	s.skipSpace()
	if s.take(operator) {
		return &Test{Operator: operator, X: left, Y: s.alternatives(operator)}
	}
	return left
}

func (s *scanner) term() *Test {
	s.descend()
	defer func() { s.depth-- }()
	s.skipSpace()
	if s.take("(") {
		inner := s.alternatives("||")
		if !s.take(")") {
			s.badTest()
		}
		return &Test{Operator: "(", X: inner}
	}
	if strings.HasPrefix(s.rest(), "!(") && !s.dialect.ExtendedPatterns {
		s.at++
		return &Test{Operator: "!", X: s.term()}
	}
	first := s.testWord(false)
	s.skipSpace()
	switch {
	case first.Source == "!" && !s.atTestEnd():
		return &Test{Operator: "!", X: s.term()}
	case IsUnaryTest(first.Source):
		return &Test{Operator: first.Source, Left: s.testWord(false)}
	case s.atTestEnd():
		return &Test{Operator: "-n", Left: first}
	}
	operator := s.takeAny("<", ">")
	if operator == "" {
		operator = s.word().Source
	}
	if operator != "=~" && !IsBinaryTest(operator) {
		s.fail("conditional binary operator expected")
	}
	return &Test{Operator: operator, Left: first, Right: s.testWord(operator == "=~")}
}

func (s *scanner) atTestEnd() bool {
	start := s.at
	found := s.takeAny("]]", "&&", "||", ")") != ""
	s.at = start
	return found || start == len(s.text)
}

func (s *scanner) testWord(regex bool) *Word {
	s.skipSpace()
	word := s.wordIn(context{stops: metacharacters, tilde: true, regex: regex})
	if word.Source == "" || word.Source == "]]" {
		s.badTest()
	}
	return word
}
