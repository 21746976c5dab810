package diff

import (
	"context"
	"iter"
	"strconv"
)

// NoNewline follows a line that lacks its newline, on a line of its own.
const NoNewline = `\ No newline at end of file`

// Unified returns what diff -u prints for two texts under the given labels, or nil if they are
// the same. Binary content gives one line that says so. It fails only if ctx ends.
func Unified(ctx context.Context, oldLabel, newLabel string, old, new []byte) ([]byte, error) {
	if string(old) == string(new) {
		return nil, nil
	}
	if IsBinary(old) || IsBinary(new) {
		return []byte("Binary files " + oldLabel + " and " + newLabel + " differ\n"), nil
	}
	script, err := Compare(ctx, old, new, Options{Algorithm: GNU, Context: 3})
	if err != nil {
		return nil, err
	}
	text := []byte("--- " + oldLabel + "\n+++ " + newLabel + "\n")
	for _, hunk := range script.Hunks(Layout{}) {
		text = append(hunk.AppendRanges(text), '\n')
		for sign, line := range script.Lines(hunk) {
			text = append(append(text, sign), line...)
			if line[len(line)-1] != '\n' {
				text = append(text, "\n"+NoNewline+"\n"...)
			}
		}
	}
	return text, nil
}

// AppendRanges appends the hunk's "@@ -1,2 +1,3 @@".
func (h Hunk) AppendRanges(to []byte) []byte {
	to = appendRange(append(to, "@@ -"...), h.OldStart, h.OldEnd)
	to = appendRange(append(to, " +"...), h.NewStart, h.NewEnd)
	return append(to, " @@"...)
}

func appendRange(to []byte, start, end int) []byte {
	to = strconv.AppendInt(to, int64(min(start+1, end)), 10)
	if end-start == 1 {
		return to
	}
	return strconv.AppendInt(append(to, ','), int64(end-start), 10)
}

// Lines yields the lines of a hunk in unified order, each after its sign: ' ', '-' or '+'.
// An unchanged line is the old text's for GNU, and the new text's for git.
func (s *Script) Lines(hunk Hunk) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		all := func(sign byte, lines [][]byte) bool {
			for _, line := range lines {
				if !yield(sign, line) {
					return false
				}
			}
			return true
		}
		oldAt, newAt := hunk.OldStart, hunk.NewStart
		unchanged := func(oldEnd, newEnd int) bool {
			if s.options.Algorithm == GNU {
				return all(' ', s.Old[oldAt:oldEnd])
			}
			return all(' ', s.New[newAt:newEnd])
		}
		for _, c := range hunk.Changes {
			if !unchanged(c.OldStart, c.NewStart) ||
				!all('-', s.Old[c.OldStart:c.OldEnd]) || !all('+', s.New[c.NewStart:c.NewEnd]) {
				return
			}
			oldAt, newAt = c.OldEnd, c.NewEnd
		}
		unchanged(hunk.OldEnd, hunk.NewEnd)
	}
}
