package computerfs

import (
	"context"

	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

// CreateSnapshot names the present. It takes the same time and space at any size.
func (w *Workspace) CreateSnapshot(ctx context.Context, name string) error {
	return w.store.CreateSnapshot(ctx, name)
}

// Snapshots lists the snapshots, the oldest first.
func (w *Workspace) Snapshots(ctx context.Context) ([]sqlfs.Snapshot, error) {
	return w.store.Snapshots(ctx)
}

// SnapshotFS returns a read-only view of a snapshot.
func (w *Workspace) SnapshotFS(name string) (*sqlfs.FS, error) { return w.store.SnapshotFS(name) }

// DiffSnapshots calls visit with each path that differs between two snapshots, in path order.
// An empty name stands for the present.
func (w *Workspace) DiffSnapshots(ctx context.Context, from, to string, visit func(sqlfs.Difference) error) error {
	return w.store.DiffSnapshots(ctx, from, to, visit)
}

// RestoreSnapshot makes the files what they were, all at once. It is logged as a command, which
// can be undone, and it keeps every snapshot.
func (w *Workspace) RestoreSnapshot(ctx context.Context, name string) (sqlfs.Command, error) {
	return w.store.RestoreSnapshot(ctx, name)
}

// DeleteSnapshot drops a snapshot, and frees what only it kept.
func (w *Workspace) DeleteSnapshot(ctx context.Context, name string) error {
	return w.store.DeleteSnapshot(ctx, name)
}

// Fork is [Workspace.Backup] without the history and the snapshots. Given the name of a snapshot,
// the new workspace holds that one's files. [transfer.Merge] takes a fork's changes back.
func (w *Workspace) Fork(ctx context.Context, path, snapshot string) error {
	return transfer.Fork(ctx, w.store.FS(), path, snapshot)
}
