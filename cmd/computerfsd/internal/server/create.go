package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfsd/internal/replica"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/internal/host/hostfile"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// maxForks is how many workspaces are made at once. More wait, since each is a copy of a whole file.
const maxForks = 4

// recipe says what a new workspace is made of.
type recipe struct {
	From     givenName `json:"from"`
	Snapshot givenName `json:"snapshot"`
	Quota    quota     `json:"quota"`
	// A list that is left out is the source's.
	grants
}

// givenName is not empty if it is given. A caller's unset variable must not pass for no template.
type givenName string

func (n *givenName) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return errors.New("from and snapshot cannot be empty")
	}
	*n = givenName(text)
	return nil
}

// template is what a new workspace is a fork of. snapshot is empty for its present files.
type template struct{ workspace, snapshot string }

func (r recipe) template() template { return template{string(r.From), string(r.Snapshot)} }

// quota is a number of bytes, or a text as --quota takes it.
type quota struct{ flags.Quota }

func (q *quota) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	var size string
	if json.Unmarshal(text, &size) != nil {
		size = string(text)
	}
	if err := q.Set(size); err != nil {
		return errors.New("quota: " + err.Error())
	}
	return nil
}

// createWorkspace finishes the file before it has its name, so that no request finds it half made.
func (s *Server) createWorkspace(c *call) error {
	var wanted recipe
	if err := cmp.Or(CheckName(c.name()), decode(c, &wanted)); err != nil {
		return err
	}
	if err := s.checkRecipe(wanted); err != nil {
		return err
	}
	if err := s.checkNameIsFree(c.context(), c.name()); err != nil {
		return err
	}
	stage, err := s.stageWorkspace(c, wanted)
	if err != nil {
		return err
	}
	defer stage.remove()
	c.seed = &creation{file: stage.path("new")}
	if _, err := c.open(); err != nil {
		return err
	}
	if !c.seed.placed {
		return workspaceExists(c.name())
	}
	return c.sendDescription(http.StatusCreated)
}

func (s *Server) checkRecipe(wanted recipe) error {
	if wanted.From == "" && wanted.Snapshot != "" {
		return refusal(http.StatusBadRequest, `"snapshot" needs "from", the workspace that has it`)
	}
	if wanted.From != "" {
		if err := CheckName(string(wanted.From)); err != nil {
			return err
		}
	}
	return wanted.check(s.config.Options)
}

// checkNameIsFree saves a copy that would be thrown away. It does not keep the name.
func (s *Server) checkNameIsFree(ctx context.Context, name string) error {
	if s.config.Replicas == nil {
		if hostfile.Exists(s.config.pathOf(name)) {
			return workspaceExists(name)
		}
		return nil
	}
	exists, err := s.config.Replicas.Exists(ctx, name)
	if err != nil {
		return unavailable(ranNo, err)
	}
	if exists {
		return workspaceExists(name)
	}
	return nil
}

// stageWorkspace makes the workspace as the stage's file "new".
func (s *Server) stageWorkspace(c *call, wanted recipe) (*stage, error) {
	select {
	case s.forks <- struct{}{}:
		defer func() { <-s.forks }()
	case <-c.context().Done():
		return nil, c.context().Err()
	}
	stage, err := newStage(s.config.Dir)
	if err != nil {
		return nil, err
	}
	if wanted.From != "" {
		err = s.fork(c.context(), wanted.template(), stage)
	}
	if err == nil {
		err = s.finishStaged(stage.path("new"), c.name(), wanted)
	}
	if err != nil {
		stage.remove()
		return nil, err
	}
	return stage, nil
}

// fork reads the source where this server can hold it, and otherwise from the bucket.
func (s *Server) fork(ctx context.Context, from template, stage *stage) error {
	err := s.forkHeld(ctx, from, stage)
	if !errors.Is(err, errHeldElsewhere) {
		return err
	}
	// What was copied before this server lost the source may be out of date.
	if err := os.RemoveAll(stage.path("new")); err != nil {
		return err
	}
	return s.forkReplica(ctx, from, stage)
}

var errHeldElsewhere = errors.New("another server holds the workspace")

// forkHeld fails with errHeldElsewhere unless this server holds the source from start to end.
func (s *Server) forkHeld(ctx context.Context, from template, stage *stage) error {
	source, err := s.workspaces.acquire(ctx, from.workspace, nil)
	if _, owned := errors.AsType[*replica.OwnedError](err); owned {
		return errHeldElsewhere
	}
	if _, refused := errors.AsType[*problem](err); refused {
		return err
	}
	if err != nil {
		return unavailable(ranNo, err)
	}
	defer s.workspaces.release(source)
	err = source.workspace.Fork(ctx, stage.path("new"), from.snapshot)
	if source.holding == nil {
		return err
	}
	// As for any read, this server must still have been the owner.
	lost := source.holding.Commit(ctx)
	if errors.Is(lost, replica.ErrLost) {
		return errHeldElsewhere
	}
	if lost != nil {
		return unavailable(ranNo, lost)
	}
	return err
}

func (s *Server) forkReplica(ctx context.Context, from template, stage *stage) error {
	err := s.config.Replicas.Restore(ctx, from.workspace, stage.path("source"))
	if errors.Is(err, replica.ErrMissing) {
		return noSuchWorkspace(from.workspace)
	}
	if err != nil {
		return unavailable(ranNo, err)
	}
	source, err := computerfs.Open(stage.path("source"), &computerfs.Options{MustExist: true})
	if err != nil {
		return err
	}
	return errors.Join(source.Fork(ctx, stage.path("new"), from.snapshot), source.Close())
}

// finishStaged creates the file if no fork has.
func (s *Server) finishStaged(path, name string, wanted recipe) (err error) {
	workspace, err := computerfs.Open(path, nil)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, workspace.Close()) }()
	if limit := cmp.Or(int64(wanted.Quota.Size), s.config.Options.Quota); limit != 0 {
		if err := workspace.SetQuota(limit); err != nil {
			return refusal(http.StatusBadRequest, "%v", err)
		}
	}
	// The source may be a copy of an earlier workspace of this name.
	for _, setting := range []string{generationSetting(name), sessionsSetting} {
		if err := lowlevel.FS.SetSetting(workspace.FS(), setting, ""); err != nil {
			return err
		}
	}
	kept, err := readGrants(workspace)
	if err != nil {
		return err
	}
	if wanted.Hosts != nil {
		kept.Hosts = wanted.Hosts
	}
	if wanted.Secrets != nil {
		kept.Secrets = wanted.Secrets
	}
	return storeGrants(workspace, kept)
}
