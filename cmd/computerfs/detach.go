package main

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
)

func detachCommand(workspace *workspaceFlag) *cobra.Command {
	return &cobra.Command{
		Use:     "detach PATH",
		Short:   "Remove an attached directory, without changing its bucket",
		Example: `  computerfs detach data`,
		Args:    flags.Operands(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error { return w.FS().Detach(args[0]) })
		},
	}
}
