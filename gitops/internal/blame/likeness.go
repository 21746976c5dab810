package blame

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// pairs counts each two neighbouring bytes of a line, in lower case and with white space as zeros.
type pairs map[[2]byte]int

func pairsOf(lines [][]byte) []pairs {
	all := make([]pairs, len(lines))
	for i, line := range lines {
		all[i] = pairs{}
		var last byte
		for _, c := range append(slices.Clip(line), ' ') {
			if strings.IndexByte(" \t\r\n", c) >= 0 {
				c = 0
			} else if 'A' <= c && c <= 'Z' {
				c |= 0x20
			}
			if last|c != 0 {
				all[i][[2]byte{last, c}]++
			}
			last = c
		}
	}
	return all
}

func (p pairs) shared(other pairs) (count int) {
	for pair, times := range p {
		count += min(times, other[pair])
	}
	return count
}

// guess is the old line that a new one is most like, and the runner-up.
type guess struct {
	best, second int
	// certainty is 0 if no line is like it at all.
	certainty int
	known     bool
}

// matcher finds, for each line that an ignored commit changed, the line that it was before.
type matcher struct {
	old, new []pairs
	guesses  []guess
	pause    func()
}

// reach is how far from its own place in a change a line is sought.
const reach = 10

// matchWithin settles the lines of a part of a change, keeping their order: the most certain one
// first, and then those on each side of it.
func (m *matcher) matchWithin(whole, part diff.Change) {
	m.pause()
	surest := -1
	for line := part.NewStart; line < part.NewEnd; line++ {
		old := m.guesses[line]
		inside := func(at int) bool { return part.OldStart < at && at < part.OldEnd-1 }
		// The lines at a part's ends have just lost what another line took of them.
		if !old.known || old.certainty > 0 && (!inside(old.best) || !inside(old.second)) {
			m.guesses[line] = m.guessFor(line, whole, part)
		}
		if certainty := m.guesses[line].certainty; certainty > 0 && (surest < 0 || certainty > m.guesses[surest].certainty) {
			surest = line
		}
	}
	if surest < 0 {
		return
	}
	source := m.guesses[surest].best
	for pair, times := range m.new[surest] {
		m.old[source][pair] = max(m.old[source][pair]-times, 0)
	}
	m.matchWithin(whole, diff.Change{OldStart: part.OldStart, OldEnd: source + 1, NewStart: part.NewStart, NewEnd: surest})
	m.matchWithin(whole, diff.Change{OldStart: source, OldEnd: part.OldEnd, NewStart: surest + 1, NewEnd: part.NewEnd})
}

func (m *matcher) guessFor(line int, whole, part diff.Change) guess {
	oldCount, newCount := whole.OldEnd-whole.OldStart, whole.NewEnd-whole.NewStart
	place := whole.OldStart + (2*(line-whole.NewStart)+1)*oldCount/(2*newCount)
	found, bestScore, secondScore := guess{known: true}, 0, 0
	for at := max(place-reach, part.OldStart); at < min(place+reach+1, part.OldEnd); at++ {
		// Nearness only settles ties.
		score := m.new[line].shared(m.old[at]) * (1000 - max(at-place, place-at))
		if score > bestScore {
			found.second, secondScore = found.best, bestScore
			found.best, bestScore = at, score
		} else if score > secondScore {
			found.second, secondScore = at, score
		}
	}
	if secondScore == 0 {
		found.second = found.best
	}
	found.certainty = 2*bestScore - secondScore
	return found
}

// source returns the old line of a new one: the guess, or else a line anywhere that is much like it.
func (m *matcher) source(line int) (at int, ok bool) {
	if found := m.guesses[line]; found.certainty > 0 {
		return found.best, true
	}
	m.pause()
	least := 10
	for i, old := range m.old {
		score := m.new[line].shared(old)
		if score > least || score == least && (!ok || max(i-line, line-i) <= max(at-line, line-at)) {
			at, least, ok = i, score, true
		}
	}
	return at, ok
}

// passIgnored hands the lines that an ignored commit changed to those in a parent that they are like.
func (t *tracer) passIgnored(o, parent *origin) {
	script := fatal.Must(diff.Compare(t.Context, t.read(parent), t.read(o), t.options))
	m := matcher{old: pairsOf(diff.Lines(t.read(parent))), new: pairsOf(diff.Lines(t.read(o))), pause: t.CheckInterrupt}
	m.guesses = make([]guess, len(m.new))
	var kept, passed []suspect
	rest := o.suspects
	for _, change := range script.Changes {
		m.matchWithin(change, change)
		for ; len(rest) > 0 && rest[0].here < change.NewEnd; rest = rest[1:] {
			line := rest[0]
			if at, ok := m.source(line.here); ok {
				passed, t.guessed[line.final] = append(passed, suspect{line.final, at}), true
			} else {
				kept, t.unblamable[line.final] = append(kept, line), true
			}
		}
	}
	o.suspects = append(kept, rest...)
	t.accuse(parent, passed)
}
