package review

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// The widest that the column of names is made, and the longest bar. A longer name is never cut.
const (
	nameWidth = 50
	barWidth  = 40
)

// count is the size of one edit.
type count struct {
	name           string
	added, removed int
	// binary stands in the place of the numbers, if it is set.
	binary string
}

func (w *writer) count(e edit) error {
	next := count{name: quote(w.name(e.new))}
	if e.old.path != e.new.path {
		next.name = quote(w.name(e.old)) + " => " + next.name
	}
	switch {
	case e.sameContent():
	case e.isBinary():
		next.binary = fmt.Sprintf("Bin %d -> %d bytes", e.old.size(), e.new.size())
	default:
		// These are the options of the patch, so the numbers are its own.
		script, err := diff.Compare(w.ctx, e.old.content(), e.new.content(), diff.Options{Algorithm: diff.GNU, Context: 3})
		if err != nil {
			return err
		}
		for _, change := range script.Changes {
			next.added += change.NewEnd - change.NewStart
			next.removed += change.OldEnd - change.OldStart
		}
	}
	w.counts = append(w.counts, next)
	return nil
}

// finish writes the counts, if there are any, in the form of git diff --stat.
func (w *writer) finish() error {
	if len(w.counts) == 0 {
		return nil
	}
	var widest, most, added, removed int
	for _, next := range w.counts {
		widest = max(widest, min(utf8.RuneCountInString(next.name), nameWidth))
		most = max(most, next.added+next.removed)
		added, removed = added+next.added, removed+next.removed
	}
	bar := func(sign string, lines int) string {
		if most > barWidth {
			lines = (lines*barWidth + most - 1) / most
		}
		return strings.Repeat(sign, lines)
	}
	var text []byte
	for _, next := range w.counts {
		size := next.binary
		if size == "" {
			size = fmt.Sprintf("%*d %s", len(strconv.Itoa(most)), next.added+next.removed,
				bar("+", next.added)+bar("-", next.removed))
		}
		text = fmt.Appendf(text, " %-*s | %s\n", widest, next.name, strings.TrimRight(size, " "))
	}
	text = fmt.Appendf(text, " %s changed", wording.Count(len(w.counts), "file", "files"))
	if added > 0 || removed == 0 {
		text = fmt.Appendf(text, ", %s(+)", wording.Count(added, "insertion", "insertions"))
	}
	if removed > 0 || added == 0 {
		text = fmt.Appendf(text, ", %s(-)", wording.Count(removed, "deletion", "deletions"))
	}
	_, err := w.to.Write(append(text, '\n'))
	return err
}
