package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs/cmd/computerfs/internal/checkout"
	"github.com/computerfs/computerfs/cmd/computerfs/internal/enclosure"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/host/hostfile"
	"github.com/computerfs/computerfs/mount"
)

func runCommand(workspace *workspaceFlag) *cobra.Command {
	var dir string
	var drop bool
	cmd := &cobra.Command{
		Use:   "run [flags] -- PROGRAM [ARG...]",
		Short: "Run an agent in your checkout, so that its changes can be undone",
		Long: `Run an agent, or any program, in your checkout. Its changes there go to a workspace, where you can
review and undo each command. Your real files change only when you export.

Unless you pass -w, each checkout has its own workspace, which the other subcommands find when you
use them inside the checkout.

This protects the checkout, but it is not a sandbox: the program can still use your home directory
and network. The exit status is the program's, or 125 if computerfs itself fails.`,
		Example: `  computerfs run -- claude
  computerfs log
  computerfs export`,
		Args: func(cmd *cobra.Command, args []string) error {
			if drop {
				return flags.Operands(0, 0)(cmd, args)
			}
			return flags.Operands(1, math.MaxInt)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			planned, err := planRun(workspace, dir, args)
			switch {
			case err != nil:
				return err
			case drop:
				return planned.drop()
			case enclosure.IsServer():
				return planned.serve(cmd.Context())
			}
			status, err := enclosure.Run(args)
			if err != nil {
				return err
			}
			return command.Exit(status)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&dir, "dir", ".", "use the checkout that contains `DIR`, and start in DIR if outside it")
	cmd.Flags().BoolVar(&drop, "drop", false, "run nothing, and delete the workspace with its unexported changes")
	return cmd
}

// plannedRun is what the flags and the place ask for.
type plannedRun struct {
	checkout.Checkout
	program  []string
	startDir string
	// moved is set if startDir is not the current directory.
	moved bool
	// workspace has the path of the file. isOwn says that it is the checkout's, in the state directory.
	workspace *workspaceFlag
	isOwn     bool
	// asked is how the other commands would find a workspace from here.
	asked *workspaceFlag
}

func planRun(asked *workspaceFlag, dir string, program []string) (*plannedRun, error) {
	dir, err := checkout.Real(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, &os.PathError{Op: "run", Path: dir, Err: syscall.ENOTDIR}
	}
	if mounted, found := mount.Locate(dir); found {
		return nil, fmt.Errorf("%s already shows a workspace: use run outside any other run or mount", mounted.Dir)
	}
	chosen, err := checkout.Choose(dir)
	if err != nil {
		return nil, err
	}
	r := &plannedRun{Checkout: chosen, program: program, asked: asked, workspace: &workspaceFlag{asked.named()}}
	r.startDir, err = checkout.Real(".")
	if err != nil || !(checkout.Checkout{Dir: dir}).Holds(r.startDir) {
		r.startDir, r.moved = dir, true
	}
	if r.workspace.path == "" {
		r.workspace.path, r.isOwn = chosen.Workspace(), true
	}
	if chosen.Dir == "/" || r.isOwn && chosen.Holds(chosen.State) {
		return nil, fmt.Errorf("%s contains your state directory, where its workspace would be stored: "+
			"go to a project's directory, or name one with --dir", chosen.Dir)
	}
	return r, nil
}

// drop deletes the checkout's own workspace. Each run holds a shared lock on its directory.
func (r *plannedRun) drop() error {
	if !r.isOwn {
		return fmt.Errorf("--drop deletes only a workspace that run chose itself, and you specified %s",
			r.workspace.path)
	}
	if !r.HasWorkspace() {
		warn("nothing to drop: " + printable(r.Dir) + " has no workspace")
		return nil
	}
	held, err := hostfile.LockDir(r.State, syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return fmt.Errorf("a program is still running in %s: end it first", r.Dir)
	}
	if err != nil {
		return err
	}
	defer held.Close()
	if err := os.RemoveAll(r.State); err != nil {
		return err
	}
	warn("dropped the workspace of " + printable(r.Dir))
	return nil
}
