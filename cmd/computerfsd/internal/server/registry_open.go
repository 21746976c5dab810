package server

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfsd/internal/replica"
	"github.com/computerfs/computerfs/internal/host/hostfile"
	"github.com/computerfs/computerfs/internal/wiring"
)

var workspaceWiring = computerfs.Internal(wiring.Key{})

// creation is a request's permission to create the workspace that it opens, if there is none.
type creation struct {
	// file, if it is set, is a finished workspace to move into place. placed says that it was.
	file   string
	placed bool
}

func (r *registry) openSlot(s *slot, create *creation) {
	defer close(s.opened)
	s.running = &admission{limit: r.config.MaxRunningEach, scope: "in this workspace", parent: r.running}
	if r.config.Replicas == nil {
		s.err = r.openFile(s, create)
	} else {
		open := func(mustExist bool) (replica.Workspace, error) {
			if mustExist {
				create = nil
			}
			err := r.openFile(s, create)
			return replicated{s.workspace}, err
		}
		s.holding, s.err = r.config.Replicas.Take(s.name, r.config.pathOf(s.name), create != nil, open)
	}
	if s.err != nil {
		r.mutex.Lock()
		r.startClosing(s)
		r.mutex.Unlock()
		r.remove(s, nil)
	} else if s.holding != nil {
		context.AfterFunc(s.holding.Context(), func() { r.retire(s) })
	}
}

// openFile sets the slot's workspace and grants.
func (r *registry) openFile(s *slot, create *creation) error {
	path := r.config.pathOf(s.name)
	if create != nil && create.file != "" {
		if err := create.place(path); err != nil {
			return err
		}
	}
	options := r.config.Options
	options.MustExist = create == nil
	options.Warn = func(message string) { r.config.Logger.Warn(message, "workspace", s.name) }
	options.AdmitJob = s.running.admitJob
	options.Quota = 0 // it is for new workspaces alone
	workspace, err := computerfs.Open(path, &options)
	if err != nil {
		return err
	}
	if workspace.Created() && r.config.Options.Quota != 0 {
		err = workspace.SetQuota(r.config.Options.Quota)
	}
	if err == nil {
		s.grants, err = applyGrants(workspace, r.config.Options)
	}
	if err != nil {
		return errors.Join(err, workspace.Close())
	}
	s.workspace = workspace
	return nil
}

// place leaves a file that is there alone.
func (c *creation) place(path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(c.file, path); err != nil {
		return err
	}
	c.placed = true
	return hostfile.Sync(filepath.Dir(path))
}
