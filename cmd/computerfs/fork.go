package main

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
)

func forkCommand(workspace *workspaceFlag) *cobra.Command {
	var snapshot string
	cmd := &cobra.Command{
		Use:     "fork [flags] FILE",
		Short:   "Copy the files into a new workspace, which you can merge back",
		Example: `  computerfs fork attempt-2.db --snapshot before-upgrade`,
		Args:    flags.Operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				return ifMissing(w.Fork(cmd.Context(), args[0], snapshot), seeSnapshots)
			})
		},
	}
	cmd.Flags().StringVar(&snapshot, "snapshot", "", "copy the snapshot `NAME` instead of the current files")
	return cmd
}
