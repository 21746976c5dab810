package script

import (
	"strconv"
	"strings"
)

// maxBraces bounds the recursion over the braces of one word.
const maxBraces = 1000

// ExpandBraces yields the texts that a word's braces stand for. Each is still to be scanned.
func ExpandBraces(source string, yield func(text string)) { expandBraces("", source, 0, yield) }

func expandBraces(done, rest string, depth int, yield func(string)) {
	for at := nextUnquoted(rest, 0); at < len(rest) && depth < maxBraces; at = nextUnquoted(rest, at+1) {
		if rest[at] != '{' {
			continue
		}
		items, end := braceItems(rest, at)
		before := done + rest[:at]
		if len(items) > 1 {
			for _, item := range items {
				expandBraces(before, item+rest[end:], depth+1, yield)
			}
			return
		}
		if len(items) == 0 {
			continue
		}
		if sequence, ok := parseSequence(items[0]); ok {
			sequence.each(func(item string) { expandBraces(before+item, rest[end:], depth+1, yield) })
			return
		}
	}
	yield(done + rest)
}

// nextUnquoted returns the first offset from at that is outside quotes and expansions.
func nextUnquoted(text string, at int) int {
	for ; at < len(text); at++ {
		end := -1
		switch c := text[at]; {
		case c == '\\':
			end = at + 1
		case c == '\'' || c == '"' || c == '`':
			end = quoteEnd(text, at, c != '\'' || at > 0 && text[at-1] == '$')
		case c == '$' && at+1 < len(text) && (text[at+1] == '{' || text[at+1] == '('):
			end = closer(text, at+1)
		}
		if end < 0 {
			return at
		}
		at = end
	}
	return len(text)
}

// braceItems splits the braces that open at text[open]. There are no items if they do not close.
func braceItems(text string, open int) (items []string, end int) {
	depth, start := 0, open+1
	for at := nextUnquoted(text, start); at < len(text); at = nextUnquoted(text, at+1) {
		switch c := text[at]; {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == '}':
			return append(items, text[start:at]), at + 1
		case c == ',' && depth == 0:
			items, start = append(items, text[start:at]), at+1
		}
	}
	return nil, 0
}

// sequence is {first..last..step}.
type sequence struct {
	first, last, step int64
	width             int
	letters           bool
}

func parseSequence(text string) (s sequence, ok bool) {
	bounds := strings.Split(text, "..")
	if len(bounds) == 2 {
		bounds = append(bounds, "1")
	} else if len(bounds) != 3 {
		return s, false
	}
	step, err := strconv.ParseInt(bounds[2], 10, 63)
	s.step = max(step, -step, 1)
	if err != nil {
		return s, false
	}
	isLetter := func(bound string) bool { return len(bound) == 1 && bound != "_" && IsName(bound) }
	if isLetter(bounds[0]) && isLetter(bounds[1]) {
		s.first, s.last, s.letters = int64(bounds[0][0]), int64(bounds[1][0]), true
		return s, true
	}
	for i, target := range []*int64{&s.first, &s.last} {
		if *target, err = strconv.ParseInt(bounds[i], 10, 63); err != nil {
			return s, false
		}
		if digits := strings.TrimPrefix(bounds[i], "-"); len(digits) > 1 && digits[0] == '0' {
			s.width = max(len(bounds[0]), len(bounds[1]))
		}
	}
	return s, true
}

func (s sequence) each(yield func(string)) {
	if s.first > s.last {
		s.step = -s.step
	}
	for n := s.first; s.step > 0 && n <= s.last || s.step < 0 && n >= s.last; n += s.step {
		if s.letters {
			yield(strings.NewReplacer(`\`, `""`, "`", "\\`").Replace(string(rune(n))))
			continue
		}
		text := strconv.FormatInt(n, 10)
		if padding := s.width - len(text); padding > 0 {
			digits := strings.TrimPrefix(text, "-")
			text = text[:len(text)-len(digits)] + strings.Repeat("0", padding) + digits
		}
		yield(text)
	}
}
