package main

import (
	"os"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/transfer"
)

const excludeHelp = "skip what matches `PATTERN`, as in a .gitignore; repeat for more"

func importCommand(workspace *workspaceFlag) *cobra.Command {
	var exclude []string
	cmd := &cobra.Command{
		Use:   "import [flags] HOSTPATH [PATH]",
		Short: "Copy a host file or tree into the workspace",
		Long: `Copy a host file or tree into the workspace. PATH is the copy's own name, not its parent.
With no PATH, ./app becomes /workspace/app, and . becomes /workspace.`,
		Example: `  computerfs import . --exclude node_modules
  computerfs import ~/notes.txt docs/notes.txt`,
		Args: flags.Operands(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := os.Stat(args[0]); err != nil {
				return err
			}
			target := path.Join("/workspace", path.Join("/", filepath.Base(args[0])))
			if len(args) == 2 {
				target = args[1]
			}
			return workspace.with(computerfs.Options{}, func(w *computerfs.Workspace) error {
				return copyWithProgress(exclude, target, func(options transfer.Options) (transfer.Totals, error) {
					return transfer.Import(cmd.Context(), w.FS(), args[0], target, options)
				})
			})
		},
	}
	cmd.Flags().StringArrayVar(&exclude, "exclude", nil, excludeHelp)
	return cmd
}
