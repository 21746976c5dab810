package patch

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/computerfs/computerfs/internal/pure/diff"
)

// Target is a text that hunks are fitted to. Lines keep their first numbers, counted from 0,
// until [Target.Result] puts the text together.
type Target struct {
	// LooseSpace lets any run of blanks match any other.
	LooseSpace bool
	// Tidy, if set, lets two lines match that it makes the same.
	Tidy func(line []byte) []byte

	ctx   context.Context
	lines [][]byte
	// claimed marks the lines that an applied hunk covers.
	claimed []bool
	edits   []edit
	// frozen is the end of the last change.
	frozen int
}

// edit replaces lines[start:end].
type edit struct {
	start, end int
	with       []Line
}

// NewTarget starts on a text. Once ctx has ended, no hunk fits.
func NewTarget(ctx context.Context, text []byte) *Target {
	lines := diff.Lines(text)
	return &Target{ctx: ctx, lines: lines, claimed: make([]bool, len(lines))}
}

// Line returns a line of the text, or the nearest one, or nil if it has none.
func (t *Target) Line(at int) []byte {
	if len(t.lines) == 0 {
		return nil
	}
	return t.lines[min(max(at, 0), len(t.lines)-1)]
}

// Len returns how many lines the text had at first.
func (t *Target) Len() int { return len(t.lines) }

// Start returns where the hunk's header puts it.
func (h Hunk) Start() int {
	if h.OldCount == 0 {
		return h.OldStart
	}
	return h.OldStart - 1
}

func (t *Target) matches(want [][]byte, at int) bool {
	if at < 0 || at+len(want) > len(t.lines) {
		return false
	}
	return slices.EqualFunc(want, t.lines[at:at+len(want)], func(a, b []byte) bool {
		if t.Tidy != nil {
			a, b = t.Tidy(a), t.Tidy(b)
		}
		return bytes.Equal(a, b) || t.LooseSpace && startsBlank(a) == startsBlank(b) &&
			slices.EqualFunc(bytes.Fields(a), bytes.Fields(b), bytes.Equal)
	})
}

func startsBlank(line []byte) bool {
	return len(bytes.TrimSpace(line)) > 0 && (line[0] == ' ' || line[0] == '\t')
}

// nearest returns the place from low to high that fits and is nearest to guess, later first.
func (t *Target) nearest(guess, low, high int, fits func(at int) bool) (int, bool) {
	guess = max(min(guess, high), low)
	for distance := 0; guess+distance <= high || guess-distance >= low; distance++ {
		for _, at := range [2]int{guess + distance, guess - distance} {
			if low <= at && at <= high && fits(at) {
				return at, true
			}
		}
		if distance%256 == 0 && t.ctx.Err() != nil {
			break
		}
	}
	return 0, false
}

// LocateFuzzy finds a hunk as GNU patch does: after the last change, and overlooking up to fuzz
// lines of context at each end. A hunk that is short of context at one end belongs at that end.
func (t *Target) LocateFuzzy(hunk Hunk, guess, fuzz int) (at int, found bool) {
	want := hunk.Before()
	if len(want) == 0 {
		return guess, guess >= t.frozen
	}
	leading, trailing := hunk.Context()
	context := max(leading, trailing)
	skipFirst, skipLast := fuzz+leading-context, fuzz+trailing-context
	low, high := max(t.frozen-leading, 0), len(t.lines)-len(want)+max(skipLast, 0)
	if skipFirst < 0 && hunk.OldStart <= 1 {
		high = min(high, 0)
	}
	if skipLast < 0 {
		low = max(low, len(t.lines)-len(want))
	}
	skipFirst = max(skipFirst, 0)
	want = want[skipFirst : len(want)-max(skipLast, 0)]
	return t.nearest(guess, low, high, func(at int) bool { return t.matches(want, at+skipFirst) })
}

// Anchors say at which ends of the text a hunk must lie.
type Anchors struct{ Start, End bool }

// LocateExact finds a hunk as git does: anywhere that no other hunk has covered.
func (t *Target) LocateExact(hunk Hunk, guess int, anchors Anchors) (at int, found bool) {
	want := hunk.Before()
	low, high := 0, len(t.lines)-len(want)
	if anchors.End {
		low = max(high, 0)
	}
	if anchors.Start {
		high = min(high, 0)
	}
	return t.nearest(guess, low, high, func(at int) bool {
		return t.matches(want, at) && !slices.Contains(t.claimed[at:at+len(want)], true)
	})
}

// Growth returns how many lines the applied hunks have added above a place.
func (t *Target) Growth(above int) int {
	growth := 0
	for _, e := range t.edits {
		if e.end <= above {
			growth += len(e.with) - (e.end - e.start)
		}
	}
	return growth
}

// Apply makes the hunk's changes at the place where it was located.
func (t *Target) Apply(hunk Hunk, at int) {
	for i, line := range hunk.Lines {
		if line.Sign != ' ' && (i == 0 || hunk.Lines[i-1].Sign == ' ') {
			t.edits = append(t.edits, edit{start: min(at, len(t.lines))})
		}
		if line.Sign != '+' {
			if at < len(t.lines) {
				t.claimed[at] = true
			}
			at++
		}
		if line.Sign != ' ' {
			last := &t.edits[len(t.edits)-1]
			last.end, t.frozen = min(at, len(t.lines)), at
			if line.Sign == '+' {
				last.with = append(last.with, line)
			}
		}
	}
}

// Result returns the text with the applied hunks.
func (t *Target) Result() []byte {
	slices.SortStableFunc(t.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var text []byte
	add := func(lines ...[]byte) {
		for _, line := range lines {
			if len(text) > 0 && text[len(text)-1] != '\n' {
				text = append(text, '\n')
			}
			text = append(text, line...)
		}
	}
	copied := 0
	for _, e := range t.edits {
		add(t.lines[min(copied, e.start):e.start]...)
		for _, line := range e.with {
			add(line.Text)
		}
		copied = max(copied, e.end)
	}
	add(t.lines[copied:]...)
	return text
}

// AppendUnified appends the hunk as a reject file shows it.
func (h Hunk) AppendUnified(to []byte) []byte {
	oldStart, newStart := h.Start(), h.Reversed().Start()
	ranges := diff.Hunk{
		OldStart: oldStart, OldEnd: oldStart + h.OldCount, NewStart: newStart, NewEnd: newStart + h.NewCount,
	}
	to = append(ranges.AppendRanges(to), h.Heading+"\n"...)
	for _, line := range h.Lines {
		to = append(append(to, line.Sign), line.Text...)
		if !bytes.HasSuffix(line.Text, []byte("\n")) {
			to = append(to, "\n"+diff.NoNewline+"\n"...)
		}
	}
	return to
}
