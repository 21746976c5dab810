package page

import (
	"slices"
	"time"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

type snapshot struct {
	Name    text      `json:"name"`
	Created time.Time `json:"created"`
}

// snapshots lists them, the latest first.
func (c *call) snapshots() (any, error) {
	all, err := c.Workspace.Snapshots(c.ctx)
	listed := []snapshot{}
	for _, taken := range slices.Backward(all) {
		listed = append(listed, snapshot{text(taken.Name), taken.Created})
	}
	return listed, err
}

// snapshotChanges takes an empty "to" for the present.
func (c *call) snapshotChanges() (any, error) {
	changes, err := lowlevel.FS.SnapshotChanges(c.ctx, c.files, c.query.Get("from"), c.query.Get("to"))
	if err != nil {
		return nil, err
	}
	return listChanges(changes.List(), c.query.Get("text")), nil
}

// snapshotDiff reads the two files by their paths, which costs the same however much else has changed.
func (c *call) snapshotDiff() (any, error) {
	before, err := c.versionIn(c.query.Get("from"), c.query.Get("before"))
	if err != nil {
		return nil, err
	}
	after, err := c.versionIn(c.query.Get("to"), c.query.Get("after"))
	if err != nil {
		return nil, err
	}
	return compare(c.ctx, before, after)
}

// versionIn returns nil for an empty path.
func (c *call) versionIn(snapshot, name string) (*sqlfs.Version, error) {
	if name == "" {
		return nil, nil
	}
	if snapshot == "" {
		return loadVersion(c.files, name)
	}
	files, err := c.Workspace.SnapshotFS(snapshot)
	if err != nil {
		return nil, err
	}
	return loadVersion(files.WithContext(c.ctx), name)
}

func (c *call) takeSnapshot() (any, error) {
	return struct{}{}, c.Workspace.CreateSnapshot(c.ctx, c.query.Get("name"))
}

func (c *call) restore() (any, error) {
	logged, err := c.Workspace.RestoreSnapshot(c.ctx, c.query.Get("name"))
	return c.summaryOf(logged), err
}
