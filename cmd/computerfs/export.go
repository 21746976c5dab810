package main

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/transfer"
)

func exportCommand(workspace *workspaceFlag) *cobra.Command {
	var exclude []string
	cmd := &cobra.Command{
		Use:   "export [flags] PATH HOSTPATH",
		Short: "Copy a file or tree of the workspace to the host",
		Long: `Copy a file or tree of the workspace to the host. HOSTPATH is the copy's own name, not its parent.
If some files cannot be read, it lists them, saves the rest, and exits with 1.`,
		Example: `  computerfs export /workspace ./result --exclude .git`,
		Args:    flags.Operands(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				return copyWithProgress(exclude, args[1], func(options transfer.Options) (transfer.Totals, error) {
					return transfer.Export(cmd.Context(), w.FS(), args[0], args[1], options)
				})
			})
		},
	}
	cmd.Flags().StringArrayVar(&exclude, "exclude", nil, excludeHelp)
	return cmd
}
