package diff

import (
	"bytes"
	"slices"
)

// Hunk is some neighbouring changes, and the lines that are shown with them.
type Hunk struct {
	OldStart, OldEnd, NewStart, NewEnd int
	Changes                            []Change
	// Heading is the nearest line above that starts a function, or nil.
	Heading []byte
}

// Layout says how changes are gathered into hunks, beyond [Options.Context].
type Layout struct {
	// Between is how many more unchanged lines may part two changes of one hunk.
	Between int
	// Heading, if set, returns the text to show for a line that starts a function.
	Heading func(line []byte) (text []byte, ok bool)
	// WholeFunctions widens each hunk to the functions that it touches. It needs Heading.
	WholeFunctions bool
}

// Hunks gathers the changes. A hunk of nothing but ignored changes is left out.
func (s *Script) Hunks(layout Layout) []Hunk {
	var hunks []Hunk
	var heading []byte
	searched := 0
	for rest := s.Changes; len(rest) > 0; {
		var skip, count int
		if s.options.Algorithm == GNU {
			skip, count = s.gnuGather(rest)
		} else {
			skip, count = s.gitGather(rest, layout.Between)
		}
		skipped := rest
		rest = rest[skip:]
		if count == 0 {
			continue
		}
		hunk := s.surround(rest[:count])
		if layout.WholeFunctions {
			hunk = s.widen(rest, count, layout)
			// An ignored change that the function reaches back to is shown after all.
			for ; skip > 0 && (skipped[skip-1].OldEnd > hunk.OldStart || skipped[skip-1].NewEnd > hunk.NewStart); skip-- {
				rest, count = skipped[skip-1:], count+1
				hunk = s.widen(rest, count, layout)
			}
		}
		for i := hunk.OldStart - 1; layout.Heading != nil && i >= searched; i-- {
			if text, ok := layout.Heading(s.Old[i]); ok {
				heading = text
				break
			}
		}
		hunk.Heading, searched = heading, hunk.OldStart
		hunks, rest = append(hunks, hunk), rest[len(hunk.Changes):]
	}
	return hunks
}

func (s *Script) surround(changes []Change) Hunk {
	first, last := changes[0], changes[len(changes)-1]
	context := s.options.Context
	after := min(context, len(s.Old)-last.OldEnd, len(s.New)-last.NewEnd)
	return Hunk{
		OldStart: max(first.OldStart-context, 0), OldEnd: last.OldEnd + after,
		NewStart: max(first.NewStart-context, 0), NewEnd: last.NewEnd + after, Changes: changes,
	}
}

// gnuGather says how many changes to pass over, and how many after them form a hunk.
func (s *Script) gnuGather(changes []Change) (skip, count int) {
	for count = 1; count < len(changes); count++ {
		reach := 2*s.options.Context + 1
		if changes[count].Ignored {
			reach = s.options.Context
		}
		if changes[count].OldStart-changes[count-1].OldEnd >= reach {
			break
		}
	}
	if !slices.ContainsFunc(changes[:count], func(c Change) bool { return !c.Ignored }) {
		return count, 0
	}
	return 0, count
}

// gitGather is gnuGather by git's rule, in which an ignored change only comes along with one
// that is within the context's reach.
func (s *Script) gitGather(changes []Change, between int) (skip, count int) {
	near, far := s.options.Context, 2*s.options.Context+between
	for i := 0; i < len(changes) && changes[i].Ignored; i++ {
		if i+1 == len(changes) || changes[i+1].OldStart-changes[i].OldEnd >= near {
			skip = i + 1
		}
	}
	if changes = changes[skip:]; len(changes) == 0 {
		return skip, 0
	}
	last, ignoredLines := 0, 0
	for i := 1; i < len(changes); i++ {
		change := changes[i]
		gap := change.OldStart - changes[i-1].OldEnd
		if gap > far || gap >= near && last != i-1 && change.OldStart+ignoredLines-changes[last].OldEnd > far {
			break
		}
		if !change.Ignored || gap < near && last == i-1 {
			last, ignoredLines = i, 0
		} else {
			ignoredLines += change.NewEnd - change.NewStart
		}
	}
	return skip, last + 1
}

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

func (l Layout) startsFunction(line []byte) bool {
	_, ok := l.Heading(line)
	return ok
}

// widen makes a hunk of the first count changes and any others in the same functions.
func (s *Script) widen(changes []Change, count int, layout Layout) Hunk {
	hunk := s.surround(changes[:count])
	first := changes[0]
	// A whole function added at the end needs nothing before it.
	if first.OldStart < len(s.Old) || !slices.ContainsFunc(s.New[first.NewStart:], layout.startsFunction) {
		start := min(first.OldStart, len(s.Old)-1)
		for start > 0 && !layout.startsFunction(s.Old[start]) {
			start--
		}
		for start > 0 && !isBlank(s.Old[start-1]) && !layout.startsFunction(s.Old[start-1]) {
			start--
		}
		if start = max(start, 0); start < hunk.OldStart {
			hunk.OldStart, hunk.NewStart = start, max(hunk.NewStart-(hunk.OldStart-start), 0)
		}
	}
	for ; ; count++ {
		plain := s.surround(changes[:count])
		end := max(s.functionEnd(changes[count-1].OldEnd, layout), plain.OldEnd)
		hunk.OldEnd, hunk.NewEnd, hunk.Changes = end, min(plain.NewEnd+end-plain.OldEnd, len(s.New)), plain.Changes
		if count == len(changes) {
			return hunk
		}
		next := min(changes[count].OldStart, len(s.Old)-1)
		if next-s.options.Context > end && slices.ContainsFunc(s.Old[end+1:next+1], layout.startsFunction) {
			return hunk
		}
	}
}

func (s *Script) functionEnd(from int, layout Layout) int {
	next := slices.IndexFunc(s.Old[from:], layout.startsFunction)
	if next < 0 {
		return len(s.Old)
	}
	end := from + next
	for end > 0 && isBlank(s.Old[end-1]) {
		end--
	}
	return end
}
