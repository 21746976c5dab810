package glob

import (
	"strings"
	"unicode"
)

// characterSet is a bracket expression.
type characterSet struct {
	negated bool
	ranges  [][2]rune
	classes []string
}

// parseSet reads the bracket expression that opens text. It returns nil if that is not closed.
func parseSet(text string, bytes bool) (*characterSet, int) {
	set, at := &characterSet{}, 1
	if at < len(text) && (text[at] == '!' || text[at] == '^') {
		set.negated = true
		at++
	}
	for first := at; at < len(text); {
		if text[at] == ']' && at > first {
			return set, at + 1
		}
		if name, ok := enclosed(text[at:], "[:", ":]"); ok {
			set.classes = append(set.classes, name)
			at += len(name) + 4
			continue
		}
		low, size := setMember(text[at:], bytes)
		high := low
		if at += size; at+1 < len(text) && text[at] == '-' && text[at+1] != ']' {
			high, size = setMember(text[at+1:], bytes)
			at += 1 + size
		}
		set.ranges = append(set.ranges, [2]rune{low, high})
	}
	return nil, 0
}

func enclosed(text, opening, closing string) (string, bool) {
	rest, ok := strings.CutPrefix(text, opening)
	if !ok {
		return "", false
	}
	inside, _, ok := strings.Cut(rest[:min(len(rest), 32)], closing)
	return inside, ok && inside != ""
}

func setMember(text string, bytes bool) (rune, int) {
	inside, ok := enclosed(text, "[.", ".]")
	if !ok {
		inside, ok = enclosed(text, "[=", "=]")
	}
	if ok {
		r, _ := decode(inside, bytes)
		return r, len(inside) + 4
	}
	if text[0] == '\\' && len(text) > 1 {
		r, size := decode(text[1:], bytes)
		return r, size + 1
	}
	return decode(text, bytes)
}

func (s *characterSet) contains(r rune, foldCase bool) bool {
	found := s.inRanges(r) || foldCase && (s.inRanges(unicode.ToLower(r)) || s.inRanges(unicode.ToUpper(r)))
	for i := 0; !found && i < len(s.classes); i++ {
		found = inClass(s.classes[i], r)
	}
	return found != s.negated
}

func (s *characterSet) inRanges(r rune) bool {
	for _, span := range s.ranges {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	return false
}

func inClass(name string, r rune) bool {
	digit := '0' <= r && r <= '9'
	switch name {
	case "alpha":
		return unicode.IsLetter(r)
	case "digit":
		return digit
	case "alnum":
		return digit || unicode.IsLetter(r)
	case "word":
		return digit || r == '_' || unicode.IsLetter(r)
	case "upper":
		return unicode.IsUpper(r)
	case "lower":
		return unicode.IsLower(r)
	case "space":
		return unicode.IsSpace(r) && r != 0xa0 && r != 0x85
	case "blank":
		return r == ' ' || r == '\t'
	case "punct":
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	case "print":
		return unicode.IsGraphic(r)
	case "graph":
		return unicode.IsGraphic(r) && !unicode.IsSpace(r)
	case "cntrl":
		return unicode.IsControl(r)
	case "xdigit":
		return digit || 'a' <= r|0x20 && r|0x20 <= 'f'
	case "ascii":
		return r <= unicode.MaxASCII
	}
	return false
}
