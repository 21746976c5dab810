package main

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
)

func forkCommand(workspace *workspaceFlag) *cobra.Command {
	var snapshot string
	cmd := &cobra.Command{
		Use:     "fork [flags] FILE",
		Short:   "Write an independent workspace with the same files and no history",
		Example: `  computerfs fork attempt-2.db --snapshot before-upgrade`,
		Args:    operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				return w.Fork(cmd.Context(), args[0], snapshot)
			})
		},
	}
	cmd.Flags().StringVar(&snapshot, "snapshot", "", "take the files of the snapshot `NAME`")
	return cmd
}
