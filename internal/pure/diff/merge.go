package diff

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
)

// ConflictStyle is git's merge.conflictStyle.
type ConflictStyle int

// StyleDiff3 and StyleZealousDiff3 also show the base's lines.
const (
	StyleMerge ConflictStyle = iota
	StyleDiff3
	StyleZealousDiff3
)

// Favor says whose lines settle a conflict.
type Favor int

// With FavorNone a conflict is left between markers.
const (
	FavorNone Favor = 0
	FavorOurs Favor = 1 << (iota - 1)
	FavorTheirs
	FavorUnion = FavorOurs | FavorTheirs
)

// MergeOptions say how to merge.
type MergeOptions struct {
	// Algorithm is Histogram for git merge, and Myers for git merge-file.
	Algorithm Algorithm
	Ignore    Ignore
	Style     ConflictStyle
	Favor     Favor
	// The labels follow the conflict markers.
	BaseLabel, OursLabel, TheirsLabel string
	// MarkerSize defaults to 7.
	MarkerSize int
	// JoinAcrossPunctuation makes one conflict of two that have no letter or digit between
	// them, as git merge-file does.
	JoinAcrossPunctuation bool
}

// stretch is a range of lines.
type stretch struct{ start, end int }

// region is a place where one side or both changed the base.
type region struct {
	base, ours, theirs stretch
	// take is FavorNone for a conflict.
	take Favor
	// agreed marks a conflict whose sides turned out to be the same.
	agreed bool
}

func (r region) conflicts() bool { return r.take == FavorNone && !r.agreed }

type merger struct {
	MergeOptions
	base, ours, theirs [][]byte
	compare            Options
}

// Merge applies to ours what theirs changed in base, as git does, and returns the result and how
// many conflicts are marked in it. It fails only if ctx ends.
func Merge(ctx context.Context, base, ours, theirs []byte, options MergeOptions) ([]byte, int, error) {
	m := merger{
		MergeOptions: options, base: Lines(base), ours: Lines(ours), theirs: Lines(theirs),
		compare: Options{Algorithm: options.Algorithm, Ignore: options.Ignore, NoIndentHeuristic: true, WholeFile: true},
	}
	ourScript, err := CompareLines(ctx, m.base, m.ours, m.compare)
	if err != nil {
		return nil, 0, err
	}
	theirScript, err := CompareLines(ctx, m.base, m.theirs, m.compare)
	switch {
	case err != nil:
		return nil, 0, err
	case len(ourScript.Changes) == 0:
		return theirs, 0, nil
	case len(theirScript.Changes) == 0:
		return ours, 0, nil
	}
	regions := m.overlay(ourScript.Changes, theirScript.Changes)
	switch m.Style {
	case StyleMerge:
		if regions, err = m.narrow(ctx, regions); err != nil {
			return nil, 0, err
		}
		regions = m.join(regions)
	case StyleZealousDiff3:
		m.trim(regions)
	}
	merged, conflicts := m.write(make([]byte, 0, len(ours)), regions)
	return merged, conflicts, nil
}

func (m *merger) sameLine(a, b []byte) bool {
	return bytes.Equal(a, b) || m.Ignore != 0 && bytes.Equal(m.compare.normalise(nil, a), m.compare.normalise(nil, b))
}

// overlay gathers the changes that touch in the base into regions.
func (m *merger) overlay(ours, theirs []Change) []region {
	var regions []region
	scripts := [2][]Change{ours, theirs}
	var shifts [2]int
	for len(scripts[0])+len(scripts[1]) > 0 {
		start := len(m.base)
		for _, script := range scripts {
			if len(script) > 0 {
				start = min(start, script[0].OldStart)
			}
		}
		end, shiftsBefore := start, shifts
		var taken [2][]Change
		for grew := true; grew; {
			grew = false
			for i, script := range scripts {
				if len(script) > 0 && script[0].OldStart <= end {
					end, shifts[i], grew = max(end, script[0].OldEnd), script[0].NewEnd-script[0].OldEnd, true
					taken[i], scripts[i] = append(taken[i], script[0]), script[1:]
				}
			}
		}
		r := region{
			base: stretch{start, end},
			ours: stretch{start + shiftsBefore[0], end + shifts[0]}, theirs: stretch{start + shiftsBefore[1], end + shifts[1]},
		}
		switch {
		case len(taken[1]) == 0:
			r.take = FavorOurs
		case len(taken[0]) == 0:
			r.take = FavorTheirs
		case len(taken[0])+len(taken[1]) == 2 && m.sameChange(taken[0][0], taken[1][0]):
			continue
		}
		regions = append(regions, r)
	}
	return regions
}

func (m *merger) sameChange(ours, theirs Change) bool {
	return ours.OldStart == theirs.OldStart && ours.OldEnd == theirs.OldEnd &&
		slices.EqualFunc(m.ours[ours.NewStart:ours.NewEnd], m.theirs[theirs.NewStart:theirs.NewEnd], m.sameLine)
}

