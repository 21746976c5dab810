package computerfs

import (
	"context"
	"fmt"
	"io"

	"github.com/computerfs/computerfs/internal/pure/review"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// DiffOptions say what a diff shows. Relative paths start at /workspace.
type DiffOptions struct {
	// Paths keeps to the changes at and below them. A .git is shown only if a path is in one.
	Paths []string
	// Stat gives the count of changed lines in each file, in place of the patch.
	Stat bool
	// Root is the directory that the names start from. The default is the top of the outermost git
	// checkout that has all the changes in /workspace, or else /workspace, or "/" if none is there.
	Root string
	// NameBinaries leaves out the data of binary files, without which the patch does not apply.
	NameBinaries bool
	// Note is told of each change that the patch cannot hold, such as one outside its root. Without it,
	// each is a line at the end that starts with "#", which git apply and patch pass over.
	Note func(text string)
}

// WriteDiff writes what a command changed, as a patch for git apply or patch -p1. With id 0 it takes
// the latest command that changed something.
func (w *Workspace) WriteDiff(ctx context.Context, to io.Writer, id int64) error {
	return w.WriteDiffWith(ctx, to, id, DiffOptions{})
}

// WriteDiffWith is [Workspace.WriteDiff] with options.
func (w *Workspace) WriteDiffWith(ctx context.Context, to io.Writer, id int64, options DiffOptions) error {
	logged, changes, err := lowlevel.FS.CommandChanges(ctx, w.store.FS(), id)
	if err != nil {
		return err
	}
	return w.writeChanges(ctx, to, changes, max(0, logged.ChangeCount-sqlfs.MaxListedChanges), options)
}

// WriteSnapshotDiff is [Workspace.WriteDiff] for what differs between the snapshots named before and
// after. If after is empty it stands for the present.
func (w *Workspace) WriteSnapshotDiff(ctx context.Context, to io.Writer, before, after string) error {
	return w.WriteSnapshotDiffWith(ctx, to, before, after, DiffOptions{})
}

// WriteSnapshotDiffWith is [Workspace.WriteSnapshotDiff] with options.
func (w *Workspace) WriteSnapshotDiffWith(ctx context.Context, to io.Writer, before, after string,
	options DiffOptions,
) error {
	changes, err := lowlevel.FS.SnapshotChanges(ctx, w.store.FS(), before, after)
	if err != nil {
		return err
	}
	return w.writeChanges(ctx, to, changes, 0, options)
}

func (w *Workspace) writeChanges(ctx context.Context, to io.Writer, changes review.Changes, unlisted int,
	options DiffOptions,
) error {
	paths, err := lowlevel.FS.HistoryPaths(w.store.FS(), options.Paths)
	if err != nil {
		return err
	}
	shown := review.Options{Paths: paths, Stat: options.Stat, NameBinaries: options.NameBinaries, Note: options.Note}
	if options.Root != "" {
		if shown.Root, err = w.store.FS().RealPath(options.Root, sqlfs.MissingAny); err != nil {
			return err
		}
	}
	var notes []byte
	if shown.Note == nil {
		shown.Note = func(text string) { notes = fmt.Appendf(notes, "# %s\n", text) }
	}
	if err := review.Write(ctx, to, w.store.FS().WithContext(ctx), changes, shown); err != nil {
		return err
	}
	if unlisted > 0 {
		shown.Note(fmt.Sprintf("not shown: %d more changes, as a command lists at most %d",
			unlisted, sqlfs.MaxListedChanges))
	}
	if len(notes) > 0 {
		_, err = to.Write(notes)
	}
	return err
}
