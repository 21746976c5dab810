package diff

import "math/bits"

// Before the search, both tools drop the lines that match nothing, and some that match too
// much. Which ones they drop decides which script they find, so each rule is here.

// prospect says what the other side offers a line.
type prospect byte

const (
	matchable prospect = iota
	unmatchable
	commonplace
)

func prospects(classes, otherTally []int32, commonFrom int) []prospect {
	all := make([]prospect, len(classes))
	for i, class := range classes {
		if count := int(otherTally[class]); count == 0 {
			all[i] = unmatchable
		} else if count >= commonFrom {
			all[i] = commonplace
		}
	}
	return all
}

// candidates is the part of a side that takes part in the search.
type candidates struct {
	side    *side
	classes []int32
	places  []int32
}

// keep marks the lines from start on as changed, except those that are matchable.
func keep(s *side, start int, lines []prospect) candidates {
	kept := candidates{side: s, classes: make([]int32, 0, len(lines)), places: make([]int32, 0, len(lines))}
	for i, line := range lines {
		if line == matchable {
			kept.classes, kept.places = append(kept.classes, s.classes[start+i]), append(kept.places, int32(start+i))
		} else {
			s.changed[start+i] = true
		}
	}
	return kept
}

// roughRoot returns a power of two near the square root of n.
func roughRoot(n int) int { return 1 << ((bits.Len(uint(n)) + 1) / 2) }

func (m *matcher) gitMyers(a, b *side, whole span) {
	reset := m.tally(a, b, whole)
	inner := whole.trimmed(a.classes, b.classes)
	const highestThreshold = 1024
	aLines := prospects(a.classes[inner.aStart:inner.aEnd], m.tallies[1],
		min(roughRoot(whole.aEnd-whole.aStart), highestThreshold))
	bLines := prospects(b.classes[inner.bStart:inner.bEnd], m.tallies[0],
		min(roughRoot(whole.bEnd-whole.bStart), highestThreshold))
	reset()
	s := newSearch(m, keep(a, inner.aStart, gitSettle(aLines)), keep(b, inner.bStart, gitSettle(bLines)))
	s.costLimit, s.takesLongRuns = max(roughRoot(len(s.forward)), 256), true
	s.run()
}

// gitSettle keeps each commonplace line, unless it lies among many that are unmatchable.
func gitSettle(lines []prospect) []prospect {
	const window = 100
	neighbours := func(from, step int) (lost, common int) {
		for i, n := from+step, 0; i >= 0 && i < len(lines) && n < window && lines[i] != matchable; i, n = i+step, n+1 {
			if lines[i] == unmatchable {
				lost++
			} else {
				common++
			}
		}
		return lost, common + 1
	}
	settled := make([]prospect, len(lines))
	for i, line := range lines {
		if line == unmatchable {
			settled[i] = unmatchable
		} else if line == commonplace {
			lostBefore, commonBefore := neighbours(i, -1)
			if lostBefore == 0 {
				continue
			}
			lostAfter, commonAfter := neighbours(i, 1)
			if lostAfter > 0 && 3*(commonBefore+commonAfter) < lostBefore+lostAfter {
				settled[i] = unmatchable
			}
		}
	}
	return settled
}

func (m *matcher) gnuMyers(a, b *side) {
	m.tally(a, b, span{0, len(a.classes), 0, len(b.classes)})
	choose := func(s *side, otherTally []int32) candidates {
		if m.minimal {
			return keep(s, 0, make([]prospect, len(s.classes)))
		}
		lines := prospects(s.classes, otherTally, 5*roughRoot(len(s.classes)/256)+1)
		gnuSettle(lines)
		return keep(s, 0, lines)
	}
	s := newSearch(m, choose(a, m.tallies[1]), choose(b, m.tallies[0]))
	s.costLimit = max(roughRoot(len(s.forward)), 4096)
	s.run()
}

// gnuSettle keeps each commonplace line, unless it is well inside a run of dropped lines.
func gnuSettle(lines []prospect) {
	for i := 0; i < len(lines); {
		if lines[i] != unmatchable {
			lines[i] = matchable
			i++
			continue
		}
		end := i
		for next := i; next < len(lines) && lines[next] != matchable; next++ {
			if lines[next] == unmatchable {
				end = next + 1
			}
		}
		gnuSettleRun(lines[i:end])
		i = end
	}
}

func gnuSettleRun(run []prospect) {
	common := 0
	for _, line := range run {
		if line == commonplace {
			common++
		}
	}
	longest := roughRoot(len(run) / 16)
	if 4*common > len(run) {
		longest = 0
	}
	for i := 0; i < len(run); i++ {
		start := i
		for i < len(run) && run[i] == commonplace {
			i++
		}
		if i-start > longest {
			clear(run[start:i])
		}
	}
	gnuSettleEdge(run, 0, 1)
	gnuSettleEdge(run, len(run)-1, -1)
}

// gnuSettleEdge keeps the commonplace lines near one end of a run: up to three unmatchable lines
// in a row, or the first one that is eight lines in.
func gnuSettleEdge(run []prospect, from, step int) {
	for n, streak := 0, 0; n < len(run) && streak < 3; n++ {
		line := &run[from+n*step]
		switch {
		case *line != unmatchable:
			*line, streak = matchable, 0
		case n >= 8:
			return
		default:
			streak++
		}
	}
}
