package page

import (
	"cmp"
	"errors"
	"io/fs"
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
// Only a file that a run showed from the host cannot be found so.
func (c *call) snapshotDiff() (any, error) {
	from, to := c.query.Get("from"), c.query.Get("to")
	beforePath, afterPath := c.query.Get("before"), c.query.Get("after")
	before, beforeErr := c.versionIn(from, beforePath)
	after, afterErr := c.versionIn(to, afterPath)
	err := cmp.Or(beforeErr, afterErr)
	if err == nil {
		return compare(c.ctx, before, after)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	changes, err := lowlevel.FS.SnapshotChanges(c.ctx, c.files, from, to)
	if err != nil {
		return nil, err
	}
	return compareListed(c.ctx, changes, beforePath, afterPath)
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
