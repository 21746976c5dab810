package computerfs

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/sqlfs"
)

// WriteDiff writes what a command changed as a unified diff. With id 0 it takes the latest command
// that changed something.
func (w *Workspace) WriteDiff(ctx context.Context, to io.Writer, id int64) error {
	logged, err := w.DiffCommand(ctx, id, func(changed sqlfs.Difference) error {
		return writeDifference(ctx, to, changed)
	})
	if more := logged.ChangeCount - sqlfs.MaxListedChanges; err == nil && more > 0 {
		_, err = fmt.Fprintf(to, "and %d more changes, of %d in all\n", more, logged.ChangeCount)
	}
	return err
}

// WriteSnapshotDiff writes, as a unified diff, what differs between the snapshots named before and
// after. If after is empty it stands for the present.
func (w *Workspace) WriteSnapshotDiff(ctx context.Context, to io.Writer, before, after string) error {
	return w.DiffSnapshots(ctx, before, after, func(changed sqlfs.Difference) error {
		return writeDifference(ctx, to, changed)
	})
}

func writeDifference(ctx context.Context, to io.Writer, changed sqlfs.Difference) error {
	oldLabel, newLabel := label("a", changed.Path), label("b", changed.Path)
	text := fmt.Appendf(nil, "diff %s %s\n", oldLabel, newLabel)
	before, after := changed.Before, changed.After
	switch {
	case before == nil && after == nil:
		return nil
	case before == nil:
		oldLabel, before = "/dev/null", &sqlfs.Version{}
		text = fmt.Appendf(text, "new %s mode %o\n", noun(after.Mode), after.Mode)
	case after == nil:
		newLabel, after = "/dev/null", &sqlfs.Version{}
		text = fmt.Appendf(text, "deleted %s mode %o\n", noun(before.Mode), before.Mode)
	case before.Mode != after.Mode:
		text = fmt.Appendf(text, "old mode %o\nnew mode %o\n", before.Mode, after.Mode)
	case before.UID != after.UID || before.GID != after.GID:
		text = fmt.Appendf(text, "old owner %d:%d\nnew owner %d:%d\n", before.UID, before.GID, after.UID, after.GID)
	}
	switch omitted := func(v *sqlfs.Version) bool { return v.Mode.IsRegular() && v.Content == nil }; {
	case omitted(before) || omitted(after):
		text = fmt.Appendf(text, "Files %s and %s are past the limit of 16 MiB on a diff\n", oldLabel, newLabel)
	case bytes.Equal(before.Content, after.Content):
	case diff.IsBinary(before.Content) || diff.IsBinary(after.Content):
		text = fmt.Appendf(text, "Binary files %s and %s differ\n", oldLabel, newLabel)
	default:
		hunks, err := diff.Unified(ctx, oldLabel, newLabel, before.Content, after.Content)
		if err != nil {
			return err
		}
		text = append(text, hunks...)
	}
	_, err := to.Write(text)
	return err
}

// label quotes a name that could pass for more lines of the diff.
func label(side, path string) string {
	if strings.ContainsFunc(path, unicode.IsControl) {
		return strconv.Quote(side + path)
	}
	return side + path
}

func noun(mode sqlfs.Mode) string {
	if mode.IsDir() {
		return "directory"
	}
	return "file"
}
