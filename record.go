package computerfs

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"github.com/computerfs/computerfs/command"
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
	dir := cmp.Or(invocation.Dir, defaultDir)
	if invocation.Dir = dir; !path.IsAbs(dir) {
		invocation.Dir = path.Join(defaultDir, dir)
	}
	recording := w.Store.FS().Record(invocation, stop)
	view, err := recording.FS().Chdir(dir)
	if err != nil {
		return Result{ExitCode: StatusFailure}, &RequestError{command.Errorf("cannot start in %s: %w", dir, err)}
	}
	status, err := work(ctx, w.observed(ctx, view))
	logged, saveErr := recording.Finish(status)
	if saveErr != nil {
		return Result{ExitCode: StatusFailure}, fmt.Errorf("the latest changes could not be saved: %w", saveErr)
	}
	return Result{ID: logged.ID, ExitCode: status, Changes: logged.Changes, ChangeCount: logged.ChangeCount}, err
}
