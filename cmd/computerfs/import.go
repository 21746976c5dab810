package main

import (
	"errors"
	"os"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/internal/host/heap"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

func importCommand(workspace *workspaceFlag) *cobra.Command {
	var chosen transferFlags
	cmd := &cobra.Command{
		Use:   "import [flags] [HOSTPATH [PATH]]",
		Short: "Copy files or changes from the host into the workspace",
		Long: `Copy a file or directory from the host into the workspace. After the first time, copy only what has
changed, and keep the changes made in the workspace. From a git checkout, ignored files and
credentials are left out.

PATH is the name of the copy itself, not of its parent. Without PATH, ./app becomes /workspace/app,
and . becomes /workspace. Use - as HOSTPATH to read a tar archive from stdin.
With no arguments, import the checkout in which "computerfs run" used this workspace.`,
		Example: `  computerfs import . --include .env.test
  computerfs import ~/notes.txt docs/notes.txt
  git archive HEAD | computerfs import - app`,
		Args: flags.Operands(0, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return workspace.withExisting(func(w *computerfs.Workspace) error { return chosen.importCheckout(cmd, w) })
			}
			heap.CollectRarely(heap.ForOneProcess)
			source, target := args[0], "/workspace"
			if source == standardStream && isTerminal(os.Stdin) {
				return errors.New("import - reads a tar archive, and the standard input is a terminal")
			}
			if source != standardStream {
				if _, err := os.Stat(source); err != nil {
					return err
				}
				target = path.Join(target, path.Join("/", filepath.Base(source)))
			}
			if len(args) == 2 {
				target = args[1]
			}
			work := func(files *sqlfs.FS, options transfer.Options) (transfer.Report, error) {
				if source == standardStream {
					return transfer.ImportTar(cmd.Context(), files, os.Stdin, target, options)
				}
				return transfer.Import(cmd.Context(), files, source, target, options)
			}
			return workspace.with(computerfs.Options{}, func(w *computerfs.Workspace) error {
				if err := refuseInsideRun(w, source); err != nil {
					return err
				}
				return chosen.runAsCommand(cmd, w, pastTense{"import", "imported"}, work)
			})
		},
	}
	chosen.register(cmd, "host")
	chosen.registerPatterns(cmd)
	return cmd
}