// narrow cuts each conflict down to the lines in which its two sides differ.
func (m *merger) narrow(ctx context.Context, regions []region) ([]region, error) {
	var narrowed []region
	for _, r := range regions {
		if !r.conflicts() || r.ours.start == r.ours.end || r.theirs.start == r.theirs.end {
			narrowed = append(narrowed, r)
			continue
		}
		script, err := CompareLines(ctx, m.ours[r.ours.start:r.ours.end], m.theirs[r.theirs.start:r.theirs.end], m.compare)
		if err != nil {
			return nil, err
		}
		if len(script.Changes) == 0 {
			r.agreed = true
			narrowed = append(narrowed, r)
		}
		for _, c := range script.Changes {
			narrowed = append(narrowed, region{
				ours:   stretch{r.ours.start + c.OldStart, r.ours.start + c.OldEnd},
				theirs: stretch{r.theirs.start + c.NewStart, r.theirs.start + c.NewEnd},
			})
		}
	}
	return narrowed, nil
}

// join makes one conflict of two that have little between them.
func (m *merger) join(regions []region) []region {
	hasWord := func(line []byte) bool {
		return bytes.ContainsFunc(line, func(r rune) bool { return '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' })
	}
	var joined []region
	for _, r := range regions {
		if len(joined) > 0 && r.conflicts() && joined[len(joined)-1].conflicts() {
			last := &joined[len(joined)-1]
			between := m.ours[last.ours.end:r.ours.start]
			if len(between) <= 3 || m.JoinAcrossPunctuation && !slices.ContainsFunc(between, hasWord) {
				last.ours.end, last.theirs.end = r.ours.end, r.theirs.end
				continue
			}
		}
		joined = append(joined, r)
	}
	return joined
}

// trim moves out of each conflict the lines that both sides begin or end with.
func (m *merger) trim(regions []region) {
	for i := range regions {
		ours, theirs := &regions[i].ours, &regions[i].theirs
		bothLeft := func() bool { return regions[i].conflicts() && ours.start < ours.end && theirs.start < theirs.end }
		for bothLeft() && m.sameLine(m.ours[ours.start], m.theirs[theirs.start]) {
			ours.start, theirs.start = ours.start+1, theirs.start+1
		}
		for bothLeft() && m.sameLine(m.ours[ours.end-1], m.theirs[theirs.end-1]) {
			ours.end, theirs.end = ours.end-1, theirs.end-1
		}
	}
}

// appendLines appends lines, and then newline if the last one lacks its own.
func appendLines(to []byte, lines [][]byte, newline string) []byte {
	for _, line := range lines {
		to = append(to, line...)
	}
	if len(lines) > 0 && to[len(to)-1] != '\n' {
		to = append(to, newline...)
	}
	return to
}

func (m *merger) write(merged []byte, regions []region) (_ []byte, conflicts int) {
	copied := 0
	for _, r := range regions {
		if r.agreed {
			continue
		}
		merged, copied = appendLines(merged, m.ours[copied:r.ours.start], ""), r.ours.end
		ours, theirs, newline := m.ours[r.ours.start:r.ours.end], m.theirs[r.theirs.start:r.theirs.end], m.newlineAt(r)
		switch cmp.Or(r.take, m.Favor) {
		case FavorOurs:
			merged = appendLines(merged, ours, "")
		case FavorTheirs:
			merged = appendLines(merged, theirs, "")
		case FavorUnion:
			merged = appendLines(appendLines(merged, ours, newline), theirs, "")
		default:
			conflicts++
			merged = appendLines(m.appendMarker(merged, "<", m.OursLabel, newline), ours, newline)
			if m.Style != StyleMerge {
				merged = appendLines(m.appendMarker(merged, "|", m.BaseLabel, newline), m.base[r.base.start:r.base.end], newline)
			}
			merged = appendLines(m.appendMarker(merged, "=", "", newline), theirs, newline)
			merged = m.appendMarker(merged, ">", m.TheirsLabel, newline)
		}
	}
	return appendLines(merged, m.ours[copied:], ""), conflicts
}

func (m *merger) appendMarker(to []byte, sign, label, newline string) []byte {
	to = append(to, strings.Repeat(sign, cmp.Or(m.MarkerSize, 7))...)
	if label != "" {
		to = append(append(to, ' '), label...)
	}
	return append(to, newline...)
}

// newlineAt returns CRLF if the base starts with it, and neither side has a bare LF before r.
func (m *merger) newlineAt(r region) string {
	ending := func(lines [][]byte, at int) string {
		for at = min(max(at, 0), len(lines)-1); at >= 0; at-- {
			if bytes.HasSuffix(lines[at], []byte("\r\n")) {
				return "\r\n"
			}
			if bytes.HasSuffix(lines[at], []byte("\n")) {
				return "\n"
			}
		}
		return ""
	}
	if ending(m.ours, r.ours.start-1) == "\n" || ending(m.theirs, r.theirs.start-1) == "\n" {
		return "\n"
	}
	return cmp.Or(ending(m.base, 0), "\n")
}
