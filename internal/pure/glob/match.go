package glob

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Match reports whether the pattern matches all of text.
func (p *Pattern) Match(text string) bool {
	m := matcher{Pattern: p, text: text, whole: true}
	return m.explore(p.start, 0, func(end int) bool { return end == len(text) })
}

// Prefix returns the length of the longest or shortest start of text that matches, or -1.
func (p *Pattern) Prefix(text string, longest bool) int {
	m := matcher{Pattern: p, text: text}
	return m.bestEnd(0, longest)
}

// Suffix returns the offset of the longest or shortest end of text that matches, or -1.
func (p *Pattern) Suffix(text string, longest bool) int {
	m := matcher{Pattern: p, text: text, whole: true}
	for i := range len(text) + 1 {
		start := i
		if !longest {
			start = len(text) - i
		}
		if m.startsCharacter(start) && m.explore(p.start, start, func(end int) bool { return end == len(text) }) {
			return start
		}
	}
	return -1
}

// Find returns the leftmost, longest part of text that matches, or -1 and -1.
func (p *Pattern) Find(text string) (start, end int) {
	m := matcher{Pattern: p, text: text}
	for ; start <= len(text); start++ {
		if p.start.kind == literal && !p.options.FoldCase {
			skip := strings.Index(text[start:], p.start.text)
			if skip < 0 {
				break
			}
			start += skip
		}
		if !m.startsCharacter(start) {
			continue
		}
		if end = m.bestEnd(start, true); end >= 0 {
			return start, end
		}
	}
	return -1, -1
}

type state struct {
	node *node
	at   int
}

// matcher searches the automaton, depth first.
type matcher struct {
	*Pattern
	text string
	// whole says that only a match to the end of the text counts.
	whole bool
	steps int
	// seen holds the choices already tried. It is kept from one start to the next, since a state
	// that led to no match will lead to none again.
	seen map[state]struct{}
}

// stepsBeforeMemory lets the usual short match run without allocating.
const stepsBeforeMemory = 128

func (m *matcher) bestEnd(start int, longest bool) int {
	best := -1
	m.explore(m.start, start, func(end int) bool {
		if best < 0 || longest == (end > best) {
			best = end
		}
		// With one choice at most, the ends come in rising order.
		return !longest && m.choices < 2 || longest && end == len(m.text)
	})
	return best
}

// explore calls accept with the ends of matches until it returns true.
func (m *matcher) explore(current *node, at int, accept func(end int) bool) bool {
	pending := make([]state, 0, 16)
	for {
		next := -1
		switch current.kind {
		case finish:
			if accept(at) {
				return true
			}
		case literal:
			next = m.afterLiteral(current.text, at)
		case one, class:
			next = m.afterCharacter(current.set, at)
		case leave:
			current, next = current.next, at
		case anything:
			next = len(m.text)
		case star:
			if next = m.skipAhead(current, at); next >= 0 && m.firstVisit(current, next) {
				if further := m.afterCharacter(nil, next); further >= 0 {
					pending = append(pending, state{current, further})
				}
			} else {
				next = -1
			}
		case directories:
			if m.firstVisit(current, at) {
				if slash := strings.IndexByte(m.text[at:], '/'); slash >= 0 {
					pending = append(pending, state{current, at + slash + 1})
				}
				next = at
			}
		case fork:
			if m.firstVisit(current, at) {
				for _, branch := range current.branches {
					pending = append(pending, state{branch, at})
				}
			}
		case negation:
			if m.firstVisit(current, at) && !m.hiddenAt(at) {
				pending = append(pending, m.complement(current, at)...)
			}
		}
		if next >= 0 {
			current, at = current.next, next
		} else if last := len(pending) - 1; last >= 0 {
			current, at, pending = pending[last].node, pending[last].at, pending[:last]
		} else {
			return false
		}
	}
}

func (m *matcher) firstVisit(current *node, at int) bool {
	if m.steps++; m.choices < 2 || m.steps < stepsBeforeMemory {
		return true
	}
	if m.seen == nil {
		m.seen = map[state]struct{}{}
	}
	before := len(m.seen)
	m.seen[state{current, at}] = struct{}{}
	return len(m.seen) > before
}

// skipAhead returns the first place from at where a star could end, or -1.
func (m *matcher) skipAhead(current *node, at int) int {
	rest, next := m.text[at:], current.next
	skip := 0
	switch {
	case m.hiddenAt(at):
		return -1
	case next.kind == finish && m.whole:
		skip = len(rest)
	case next.kind != literal || m.options.FoldCase:
	case next.next.kind == finish && m.whole:
		skip = len(rest) - len(next.text)
	default:
		skip = strings.Index(rest, next.text)
	}
	if skip < 0 || m.options.Pathname && strings.Contains(rest[:skip], "/") {
		return -1
	}
	return at + skip
}

// complement returns the states after each text that no branch of a negation matches.
func (m *matcher) complement(current *node, at int) []state {
	inner := matcher{Pattern: m.Pattern, text: m.text}
	matched := map[int]bool{}
	for _, branch := range current.branches {
		inner.explore(branch, at, func(end int) bool { matched[end] = true; return false })
	}
	var states []state
	for end := at; end >= 0; end = m.afterCharacter(nil, end) {
		if !matched[end] {
			states = append(states, state{current.next, end})
		}
	}
	return states
}

func (m *matcher) startsCharacter(at int) bool {
	if m.options.Bytes || at == len(m.text) || utf8.RuneStart(m.text[at]) {
		return true
	}
	for start := at - 1; start >= max(0, at-utf8.UTFMax+1); start-- {
		if _, size := decode(m.text[start:], false); start+size > at {
			return false
		}
	}
	return true
}

func (m *matcher) hiddenAt(at int) bool {
	return m.options.Period && at < len(m.text) && m.text[at] == '.' &&
		(at == 0 || m.options.Pathname && m.text[at-1] == '/')
}

// afterCharacter matches one character of set, or any if that is nil.
func (m *matcher) afterCharacter(set *characterSet, at int) int {
	if at == len(m.text) || m.options.Pathname && m.text[at] == '/' || m.hiddenAt(at) {
		return -1
	}
	r, size := decode(m.text[at:], m.options.Bytes)
	if set != nil && !set.contains(r, m.options.FoldCase) {
		return -1
	}
	return at + size
}

func (m *matcher) afterLiteral(want string, at int) int {
	if strings.HasPrefix(m.text[at:], want) {
		return at + len(want)
	}
	if !m.options.FoldCase {
		return -1
	}
	for want != "" {
		if at == len(m.text) {
			return -1
		}
		wanted, wantedSize := decode(want, m.options.Bytes)
		got, gotSize := decode(m.text[at:], m.options.Bytes)
		if unicode.ToLower(wanted) != unicode.ToLower(got) {
			return -1
		}
		want, at = want[wantedSize:], at+gotSize
	}
	return at
}
