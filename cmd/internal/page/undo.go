package page

import (
	"errors"
	"net/http"
	"path"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// A refused undo explains this many paths, and names this many commands for each.
const (
	maxConflicts = 20
	maxCulprits  = 5
)

// conflict is a path in an undo's way.
type conflict struct {
	Path text `json:"path"`
	// Commands has the latest of the CommandCount that have changed it since. With none, the change was
	// no finished command's.
	Commands     []summary `json:"commands"`
	CommandCount int       `json:"commandCount"`
}

func (c *call) undo() (any, error) {
	id, err := c.id()
	if err != nil {
		return nil, err
	}
	force, err := c.flag("force")
	if err != nil {
		return nil, err
	}
	if err := c.checkLeadNowhereElse(c.query["path"]); err != nil {
		return nil, err
	}
	var logged sqlfs.Command
	if c.query.Has("path") {
		logged, err = c.Workspace.UndoPaths(c.ctx, id, c.query["path"], force)
	} else {
		logged, err = c.Workspace.Undo(c.ctx, id, force)
	}
	if refusal, ok := errors.AsType[*sqlfs.ConflictError](err); ok {
		return nil, c.explain(refusal)
	}
	return c.summaryOf(logged), err
}

// checkLeadNowhereElse refuses a path whose directory has become a symlink. An undo would follow that, and
// take back another file than the one on show.
func (c *call) checkLeadNowhereElse(names []string) error {
	resolved, err := lowlevel.FS.HistoryPaths(c.files, names)
	if err != nil {
		return err
	}
	for i, name := range names {
		if !path.IsAbs(name) {
			name = path.Join("/workspace", name)
		}
		if resolved[i] != path.Clean(name) {
			return refuse(http.StatusConflict,
				"nothing was undone, as %s now leads through a symlink to %s: undo the link first", name, resolved[i])
		}
	}
	return nil
}

func (c *call) explain(refusal *sqlfs.ConflictError) error {
	explained := refuse(http.StatusConflict, "%v", refusal)
	explained.ConflictCount = len(refusal.Paths)
	for _, name := range refusal.Paths[:min(len(refusal.Paths), maxConflicts)] {
		ids, err := lowlevel.FS.ChangedSince(c.ctx, c.files, refusal.ID, name)
		if err != nil {
			return err
		}
		commands, err := c.summariesOf(ids[:min(len(ids), maxCulprits)])
		if err != nil {
			return err
		}
		explained.Conflicts = append(explained.Conflicts, conflict{text(name), commands, len(ids)})
	}
	return explained
}
