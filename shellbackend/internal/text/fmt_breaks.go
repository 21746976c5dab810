package text

import (
	"bytes"
	"math"
	"strings"
)

// The weights by which GNU's fmt chooses breaks. Others would give other lines.
const (
	costOfLine        = 70 * 70
	costOfShortness   = 10 * 10 // times the square of the distance from the goal
	costOfWidow       = 200 * 200
	costOfOrphan      = 150 * 150
	costAfterInitials = 600 * 600
	gainAfterSentence = 50 * 50
	gainAtPunctuation = 40 * 40
	gainOfLaterSplit  = 3 * 3

	// A paragraph larger than this is printed in parts.
	mostWords, mostLetters = 998, 5000
)

type word struct {
	text                   []byte
	space                  int
	endsSentence, endsText bool
	// If a line starts here, it is best ended before words[next].
	next, lineLength, cost int
}

func (w *word) hasPeriod() bool {
	bare := bytes.TrimRight(w.text, `)]'"`)
	return w.endsText || len(bare) > 0 && strings.IndexByte(".?!", bare[len(bare)-1]) >= 0
}

func (f *filler) endParagraph() {
	last := &f.words[len(f.words)-1]
	last.endsSentence, last.endsText = true, true
	f.chooseBreaks()
	f.printBefore(len(f.words))
	f.linesRead, f.lastLineLength = 0, 0
}

// printSome prints up to the cheapest break of a paragraph that is still being read.
func (f *filler) printSome() {
	if len(f.words) == 0 {
		return
	}
	f.chooseBreaks()
	split, best := len(f.words), math.MaxInt/2
	for i := f.words[0].next; i < len(f.words); i = f.words[i].next {
		cost := f.words[i].cost
		if next := f.words[i].next; next < len(f.words) {
			cost -= f.words[next].cost
		}
		if cost < best {
			split, best = i, cost
		}
		best += gainOfLaterSplit
	}
	f.printBefore(split)
}

// chooseBreaks works from the last word to the first, finding the best line to start at each.
func (f *filler) chooseBreaks() {
	for start := len(f.words) - 1; start >= 0; start-- {
		w, length := &f.words[start], f.indentAt(start)
		w.cost = math.MaxInt
		for next := start + 1; next <= len(f.words); next++ {
			if length += len(f.words[next-1].text); next > start+1 && length >= f.width {
				break
			}
			cost := f.costOfRest(next, length)
			if start == 0 && f.lastLineLength > 0 {
				cost += shortness(length-f.lastLineLength) / 2
			}
			if cost < w.cost {
				w.cost, w.next, w.lineLength = cost, next, length
			}
			length += f.words[next-1].space
		}
		w.cost += f.costOfStart(start)
	}
}

func (f *filler) indentAt(start int) int {
	if start == 0 {
		return f.firstIndent
	}
	return f.otherIndent
}

func shortness(columns int) int { return costOfShortness * columns * columns }

// costOfRest is the cost of a line of the given length, and of all the words from next on.
func (f *filler) costOfRest(next, length int) int {
	if next == len(f.words) {
		return 0
	}
	below := &f.words[next]
	cost := below.cost + shortness(f.goal-length)
	if below.next < len(f.words) {
		cost += shortness(length-below.lineLength) / 2
	}
	return cost
}

func (f *filler) costOfStart(start int) int {
	cost, w := costOfLine, &f.words[start]
	if start > 0 {
		switch before := &f.words[start-1]; {
		case before.endsSentence:
			cost -= gainAfterSentence
		case before.hasPeriod():
			cost += costAfterInitials
		case isPunctuation(before.text[len(before.text)-1]):
			cost -= gainAtPunctuation
		case start > 1 && f.words[start-2].endsSentence:
			cost += costOfWidow / (len(before.text) + 2)
		}
	}
	if strings.IndexByte("(['`\"", w.text[0]) >= 0 {
		cost -= gainAtPunctuation
	} else if w.endsSentence {
		cost += costOfOrphan / (len(w.text) + 2)
	}
	return cost
}

func (f *filler) printBefore(end int) {
	for start := 0; start < end; start = f.words[start].next {
		column := f.pad(0, f.prefixIndent) + len(f.prefix)
		f.out.Text(f.prefix)
		target := f.indentAt(start)
		for _, w := range f.words[start:f.words[start].next] {
			column = f.pad(column, target) + len(w.text)
			f.out.Bytes(w.text)
			target, f.letters = column+w.space, f.letters-len(w.text)
		}
		f.out.Byte('\n')
		f.lastLineLength = column
	}
	f.words = f.words[:copy(f.words, f.words[end:])]
}
