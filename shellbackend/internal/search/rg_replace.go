package search

import (
	"slices"
	"strconv"
	"strings"
)

// replace returns text with each match replaced, and leaves the replacements' places in s.spans.
func (s *searcher) replace(text []byte, template string) []byte {
	result, copied := s.replaced[:0], 0
	s.spans = s.spans[:0]
	for match := range s.pattern.All(s.content(text)) {
		result = append(result, text[copied:match[0]]...)
		start := len(result)
		result = s.expand(result, template, text, match)
		s.spans, copied = append(s.spans, span{start, len(result)}), match[1]
	}
	s.replaced = append(result, text[copied:]...)
	return s.replaced
}

// expand appends a template, with $1, $name and ${name} as the groups of a match.
func (s *searcher) expand(result []byte, template string, text []byte, match []int) []byte {
	const nameBytes = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	for {
		before, rest, found := strings.Cut(template, "$")
		result = append(result, before...)
		if !found {
			return result
		}
		inner, braced := strings.CutPrefix(rest, "{")
		after := strings.TrimLeft(inner, nameBytes)
		name, closed := inner[:len(inner)-len(after)], true
		if braced {
			after, closed = strings.CutPrefix(after, "}")
		}
		template = after
		if name == "" || !closed {
			result, template = append(result, '$'), strings.TrimPrefix(rest, "$")
			continue
		}
		group, err := strconv.Atoi(name)
		if err != nil {
			group = slices.Index(s.pattern.Names(), name)
		}
		if group >= 0 && group < len(match)/2 && match[2*group] >= 0 {
			result = append(result, text[match[2*group]:match[2*group+1]]...)
		}
	}
}
