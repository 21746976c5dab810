package main

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
)

func backupCommand(workspace *workspaceFlag) *cobra.Command {
	return &cobra.Command{
		Use:     "backup FILE",
		Short:   "Copy the workspace to a new file, even while it is in use",
		Example: `  computerfs backup monday.db`,
		Args:    flags.Operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error { return w.Backup(cmd.Context(), args[0]) })
		},
	}
}
