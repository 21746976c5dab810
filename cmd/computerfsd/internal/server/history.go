package server

import (
	"cmp"
	"net/http"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/sqlfs"
)

const defaultLogLimit = 100

// answerWith answers with what ask returns of the workspace.
func answerWith[T any](c *call, status int, ask func(*computerfs.Workspace) (T, error)) error {
	workspace, err := c.open()
	if err != nil {
		return err
	}
	value, err := ask(workspace)
	if err != nil {
		return err
	}
	return answer(c.response, status, value)
}

func (c *call) sendDiff(write func(*computerfs.Workspace, computerfs.DiffOptions) error) error {
	stat, err := c.flag("stat")
	if err != nil {
		return err
	}
	query := c.request.URL.Query()
	workspace, err := c.open()
	if err != nil {
		return err
	}
	c.Header().Set("Content-Type", "text/plain")
	c.Header().Set("X-Content-Type-Options", "nosniff")
	return write(workspace, computerfs.DiffOptions{Paths: query["path"], Stat: stat, Root: query.Get("root")})
}

func (s *Server) log(c *call) error {
	limit, err := c.number("limit")
	if err != nil {
		return err
	}
	return answerWith(c, http.StatusOK, func(w *computerfs.Workspace) ([]sqlfs.Command, error) {
		return w.Log(c.context(), int(cmp.Or(limit, defaultLogLimit)), sqlfs.MaxListedChanges)
	})
}

func (s *Server) diff(c *call) error {
	id, err := c.number("id")
	if err != nil {
		return err
	}
	return c.sendDiff(func(w *computerfs.Workspace, options computerfs.DiffOptions) error {
		return w.WriteDiffWith(c.context(), c.response, id, options)
	})
}

func (s *Server) blame(c *call) error {
	return answerWith(c, http.StatusOK, func(w *computerfs.Workspace) (computerfs.Blame, error) {
		return w.Blame(c.context(), "/"+c.request.PathValue("path"))
	})
}

func (s *Server) undo(c *call) error {
	var body struct {
		ID    int64    `json:"id"`
		Force bool     `json:"force"`
		Paths []string `json:"paths"`
	}
	if err := decode(c, &body); err != nil {
		return err
	}
	return answerWith(c, http.StatusOK, func(w *computerfs.Workspace) (sqlfs.Command, error) {
		if body.Paths != nil {
			return w.UndoPaths(c.context(), body.ID, body.Paths, body.Force)
		}
		return w.Undo(c.context(), body.ID, body.Force)
	})
}

func (c *call) snapshot() string { return c.request.PathValue("snapshot") }

func (s *Server) listSnapshots(c *call) error {
	return answerWith(c, http.StatusOK, func(w *computerfs.Workspace) ([]sqlfs.Snapshot, error) {
		return w.Snapshots(c.context())
	})
}

func (s *Server) createSnapshot(c *call) error {
	return answerWith(c, http.StatusCreated, func(w *computerfs.Workspace) (struct{}, error) {
		return struct{}{}, w.CreateSnapshot(c.context(), c.snapshot())
	})
}

func (s *Server) deleteSnapshot(c *call) error {
	return answerWith(c, http.StatusOK, func(w *computerfs.Workspace) (struct{}, error) {
		return struct{}{}, w.DeleteSnapshot(c.context(), c.snapshot())
	})
}

func (s *Server) restoreSnapshot(c *call) error {
	return answerWith(c, http.StatusOK, func(w *computerfs.Workspace) (sqlfs.Command, error) {
		return w.RestoreSnapshot(c.context(), c.snapshot())
	})
}

func (s *Server) diffSnapshot(c *call) error {
	return c.sendDiff(func(w *computerfs.Workspace, options computerfs.DiffOptions) error {
		return w.WriteSnapshotDiffWith(c.context(), c.response, c.snapshot(), c.request.URL.Query().Get("to"), options)
	})
}
