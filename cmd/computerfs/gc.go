package main

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
)

func gcCommand(workspace *workspaceFlag) *cobra.Command {
	var history bool
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Shrink the workspace file, returning free space to the host",
		Example: `  computerfs gc
  computerfs gc --history   # after a secret was written and removed`,
		Args: flags.Operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				if history {
					return w.DropHistory(cmd.Context())
				}
				return w.GC(cmd.Context())
			})
		},
	}
	cmd.Flags().BoolVar(&history, "history", false, "also delete the log and undo history, but keep snapshots")
	return cmd
}
