package diff

import "cmp"

// group is a run of changed lines, perhaps empty, between two unchanged ones. The groups of the
// two sides pair off in order.
type group struct {
	*side
	start, end int
}

func (g *group) growDown() {
	for g.changed[g.end] {
		g.end++
	}
}

func (g *group) growUp() {
	for g.start > 0 && g.changed[g.start-1] {
		g.start--
	}
}

func (g *group) next() {
	g.start, g.end = g.end+1, g.end+1
	g.growDown()
}

func (g *group) previous() {
	g.start, g.end = g.start-1, g.start-1
	g.growUp()
}

// slideDown moves the group by a line if that says the same, and joins any group that it meets.
func (g *group) slideDown(partner *group) bool {
	if g.end == len(g.classes) || g.classes[g.start] != g.classes[g.end] {
		return false
	}
	g.changed[g.start], g.changed[g.end] = false, true
	g.start++
	g.growDown()
	partner.next()
	return true
}

func (g *group) slideUp(partner *group) bool {
	if g.start == 0 || g.classes[g.start-1] != g.classes[g.end-1] {
		return false
	}
	g.end--
	g.changed[g.start-1], g.changed[g.end] = true, false
	g.growUp()
	partner.previous()
	return true
}

// slide moves each group of s to where it reads best: joined with its neighbours, then facing a
// change in other, or else as low as it goes or where the indentation suggests.
func slide(s, other *side, byIndent bool) {
	g, partner := &group{side: s}, &group{side: other}
	g.growDown()
	partner.growDown()
	for {
		if g.start < g.end {
			g.settle(partner, byIndent)
		}
		if g.end == len(s.classes) {
			return
		}
		g.next()
		partner.next()
	}
}

func (g *group) settle(partner *group, byIndent bool) {
	var highestEnd int
	var canFace bool
	for size := 0; size != g.end-g.start; {
		size = g.end - g.start
		for g.slideUp(partner) {
		}
		highestEnd, canFace = g.end, partner.start < partner.end
		for g.slideDown(partner) {
			canFace = canFace || partner.start < partner.end
		}
	}
	switch {
	case g.end == highestEnd:
	case canFace:
		for partner.start == partner.end {
			g.slideUp(partner)
		}
	case byIndent:
		for best := g.bestEnd(highestEnd); g.end > best; {
			g.slideUp(partner)
		}
	}
}

// bestEnd scores each place for the group by the two cuts that it makes in the text.
func (g *group) bestEnd(highestEnd int) int {
	const furthest, indentWeight = 100, 60
	size := g.end - g.start
	best, bestIndent, bestPenalty := -1, 0, 0
	for end := max(highestEnd, g.end-size-1, g.end-furthest); end <= g.end; end++ {
		topIndent, topPenalty := scoreCut(g.lines, end-size)
		bottomIndent, bottomPenalty := scoreCut(g.lines, end)
		indent, penalty := topIndent+bottomIndent, topPenalty+bottomPenalty
		if best < 0 || indentWeight*cmp.Compare(indent, bestIndent)+penalty-bestPenalty <= 0 {
			best, bestIndent, bestPenalty = end, indent, penalty
		}
	}
	return best
}

// blank is the indentation of a line that has only white space, or is not there.
const blank = -1

func indentation(line []byte) int {
	const deepest = 200
	width := 0
	for _, c := range line {
		switch c {
		case ' ':
			width++
		case '\t':
			width += 8 - width%8
		case '\n', '\r':
		default:
			return width
		}
		if width >= deepest {
			return deepest
		}
	}
	return blank
}

// nearestText counts the blank lines from a place on, and measures the line after them.
func nearestText(lines [][]byte, from, step int) (blanks, indent int) {
	const mostBlanks = 20
	for i := from; i >= 0 && i < len(lines); i += step {
		if indent = indentation(lines[i]); indent != blank {
			return blanks, indent
		}
		if blanks++; blanks == mostBlanks {
			return blanks, 0
		}
	}
	return blanks, blank
}

// scoreCut rates a cut above the given line with git's weights. Less of either is better.
func scoreCut(lines [][]byte, at int) (indent, penalty int) {
	blanksAbove, above := nearestText(lines, at-1, -1)
	blanksBelow, below := nearestText(lines, at+1, 1)
	indent = blank
	if at < len(lines) {
		indent = indentation(lines[at])
	} else {
		penalty += 21
	}
	if at == 0 {
		penalty++
	}
	if indent == blank {
		indent, blanksBelow = below, blanksBelow+1
	} else {
		blanksBelow = 0
	}
	penalty += 6*blanksBelow - 30*(blanksAbove+blanksBelow)
	tight, spaced := 0, 0
	switch {
	case indent == blank || above == blank || indent == above:
	case indent > above:
		tight, spaced = -4, 10
	case below > indent:
		tight, spaced = 24, 17
	default:
		tight, spaced = 23, 17
	}
	if blanksAbove+blanksBelow > 0 {
		return indent, penalty + spaced
	}
	return indent, penalty + tight
}
