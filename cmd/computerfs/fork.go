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
		Short:   "Write a workspace with the same files and no history, whose changes merge can take",
		Example: `  computerfs fork attempt-2.db --snapshot before-upgrade`,
		Args:    flags.Operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				return ifMissing(w.Fork(cmd.Context(), args[0], snapshot), seeSnapshots)
			})
		},
	}
	cmd.Flags().StringVar(&snapshot, "snapshot", "", "take the files of the snapshot `NAME`")
	return cmd
}
