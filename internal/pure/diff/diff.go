// Package diff compares texts line by line, and merges them.
//
// Many edit scripts are equally short, and each tool has its own taste among them. [GNU] picks
// the one that GNU diff prints, and the other algorithms the ones that git prints.
package diff

import (
	"bytes"
	"context"
)

// Algorithm chooses how lines are matched.
type Algorithm int

// All but GNU are git's algorithms of the same name.
const (
	Myers Algorithm = iota
	Patience
	Histogram
	GNU
)

// Options say how to compare. The zero value is git's default, but for Context.
type Options struct {
	Algorithm Algorithm
	// Minimal turns off the shortcuts that can make a script longer than it must be.
	Minimal bool
	// NoIndentHeuristic leaves each change as low as it can slide, as GNU always does.
	NoIndentHeuristic bool
	Ignore            Ignore
	// Context is how many unchanged lines a hunk shows on each side. It also decides how far
	// into their common ends the real tools let a change slide.
	Context int
	// WholeFile lets changes slide to the very end even when Context is zero.
	WholeFile bool
}

// Change replaces the lines Old[OldStart:OldEnd] with New[NewStart:NewEnd].
type Change struct {
	OldStart, OldEnd, NewStart, NewEnd int
	// Ignored marks a change that is shown only if it lies in another's hunk.
	Ignored bool
}

// Script is the difference between two texts.
type Script struct {
	// Old and New hold the lines, each with its newline if it has one.
	Old, New [][]byte
	Changes  []Change

	options Options
}

// Lines splits text after each newline, without copying it.
func Lines(text []byte) [][]byte {
	lines := make([][]byte, 0, bytes.Count(text, []byte{'\n'})+1)
	for line := range bytes.Lines(text) {
		lines = append(lines, line)
	}
	return lines
}

// Compare returns the changes that turn old into new. It fails only if ctx ends.
func Compare(ctx context.Context, old, new []byte, options Options) (*Script, error) {
	return CompareLines(ctx, Lines(old), Lines(new), options)
}

// CompareLines is [Compare] for texts that are already split, into lines or anything else.
func CompareLines(ctx context.Context, old, new [][]byte, options Options) (*Script, error) {
	script := &Script{Old: old, New: new, options: options}
	head, tail := 0, 0
	if options.Algorithm == GNU {
		head, tail = gnuCommonEnds(old, new, options.Context)
	} else if options.Context == 0 && !options.WholeFile {
		tail = gitCommonTail(old, new)
	}
	m := matcher{ctx: ctx, minimal: options.Minimal}
	a, b := m.classify(old[head:len(old)-tail], new[head:len(new)-tail], options)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	whole := span{0, len(a.classes), 0, len(b.classes)}
	switch options.Algorithm {
	case Myers:
		m.gitMyers(a, b, whole)
	case Patience:
		m.patience(a, b, whole)
	case Histogram:
		m.histogram(a, b, whole)
	case GNU:
		m.gnuMyers(a, b)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	byIndent := options.Algorithm != GNU && !options.NoIndentHeuristic
	slide(a, b, byIndent)
	slide(b, a, byIndent)
	script.Changes = collectChanges(a, b, head)
	return script, nil
}

// IgnoreChanges marks each change whose lines, old and new, all satisfy ignorable.
func (s *Script) IgnoreChanges(ignorable func(line []byte) bool) {
	all := func(lines [][]byte) bool {
		for _, line := range lines {
			if !ignorable(line) {
				return false
			}
		}
		return true
	}
	for i := range s.Changes {
		c := &s.Changes[i]
		c.Ignored = c.Ignored || all(s.Old[c.OldStart:c.OldEnd]) && all(s.New[c.NewStart:c.NewEnd])
	}
}

// IsBinary reports whether content looks binary to git: a NUL among its first 8,000 bytes.
func IsBinary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0
}

// side is one of the two texts while they are matched.
type side struct {
	lines [][]byte
	// classes numbers the lines, so that those which compare equal share a number.
	classes []int32
	// changed has one more element than lines, which stays false.
	changed []bool
}

func (s *side) mark(from, to int) {
	for i := from; i < to; i++ {
		s.changed[i] = true
	}
}

// span is a range of each side.
type span struct{ aStart, aEnd, bStart, bEnd int }

func (s span) oneSided() bool { return s.aStart == s.aEnd || s.bStart == s.bEnd }

func (s span) mark(a, b *side) {
	a.mark(s.aStart, s.aEnd)
	b.mark(s.bStart, s.bEnd)
}

// trimmed returns s without the lines that both sides begin and end with.
func (s span) trimmed(a, b []int32) span {
	for !s.oneSided() && a[s.aStart] == b[s.bStart] {
		s.aStart, s.bStart = s.aStart+1, s.bStart+1
	}
	for !s.oneSided() && a[s.aEnd-1] == b[s.bEnd-1] {
		s.aEnd, s.bEnd = s.aEnd-1, s.bEnd-1
	}
	return s
}

// matcher holds what the algorithms share. Each gives up, leaving nonsense, when ctx ends.
type matcher struct {
	ctx        context.Context
	minimal    bool
	classCount int
	// tallies is scratch space by class, and is all zero between uses.
	tallies [2][]int32
}

func collectChanges(a, b *side, offset int) []Change {
	var changes []Change
	for i, j := 0, 0; i < len(a.lines) || j < len(b.lines); i, j = i+1, j+1 {
		if !a.changed[i] && !b.changed[j] {
			continue
		}
		change := Change{OldStart: offset + i, NewStart: offset + j}
		for a.changed[i] {
			i++
		}
		for b.changed[j] {
			j++
		}
		change.OldEnd, change.NewEnd = offset+i, offset+j
		changes = append(changes, change)
	}
	return changes
}

// gnuCommonEnds returns how many lines at each end GNU diff sets aside before it starts.
func gnuCommonEnds(old, new [][]byte, horizon int) (head, tail int) {
	shorter := min(len(old), len(new))
	for head < shorter && bytes.Equal(old[head], new[head]) {
		head++
	}
	head = max(head-horizon, 0)
	for tail < shorter-head && bytes.Equal(old[len(old)-1-tail], new[len(new)-1-tail]) {
		tail++
	}
	return head, max(tail-horizon, 0)
}

// gitCommonTail returns how many last lines git sets aside when it needs no context: those that
// start inside the equal blocks of 1 KiB with which the texts end.
func gitCommonTail(old, new [][]byte) int {
	const block = 1024
	common, lines := 0, 0
	for ; lines < min(len(old), len(new)); lines++ {
		a, b := old[len(old)-1-lines], new[len(new)-1-lines]
		if !bytes.Equal(a, b) {
			for i := 1; i <= min(len(a), len(b)) && a[len(a)-i] == b[len(b)-i]; i++ {
				common++
			}
			break
		}
		common += len(a)
	}
	tail := 0
	for room := common / block * block; tail < lines && len(old[len(old)-1-tail]) < room; tail++ {
		room -= len(old[len(old)-1-tail])
	}
	return tail
}
