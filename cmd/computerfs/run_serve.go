package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfs/internal/checkout"
	"github.com/computerfs/computerfs/cmd/computerfs/internal/enclosure"
	"github.com/computerfs/computerfs/internal/host/hostfile"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

// serve is the part of a run that has the workspace open: the import, the mount and the summary.
func (r *plannedRun) serve(ctx context.Context) error {
	server, ctx, err := enclosure.Connect(ctx)
	if err != nil {
		return err
	}
	if r.isOwn {
		if err := os.MkdirAll(r.State, 0o700); err != nil {
			return err
		}
		inUse, err := hostfile.LockDir(r.State, syscall.LOCK_SH)
		if err != nil {
			return err
		}
		defer inUse.Close()
	}
	err = r.workspace.with(computerfs.Options{}, func(w *computerfs.Workspace) error {
		return r.serveIn(ctx, server, w)
	})
	if failed, ok := errors.AsType[*enclosure.StartError](err); ok {
		warn(failed.Reason)
		return nil
	}
	if errors.Is(err, context.Canceled) { // the front has the status, if it was a signal
		err = context.Cause(ctx)
	}
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func (r *plannedRun) serveIn(ctx context.Context, server *enclosure.Server, w *computerfs.Workspace) error {
	pair, err := checkout.Join(w.FS(), r.Dir)
	if err != nil {
		return err
	}
	plan := enclosure.Plan{Pair: pair, NewView: w.FS, Program: r.program, StartDir: r.startDir, Warn: warn}
	if r.moved {
		plan.Variables = []string{"PWD=" + r.startDir}
	}
	if err := bringIn(ctx, w, pair); err != nil {
		return err
	}
	defer r.arrangeGit(w.FS(), &plan)()
	warn("changes in " + printable(r.Dir) + " go to a workspace until you export them. This is not a sandbox.")
	outcome, err := server.Serve(plan)
	if err != nil {
		return err
	}
	r.summarise(context.WithoutCancel(ctx), w, pair, outcome)
	return nil
}

// bringIn imports what the host has changed. A conflict must not keep the user from their agent, so the
// workspace keeps its version of that path, and gets the rest.
func bringIn(ctx context.Context, w *computerfs.Workspace, pair checkout.Pair) error {
	defer takeTurn(ctx, pair.HostDir)()
	var chosen transferFlags
	var report transfer.Report
	var conflicts []transfer.Note
	isFirst := !hasFiles(w.FS(), pair.Root)
	result, err := w.Change(ctx, "import "+wording.QuoteWord(pair.HostDir), func(files *sqlfs.FS) (err error) {
		for {
			report, err = chosen.run(func(options transfer.Options) (transfer.Report, error) {
				return transfer.Import(ctx, files, pair.HostDir, pair.Root, options)
			})
			refused, _ := errors.AsType[*transfer.ConflictError](err)
			if refused == nil || slices.Contains(conflicts, refused.Conflicts[0]) {
				return err
			}
			for _, conflict := range refused.Conflicts {
				conflicts = append(conflicts, conflict)
				chosen.Exclude = append(chosen.Exclude, patternFor(conflict.Path))
			}
		}
	})
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if changes := len(report.Changes) + len(report.References); changes > 0 && !isFirst {
		warn(fmt.Sprintf("imported %s from the checkout, as command %d", plural(int64(changes), "change"), result.ID))
		printShortList(noteLines(report.References)) // a branch that both have moved arrives under another name
	}
	if conflicts != nil {
		warn("these have changed in the checkout too, and the program sees the workspace's version:")
		printShortList(noteLines(conflicts))
	}
	return nil
}

// takeTurn keeps runs that start together from importing at once. It gives up when ctx ends, and on a
// disk that has no locks.
func takeTurn(ctx context.Context, hostDir string) (release func()) {
	const interval, triesBeforeTelling = 20 * time.Millisecond, 50
	for tries := 1; ctx.Err() == nil; tries++ {
		turn, err := hostfile.LockDir(hostDir, syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return func() { _ = turn.Close() } // nothing was written to it
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			break
		}
		if tries == triesBeforeTelling {
			warn("waiting for another run's import, or for whatever else has a lock on " + printable(hostDir))
		}
		time.Sleep(interval)
	}
	return func() {}
}

func hasFiles(files *sqlfs.FS, dir string) bool {
	entries, _ := files.ReadDir(dir) // one that is missing has none
	return len(entries) > 0
}

// patternFor returns the line of a .gitignore that matches just one path.
func patternFor(name string) string {
	escape := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, ` `, `\ `)
	return "/" + escape.Replace(name)
}
