package computerfs

import (
	"context"

	"github.com/computerfs/computerfs/sqlfs"
)

// Log returns up to limit commands (all, if it is 0), the latest first, each with up to
// changeLimit of its changes.
func (w *Workspace) Log(ctx context.Context, limit, changeLimit int) ([]sqlfs.Command, error) {
	return w.store.Log(ctx, limit, changeLimit)
}

// DiffCommand calls visit with each listed change of a command, in path order, and returns the
// command. With id 0 it takes the latest that changed something.
func (w *Workspace) DiffCommand(ctx context.Context, id int64, visit func(sqlfs.Difference) error,
) (sqlfs.Command, error) {
	return w.store.DiffCommand(ctx, id, visit)
}

// Undo takes back one command's changes, all or none, and returns the undo's own entry in the log.
// With id 0 it takes the latest command that changed something and is not undone. If others have
// changed the same paths since, the error is a [*sqlfs.ConflictError]; force overwrites their work.
func (w *Workspace) Undo(ctx context.Context, id int64, force bool) (sqlfs.Command, error) {
	return w.store.Undo(ctx, id, force)
}

// UndoPaths is [Workspace.Undo] for a command's changes at and below some paths. The rest can be undone
// later. A rename is taken back whole, by either of its names. Relative paths start at /workspace.
func (w *Workspace) UndoPaths(ctx context.Context, id int64, paths []string, force bool) (sqlfs.Command, error) {
	return w.store.UndoPaths(ctx, id, paths, force)
}

// DropHistory drops automatic history and the log for good. It rebuilds the file, so that no page
// keeps a trace of them; writers wait meanwhile. Snapshots stay.
func (w *Workspace) DropHistory(ctx context.Context) error { return w.store.DropHistory(ctx) }
