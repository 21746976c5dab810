package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
)

func trustCommand(workspace *workspaceFlag) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "trust [flags] PATH",
		Short: "Let the host's git use hooks and settings that a script wrote",
		Long: `Let the host's git use hooks and settings that a script wrote. They can make git run programs, so
the mount and export withhold them until you trust them. PATH is a file or a directory.`,
		Example: `  computerfs trust --dry-run /workspace/app
  computerfs trust /workspace/app/.git/hooks/pre-commit`,
		Args: flags.Operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				trust, verb := w.Trust, "trusted"
				if dryRun {
					trust, verb = w.Untrusted, "would trust"
				}
				name := workspacePath(w, args[0])
				list, err := trust(cmd.Context(), name)
				if err == nil && len(list) == 0 {
					_, err = fmt.Printf("nothing in %s needs trust\n", printable(name))
				}
				for i := 0; err == nil && i < len(list); i++ {
					_, err = fmt.Printf("%s %s: %s\n", verb, list[i].Path, list[i].What)
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list what is withheld, without trusting it")
	return cmd
}
