package page

import (
	"bytes"
	"context"
	"net/http"
	"strconv"

	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/review"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	// maxWholeFile is the size up to which a diff has every unchanged line. The page folds them, can
	// unfold them, and highlights the syntax with the whole file in view.
	maxWholeFile = 256 << 10
	contextLines = 3
)

// fileDiff is one file before and after. Either is null if there was none.
// Both are null for an ignored file of the host that a run removed.
type fileDiff struct {
	Before *fileInfo `json:"before"`
	After  *fileInfo `json:"after"`
	// Same says that the content is known to be the same.
	Same    bool `json:"same"`
	Added   int  `json:"added"`
	Removed int  `json:"removed"`
	rows
}

// compareListed takes a file's path before the changes and after them. One is empty if there was no file.
func compareListed(ctx context.Context, changes review.Changes, beforePath, afterPath string) (*fileDiff, error) {
	var was, is uint64
	for _, changed := range changes.List() {
		if changed.Path == beforePath {
			was = changed.Before
		}
		if changed.Path == afterPath {
			is = changed.After
		}
	}
	if was == 0 && is == 0 {
		return nil, refuse(http.StatusNotFound, "that path is not among the changes")
	}
	before, after, err := changes.Load(was, is)
	if err != nil {
		return nil, err
	}
	return compare(ctx, before, after)
}

func compare(ctx context.Context, before, after *sqlfs.Version) (*fileDiff, error) {
	d := &fileDiff{Before: infoOf(before), After: infoOf(after), rows: rows{Rows: []text{}}}
	if before != nil && after != nil {
		d.Same = d.Before.Type == d.After.Type && d.Before.hasContent() && bytes.Equal(before.Content, after.Content)
	}
	if d.Same {
		return d, nil
	}
	script, err := diff.CompareLines(ctx, linesOf(before), linesOf(after), diff.Options{Context: contextLines})
	if err != nil {
		return nil, err
	}
	// Unchanged lines must not push a change past the limit on rows.
	isSmall := (after == nil || after.Size <= maxWholeFile) && len(script.Old)+len(script.New) < maxRows
	next := 0
	for i, change := range script.Changes {
		d.addUnchanged(script.New[next:change.NewStart], isSmall, i > 0, true)
		d.addLines("-", script.Old[change.OldStart:change.OldEnd])
		d.addLines("+", script.New[change.NewStart:change.NewEnd])
		d.Removed += change.OldEnd - change.OldStart
		d.Added += change.NewEnd - change.NewStart
		next = change.NewEnd
	}
	d.addUnchanged(script.New[next:], isSmall, true, false)
	return d, nil
}

// addUnchanged adds all of the lines, or only those next to a change.
func (d *fileDiff) addUnchanged(lines [][]byte, all, afterChange, beforeChange bool) {
	first, last := 0, len(lines)
	if afterChange {
		first += contextLines
	}
	if beforeChange {
		last -= contextLines
	}
	if all || first >= last {
		d.addLines(" ", lines)
		return
	}
	d.addLines(" ", lines[:first])
	d.add("@", []byte(strconv.Itoa(last-first)))
	d.addLines(" ", lines[last:])
}
