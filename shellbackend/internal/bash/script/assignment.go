package script

import "strings"

// assignment scans name=value. If no assignment starts here it returns nil, and does not move.
func (s *scanner) assignment() *Assignment {
	name, subscript, rest := SplitReference(s.rest())
	if name == "" {
		return nil
	}
	return s.value(&Assignment{Name: name, Subscript: subscript}, len(s.text)-len(rest))
}

// value completes an assignment whose operator should be at the given offset.
func (s *scanner) value(a *Assignment, operator int) *Assignment {
	start := s.at
	s.at = operator
	if a.Append = s.take("+="); !a.Append && !s.take("=") {
		s.at = start
		return nil
	}
	if a.Name != "" && strings.HasPrefix(s.rest(), "(") {
		opening := s.at
		a.Elements = s.elements()
		if tail := s.word(); tail.Source != "" { // a=(x)y is a string
			a.Elements, a.Value = nil, ParseWord(s.text[opening:s.at])
		}
	} else {
		s.assigning = true
		a.Value = s.wordIn(context{stops: metacharacters, tilde: true, assignment: true})
		s.assigning = false
	}
	a.Source = s.text[start:s.at]
	return a
}

// elements scans an array literal, from its parenthesis.
func (s *scanner) elements() []*Assignment {
	var elements []*Assignment
	s.at++
	for s.skipSpace(); !s.take(")"); s.skipSpace() {
		if s.at == len(s.text) {
			s.unclosed(")")
		}
		elements = append(elements, s.element())
	}
	return elements
}

func (s *scanner) element() *Assignment {
	if s.text[s.at] == '[' {
		if end := closer(s.text, s.at); end > 0 {
			if keyed := s.value(&Assignment{Subscript: NewSubscript(s.text[s.at+1 : end])}, end+1); keyed != nil {
				return keyed
			}
		}
	}
	word := s.word()
	if word.Source == "" {
		s.fail(unexpected(s.rest()))
	}
	return &Assignment{Source: word.Source, Value: word}
}

// argument scans a word after a command's name. One that looks like an assignment is read both ways.
func (s *scanner) argument() *Word {
	start := s.at
	a := s.assignment()
	if a == nil {
		return s.word()
	}
	head := a.Source
	var parts []Part
	if a.Value != nil {
		head, parts = head[:len(head)-len(a.Value.Source)], a.Value.Parts
	}
	if a.Value != nil && a.Subscript != nil && strings.ContainsAny(head, " \t") {
		s.at = start
		if word := s.word(); len(word.Source) < len(head) {
			return word
		}
		s.at = start + len(a.Source)
	}
	word := newWord(a.Source, append(ParseWord(head).Parts, parts...))
	word.Assignment = a
	return word
}
