package computerfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const defaultDir = "/workspace"

// Change runs edit as one command of the log, under the given description, so that what it
// writes through files can be listed and undone. The Result's ExitCode is 1 if edit fails.
func (w *Workspace) Change(ctx context.Context, description string, edit func(files *sqlfs.FS) error) (Result, error) {
	invocation := sqlfs.Invocation{Script: description, Backend: "api"}
	return w.record(ctx, invocation, func(ctx context.Context, view *sqlfs.FS) (int, error) {
		if err := edit(view.WithContext(ctx)); err != nil {
			return 1, err
		}
		return 0, nil
	})
}

// record runs work as a command, in its directory. A commit that fails ends it.
func (w *Workspace) record(ctx context.Context, invocation sqlfs.Invocation,
	work func(context.Context, *sqlfs.FS) (int, error),
) (Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	logged, err := w.begin(invocation, enter, stop)
	if err != nil {
		return Result{ExitCode: StatusFailure}, err
	}
	status, err := work(ctx, w.observed(ctx, logged.view))
	result, saveErr := logged.finish(status)
	return result, cmp.Or(saveErr, err)
}

// loggedCommand is a command of the log that has begun.
type loggedCommand struct {
	recording interface {
		Register() (int64, error)
		Finish(status int) (sqlfs.Command, error)
	}
	// view is in the command's directory. What is written through it is the command's work.
	view *sqlfs.FS
}

var errNotLogged = errors.New("the command could not be added to the log")

// begin starts a command, in the directory that locate finds. onFailure is told of a commit that fails.
func (w *Workspace) begin(invocation sqlfs.Invocation, locate func(*sqlfs.FS, string) (*sqlfs.FS, error),
	onFailure func(error),
) (*loggedCommand, error) {
	dir := cmp.Or(invocation.Dir, defaultDir)
	invocation.Dir = dir
	if !path.IsAbs(dir) {
		invocation.Dir = path.Join(defaultDir, dir)
	}
	recording := lowlevel.FS.Record(w.store.FS(), invocation, onFailure)
	view, err := locate(recording.FS(), dir)
	if err != nil {
		return nil, err
	}
	return &loggedCommand{recording, view}, nil
}

// enter returns a view in the directory that a Request names.
func enter(files *sqlfs.FS, dir string) (*sqlfs.FS, error) {
	view, err := files.Chdir(cmp.Or(dir, defaultDir))
	if err != nil {
		return nil, &RequestError{command.Errorf("cannot start in %s: %w", dir, err)}
	}
	return view, nil
}

// handOver begins the command that all later writes through the view belong to, and returns its id.
func (c *loggedCommand) handOver() (*loggedCommand, int64, error) {
	next, id, err := lowlevel.FS.Continue(c.view, func(id int64) string {
		return fmt.Sprintf("[left running by %d] ", id)
	})
	return &loggedCommand{next, c.view}, id, err
}

func (c *loggedCommand) finish(status int) (Result, error) {
	logged, err := c.recording.Finish(status)
	if err != nil {
		failed := Result{ExitCode: StatusFailure, ChangeCount: -1}
		return failed, fmt.Errorf("the latest changes could not be saved: %w", err)
	}
	return Result{
		ID: logged.ID, ExitCode: status, Changes: logged.Changes, ChangeCount: logged.ChangeCount,
		CannotUndo: logged.CannotUndo(),
	}, nil
}

func cannotUndoWarning(id int64) string {
	return fmt.Sprintf("command %d cannot be undone: the workspace has no room for its history", id)
}

// reportCannotUndo ends a command's stderr, which may be nil, with the warning.
func reportCannotUndo(stderr io.Writer, id int64) {
	if stderr != nil {
		fmt.Fprintln(stderr, "computerfs:", cannotUndoWarning(id))
	}
}
