package computerfs

import (
	"context"

	"github.com/computerfs/computerfs/sqlfs"
)

// Info counts what the workspace holds.
func (w *Workspace) Info(ctx context.Context) (sqlfs.Info, error) { return w.store.Info(ctx) }

// SetQuota changes the cap. It refuses one that the files and snapshots already exceed.
func (w *Workspace) SetQuota(bytes int64) error { return w.store.SetQuota(bytes) }

// Check verifies SQLite's own structure, the tree, every count and every checksum, history
// included. It returns a sentence for each fault and for each path that is lost, and changes nothing.
func (w *Workspace) Check(ctx context.Context) (problems []string, err error) {
	return w.store.Check(ctx)
}

// Diagnose is [Workspace.Check], and also says which snapshots and history the faults affect.
func (w *Workspace) Diagnose(ctx context.Context) (sqlfs.Diagnosis, error) {
	return w.store.Diagnose(ctx)
}

// GC gives free pages back to the host, in steps that let writers in.
func (w *Workspace) GC(ctx context.Context) error { return w.store.GC(ctx) }

// Backup writes a copy of the workspace as it is now, history included, while others use it.
// The file at path must not exist, and appears only when it is whole.
func (w *Workspace) Backup(ctx context.Context, path string) error { return w.store.Backup(ctx, path) }
