package jq

import (
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/regex"
)

type patternKey struct{ source, flags string }

// pattern is a regular expression with its flags.
type pattern struct {
	*regex.Regexp
	global, skipEmpty bool
}

func (l library) addPatterns() {
	l.matching("test", func(p *pattern, text string) value {
		if p.skipEmpty {
			return len(p.find(text)) > 0
		}
		return p.MatchString(text)
	})
	l.matching("_matches", (*pattern).describeAll)
	l.matching("_split", func(p *pattern, text string) value {
		pieces, copied := &array{}, 0
		for _, match := range p.find(text) {
			pieces.items, copied = append(pieces.items, text[copied:match[0]]), match[1]
		}
		return arrayOf(append(pieces.items, text[copied:])...)
	})
	l["sub/3"] = func(c *compiler, arguments []*filter) *filter {
		return c.substitution(arguments[0], arguments[1], arguments[2])
	}
}

// matching adds a function of a string, a pattern and its flags.
func (l library) matching(name string, apply func(p *pattern, text string) value) {
	l[name+"/2"] = func(c *compiler, arguments []*filter) *filter {
		m := c.machine
		return combine(arguments[0], arguments[1], func(in, source, flags value) (value, error) {
			p, err := m.pattern(in, source, flags)
			if err != nil {
				return nil, err
			}
			return apply(p, in.(string)), p.failure()
		})
	}
}

func (p *pattern) failure() error {
	if err := p.Err(); err != nil {
		return failf("Regex failure: %v", err)
	}
	return nil
}

// pattern checks the operands of a search, and compiles its pattern.
func (m *machine) pattern(subject, source, flags value) (*pattern, error) {
	const maxCached = 256
	if flags == nil {
		flags = ""
	}
	switch {
	case kindOf(subject) != stringKind:
		return nil, wrongType(subject, "cannot be matched, as it is not a string")
	case kindOf(source) != stringKind:
		return nil, wrongType(source, "is not a string")
	case kindOf(flags) != stringKind:
		return nil, wrongType(flags, "is not a string")
	}
	key := patternKey{source.(string), flags.(string)}
	if known := m.patterns[key]; known != nil {
		return known, nil
	}
	if m.patterns == nil || len(m.patterns) >= maxCached {
		m.patterns = map[patternKey]*pattern{}
	}
	compiled, err := m.compilePattern(key)
	m.patterns[key] = compiled
	return compiled, err
}

func (m *machine) compilePattern(key patternKey) (*pattern, error) {
	if strings.Trim(key.flags, "gimnpslx") != "" {
		return nil, failf("%s is not a valid modifier string", key.flags)
	}
	flag := func(letters string) bool { return strings.ContainsAny(key.flags, letters) }
	compiled, err := regex.Compile(key.source, regex.Options{
		Syntax: regex.Oniguruma, FoldCase: flag("i"), IgnoreSpace: flag("x"), DotAll: flag("mp"), Longest: flag("l"),
		Pause: m.env.CheckInterrupt,
	})
	if err != nil {
		return nil, failf("Regex failure: %v", err)
	}
	return &pattern{Regexp: compiled, global: flag("g"), skipEmpty: flag("n")}, nil
}

// find returns the offsets of each match and its groups.
func (p *pattern) find(text string) (matches [][]int) {
	for from := 0; from <= len(text) && (p.global || matches == nil); {
		match := p.FindStringAt(text, from)
		if match == nil {
			break
		}
		from = match[1]
		if match[0] == match[1] {
			_, size := utf8.DecodeRuneInString(text[from:])
			from += max(size, 1)
			if p.skipEmpty {
				continue
			}
		}
		checkItems(len(matches))
		matches = append(matches, match)
	}
	return matches
}

func (p *pattern) describeAll(text string) value {
	// Offsets are in characters, counted from the last place that was asked about.
	lastByte, lastCharacter := 0, 0
	span := func(start, end int) *object {
		if start < 0 {
			return objectOf(member{"offset", -1.0}, member{"length", 0.0}, member{"string", nil})
		}
		lastCharacter += utf8.RuneCountInString(text[min(lastByte, start):start])
		lastCharacter -= utf8.RuneCountInString(text[min(lastByte, start):lastByte])
		lastByte = start
		return objectOf(member{"offset", float64(lastCharacter)},
			member{"length", float64(utf8.RuneCountInString(text[start:end]))}, member{"string", text[start:end]})
	}
	return arrayFrom(p.find(text), func(match []int) value {
		described, groups := span(match[0], match[1]), &array{}
		for i, name := range p.Names()[1:] {
			group := span(match[2*i+2], match[2*i+3])
			if match[2*i+2] == match[2*i+3] { // jq orders the keys of an empty group differently
				group.members[1], group.members[2] = group.members[2], group.members[1]
			}
			group.set("name", nil)
			if name != "" {
				group.set("name", name)
			}
			groups.items = append(groups.items, group)
		}
		described.set("captures", groups)
		return described
	})
}

func (p *pattern) namedGroups(text string, match []int) *object {
	groups := &object{}
	for i, name := range p.Names() {
		if name != "" && match[2*i] >= 0 {
			groups.set(name, text[match[2*i]:match[2*i+1]])
		} else if name != "" {
			groups.set(name, nil)
		}
	}
	return groups
}

func (m *machine) substitution(source, replacement, flags *filter) *filter {
	substitute := func(s *scope, in value, operands []value) ([]value, error) {
		p, err := m.pattern(in, operands[0], operands[1])
		if err != nil {
			return nil, err
		}
		return p.substitute(in.(string), func(groups value) ([]value, error) {
			m.tick()
			return replacement.collect(s, groups)
		})
	}
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		return combinations([]*filter{source, flags}, s, in, nil, func(operands []value) error {
			results, err := substitute(s, in, operands)
			for i := 0; i < len(results) && err == nil; i++ {
				err = out(results[i], at)
			}
			return err
		})
	}}
}

// substitute returns a text for each result of replace: the nth takes the nth at every match.
func (p *pattern) substitute(text string, replace func(groups value) ([]value, error)) ([]value, error) {
	var results [][]byte
	copied := 0
	for _, match := range p.find(text) {
		inserts, err := replace(p.namedGroups(text, match))
		if err != nil {
			return nil, err
		}
		for i, insert := range inserts {
			piece, err := addScalars(text[copied:match[0]], insert)
			if err != nil {
				return nil, err
			}
			if i == len(results) {
				results = append(results, nil)
			}
			results[i] = append(results[i], piece.(string)...)
			checkBytes(len(results[i]))
		}
		copied = match[1]
	}
	if results == nil {
		return []value{text}, p.failure()
	}
	return arrayFrom(results, func(result []byte) value { return string(result) + text[copied:] }).items, p.failure()
}
