package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/computerfs/computerfs/cmd/computerfsd/internal/replica"
	"github.com/computerfs/computerfs/internal/host/hostfile"
	"github.com/computerfs/computerfs/internal/host/sidefile"
)

var errDeleted = stopped(http.StatusGone, "the workspace is being deleted")

// deleteWorkspace does not open it, so that a damaged one can be deleted too.
func (s *Server) deleteWorkspace(c *call) error {
	if err := CheckName(c.name()); err != nil {
		return err
	}
	life, err := c.lifeToDelete()
	if err != nil {
		return err
	}
	// Once begun, it is finished whether or not the caller waits.
	ctx := context.WithoutCancel(c.context())
	if err := c.here(func() error { return s.workspaces.delete(ctx, c.name(), life) }); err != nil {
		return err
	}
	c.WriteHeader(http.StatusNoContent)
	return nil
}

// lifeToDelete settles which workspace of the name is meant, however long the deletion then waits.
func (c *call) lifeToDelete() (replica.Life, error) {
	if c.server.config.Replicas == nil {
		return 0, nil
	}
	life, err := c.server.config.Replicas.Life(c.context(), c.name())
	if err != nil {
		return 0, unavailable(ranNo, err)
	}
	if c.isForAnotherLife(life) {
		return 0, noSuchWorkspace(c.name())
	}
	c.life = fmt.Sprint(life)
	return life, nil
}

func (r *registry) delete(ctx context.Context, name string, life replica.Life) error {
	guard, former := r.guard(name)
	defer r.unguard(guard, former)
	if r.config.Replicas != nil {
		return r.deleteReplicated(ctx, name, life, former)
	}
	if former != nil {
		r.shut(former, errDeleted)
	}
	return deleteFile(name, r.config.pathOf(name))
}

// deleteReplicated ends the lease before it closes the workspace. Handing it back would let another
// server take it in between. If that fails, the workspace and its jobs go on, as it may be a later one.
func (r *registry) deleteReplicated(ctx context.Context, name string, life replica.Life, former *slot) error {
	if former != nil {
		<-former.opened
		if !former.isOpen() {
			<-former.gone
		}
	}
	deletion, err := r.config.Replicas.Delete(ctx, name, r.config.pathOf(name), life)
	if _, owned := errors.AsType[*replica.OwnedError](err); owned {
		return err
	}
	if errors.Is(err, replica.ErrMissing) {
		return noSuchWorkspace(name)
	}
	if err != nil {
		return unavailable(ranUnknown, err)
	}
	if former != nil && former.isOpen() {
		former.interrupt(errDeleted) // before the loss of the lease gives them another reason
		former.holding.Abandon()
		r.shut(former, errDeleted)
	}
	if err := deletion.Finish(ctx); err != nil {
		return &problem{status: http.StatusServiceUnavailable, Ran: ranYes,
			Message: "the workspace is deleted, but some of its files are left, which another DELETE removes: " + err.Error()}
	}
	if r.copies != nil {
		r.copies.forget(name)
	}
	return nil
}

// deleteFile removes a workspace that this server has closed. Of a symlink, it removes only the link.
func deleteFile(name, path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return noSuchWorkspace(name)
	}
	if err != nil {
		return err
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() && isInUse(path) {
		return &problem{status: http.StatusConflict, Code: "EBUSY",
			Message: "another process, such as a mount, has the workspace " + name + " open"}
	}
	if err := sidefile.RemoveWorkspace(path); err != nil {
		return err
	}
	return hostfile.Sync(filepath.Dir(path))
}

func isInUse(path string) bool {
	side, err := sidefile.Open(path)
	if err != nil {
		return false // as on a full disk, where deleting is the remedy
	}
	defer side.Close()
	return side.HasUsers()
}
