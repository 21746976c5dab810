package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfs/internal/checkout"
	"github.com/computerfs/computerfs/cmd/computerfs/internal/follow"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/mount"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

// This file has what the other commands do for a workspace that run has used.

// wholeCheckout returns the two sides for an import or an export that names neither. It makes the paths
// of --only start at the current directory, if that is in the checkout.
func (f *transferFlags) wholeCheckout(cmd *cobra.Command, w *computerfs.Workspace) (checkout.Pair, error) {
	pair, found := checkout.PairOf(w.FS())
	if !found {
		return pair, flags.UsageError(cmd,
			errors.New("an argument is missing: it is optional only in a workspace that computerfs run uses"))
	}
	for i, name := range f.Only {
		if own, inside := pair.Own(name); inside {
			f.Only[i] = own
		}
	}
	return pair, nil
}

func (f *transferFlags) importCheckout(cmd *cobra.Command, w *computerfs.Workspace) error {
	pair, err := f.wholeCheckout(cmd, w)
	if err != nil {
		return err
	}
	if err := refuseInsideRun(w, pair.HostDir); err != nil {
		return err
	}
	return f.runAsCommand(cmd, w, pastTense{"import", "imported"},
		func(files *sqlfs.FS, options transfer.Options) (transfer.Report, error) {
			return transfer.Import(cmd.Context(), files, pair.HostDir, pair.Root, options)
		})
}

// refuseInsideRun keeps a transfer from taking the workspace's own files for the host's, and so from
// recording that the host has them.
func refuseInsideRun(w *computerfs.Workspace, hostPath string) error {
	pair, found := checkout.PairOf(w.FS())
	if _, inside := pair.Own(hostPath); !found || !inside || hostPath == standardStream {
		return nil
	}
	if mounted, found := mount.Locate(pair.HostDir); found && mounted.Source == w.Path() {
		return fmt.Errorf("inside a run, the real %s cannot be reached: use another terminal, or end the run",
			pair.HostDir)
	}
	return nil
}

// awaitPause gives the latest writes of a run the time to become a command that has ended. An undo
// would otherwise pass over them, and take the command before.
func awaitPause(ctx context.Context, w *computerfs.Workspace) {
	const interval = follow.Pause / 25
	for range 3 * follow.Pause / interval {
		if !isRunWriting(ctx, w) {
			return
		}
		time.Sleep(interval)
	}
}

// isRunWriting reports whether a run has a command under way that is later than any which can be undone.
func isRunWriting(ctx context.Context, w *computerfs.Workspace) bool {
	const enough = 50
	latest, _ := w.Log(ctx, enough, 0) // the undo tells of a failure
	for _, logged := range latest {
		if logged.State == sqlfs.Running && logged.Backend == follow.Backend {
			return true
		}
		if logged.ChangeCount != 0 {
			break
		}
	}
	return false
}
