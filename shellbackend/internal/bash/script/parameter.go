package script

import "strings"

const specialNames = "@*#?-$!"

// parameterName returns the name, number or special character that opens text.
func parameterName(text string) string {
	length := NameLength(text)
	if length == 0 {
		length = len(text) - len(strings.TrimLeft(text, "0123456789"))
	}
	if length == 0 && text != "" && strings.IndexByte(specialNames, text[0]) >= 0 {
		length = 1
	}
	return text[:length]
}

// ParseReference returns the parameter that the value of an indirection names, or nil.
func ParseReference(text string) *Parameter {
	name, subscript, rest := SplitReference(text)
	if name == "" {
		name = parameterName(text)
		rest = text[len(name):]
	}
	if name == "" || rest != "" {
		return nil
	}
	return &Parameter{Source: text, Name: name, Subscript: subscript}
}

// parameter scans ${…}, from its brace.
func (s *scanner) parameter(quoted bool) *Parameter {
	start := s.at
	s.at++
	p := &Parameter{}
	s.prefix(p)
	s.reference(p)
	if p.Name != "" && !p.Length && !strings.HasPrefix(s.rest(), "}") {
		s.operator(p, quoted)
	}
	if p.Name == "" || !strings.HasPrefix(s.rest(), "}") {
		p.Operator = BadSubstitution
		s.parts(context{stops: "}"})
	}
	if !s.take("}") {
		s.unclosed("}")
	}
	p.Source = "$" + s.text[start:s.at]
	return p
}

// prefix takes a # or ! that is not itself the parameter.
func (s *scanner) prefix(p *Parameter) {
	if len(s.rest()) < 2 {
		return
	}
	name := parameterName(s.text[s.at+1:])
	special := len(name) == 1 && strings.Contains(specialNames, name)
	switch last := strings.HasPrefix(s.text[s.at+1+len(name):], "}"); {
	case name == "":
	case (!special || last) && s.take("#"):
		p.Length = true
	case (!special || last || strings.Contains("#@*", name)) && s.take("!"):
		p.Indirect = true
	}
}

func (s *scanner) reference(p *Parameter) {
	var rest string
	if p.Name, p.Subscript, rest = SplitReference(s.rest()); p.Name == "" {
		p.Name = parameterName(rest)
		rest = rest[len(p.Name):]
	}
	s.at = len(s.text) - len(rest)
	if p.Subscript != nil && p.Subscript.Source == "" {
		p.Name = ""
	}
}

func (s *scanner) takeAny(choices ...string) string {
	for _, choice := range choices {
		if s.take(choice) {
			return choice
		}
	}
	return ""
}

func (s *scanner) operator(p *Parameter, quoted bool) {
	pattern := context{stops: "}", tilde: true}
	if p.Operator = s.takeAny(":-", ":=", ":+", ":?", "-", "=", "+", "?"); p.Operator != "" {
		p.Operand = s.wordIn(context{stops: "}", tilde: true, quoted: quoted, operand: quoted, assignment: s.assigning})
	} else if p.Operator = s.takeAny("##", "#", "%%", "%", "^^", "^", ",,", ",", "~~", "~"); p.Operator != "" {
		p.Operand = s.wordIn(pattern)
	} else if p.Operator = s.takeAny("//", "/#", "/%", "/"); p.Operator != "" {
		s.replacement(p)
	} else if s.take(":") {
		s.slice(p)
	} else if rest := s.rest(); p.Indirect && IsName(p.Name) && p.Subscript == nil &&
		(strings.HasPrefix(rest, "*}") || strings.HasPrefix(rest, "@}")) {
		p.Operator = s.takeAny("*", "@")
	} else if len(rest) > 1 && rest[0] == '@' && strings.IndexByte("QEPAaKkUuL", rest[1]) >= 0 {
		p.Operator = rest[:2]
		s.at += 2
	}
}

func (s *scanner) replacement(p *Parameter) {
	start := s.at
	var parts []Part
	if p.Operator == "//" && s.take("/") {
		parts = []Part{{Kind: Literal, Text: "/"}}
	}
	parts = append(parts, s.parts(context{stops: "/}", tilde: true})...)
	p.Operand = newWord(s.text[start:s.at], parts)
	if s.take("/") {
		p.Replacement = s.wordIn(context{stops: "}", tilde: true})
	}
}

func (s *scanner) slice(p *Parameter) {
	p.Operator = ":"
	if strings.HasPrefix(s.rest(), "}") {
		p.Operator = BadSubstitution
	}
	p.Offset = s.sliceBound()
	if s.take(":") {
		p.Count = s.sliceBound()
	}
}

// sliceBound scans up to a brace, or a colon that belongs to no conditional.
func (s *scanner) sliceBound() *Arithmetic {
	start := s.at
	for questions := 0; s.at < len(s.text) && s.text[s.at] != '}'; s.at++ {
		switch s.text[s.at] {
		case '(', '[', '{':
			s.at = max(s.at, closer(s.text, s.at))
		case '?':
			questions++
		case ':':
			if questions--; questions < 0 {
				return s.arithmetic(s.text[start:s.at])
			}
		}
	}
	return s.arithmetic(s.text[start:s.at])
}
