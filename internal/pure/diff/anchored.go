package diff

import (
	"slices"
	"sort"
)

// Patience and histogram both anchor on rare lines, and solve the gaps between the anchors.

// divide solves whole by calling step on each two-sided gap. Step returns the gaps it leaves.
func (m *matcher) divide(a, b *side, whole span, step func(within span) []span) {
	for pending := []span{whole}; len(pending) > 0 && m.ctx.Err() == nil; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if next.oneSided() {
			next.mark(a, b)
		} else {
			pending = append(pending, step(next)...)
		}
	}
}

// anchor is a line that occurs once on each side.
type anchor struct{ a, b, previous int }

func (m *matcher) patience(a, b *side, whole span) {
	placeInB := make([]int, m.classCount)
	m.divide(a, b, whole, func(within span) []span {
		reset := m.tally(a, b, within)
		for j := within.bStart; j < within.bEnd; j++ {
			placeInB[b.classes[j]] = j
		}
		var unique []anchor
		for i := within.aStart; i < within.aEnd; i++ {
			if class := a.classes[i]; m.tallies[0][class] == 1 && m.tallies[1][class] == 1 {
				unique = append(unique, anchor{a: i, b: placeInB[class]})
			}
		}
		reset()
		if len(unique) == 0 {
			m.gitMyers(a, b, within)
			return nil
		}
		return gapsAround(longestRising(unique), a.classes, b.classes, within)
	})
}

// longestRising returns a longest series of anchors that is in order on both sides.
func longestRising(anchors []anchor) []anchor {
	var pileTops []int
	for i := range anchors {
		pile := sort.Search(len(pileTops), func(p int) bool { return anchors[pileTops[p]].b > anchors[i].b })
		anchors[i].previous = -1
		if pile > 0 {
			anchors[i].previous = pileTops[pile-1]
		}
		if pile == len(pileTops) {
			pileTops = append(pileTops, i)
		}
		pileTops[pile] = i
	}
	var series []anchor
	for i := pileTops[len(pileTops)-1]; i >= 0; i = anchors[i].previous {
		series = append(series, anchors[i])
	}
	slices.Reverse(series)
	return series
}

// gapsAround returns what is left between anchors, once each has grown over equal lines.
func gapsAround(anchors []anchor, a, b []int32, within span) []span {
	var gaps []span
	add := func(gap span) {
		for !gap.oneSided() && a[gap.aStart] == b[gap.bStart] {
			gap.aStart, gap.bStart = gap.aStart+1, gap.bStart+1
		}
		if gap.aStart < gap.aEnd || gap.bStart < gap.bEnd {
			gaps = append(gaps, gap)
		}
	}
	for _, next := range anchors {
		gap := span{within.aStart, next.a, within.bStart, next.b}
		for !gap.oneSided() && a[gap.aEnd-1] == b[gap.bEnd-1] {
			gap.aEnd, gap.bEnd = gap.aEnd-1, gap.bEnd-1
		}
		add(gap)
		within.aStart, within.bStart = next.a+1, next.b+1
	}
	add(within)
	return gaps
}

// tooFrequent is how often a line occurs when histogram no longer anchors on it.
const tooFrequent = 65

// occurrences chains the places of each class on the first side.
type occurrences struct {
	counts      []int32
	first, next []int
}

func (m *matcher) histogram(a, b *side, whole span) {
	index := occurrences{counts: m.tallies[0], first: make([]int, m.classCount), next: make([]int, len(a.classes))}
	m.divide(a, b, whole, func(within span) []span {
		for i := within.aEnd - 1; i >= within.aStart; i-- {
			class := a.classes[i]
			index.next[i] = index.first[class]
			if index.counts[class] == 0 {
				index.next[i] = within.aEnd
			}
			index.first[class] = i
			index.counts[class]++
		}
		run, rarity := index.rarestRun(a.classes, b.classes, within)
		for _, class := range a.classes[within.aStart:within.aEnd] {
			index.counts[class] = 0
		}
		if rarity >= tooFrequent {
			m.gitMyers(a, b, within)
			return nil
		}
		return []span{
			{within.aStart, run.aStart, within.bStart, run.bStart}, {run.aEnd, within.aEnd, run.bEnd, within.bEnd},
		}
	})
}

// rarestRun returns a run of equal lines, and how often its rarest line occurs.
func (o occurrences) rarestRun(a, b []int32, within span) (best span, bestRarity int32) {
	bestRarity = tooFrequent
	for j := within.bStart; j < within.bEnd; {
		count, resume := o.counts[b[j]], j+1
		for i := o.first[b[j]]; count > 0 && i < within.aEnd; {
			if count > bestRarity && i == o.first[b[j]] {
				break
			}
			run, rarity := span{i, i + 1, j, j + 1}, count
			for run.aStart > within.aStart && run.bStart > within.bStart && a[run.aStart-1] == b[run.bStart-1] {
				run.aStart, run.bStart = run.aStart-1, run.bStart-1
				rarity = min(rarity, o.counts[a[run.aStart]])
			}
			for run.aEnd < within.aEnd && run.bEnd < within.bEnd && a[run.aEnd] == b[run.bEnd] {
				rarity = min(rarity, o.counts[a[run.aEnd]])
				run.aEnd, run.bEnd = run.aEnd+1, run.bEnd+1
			}
			resume = max(resume, run.bEnd)
			if run.aEnd-run.aStart > max(best.aEnd-best.aStart, 1) || rarity < bestRarity {
				best, bestRarity = run, rarity
			}
			for i < run.aEnd {
				i = o.next[i]
			}
		}
		j = resume
	}
	return best, bestRarity
}
