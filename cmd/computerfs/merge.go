package main

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

func mergeCommand(workspace *workspaceFlag) *cobra.Command {
	var chosen transferFlags
	cmd := &cobra.Command{
		Use:   "merge [flags] FILE",
		Short: "Merge a fork's changes into this workspace",
		Long: `Merge the changes made in the fork FILE since it was created or last merged, and keep the changes
made in this workspace. If there is a conflict, nothing is written.`,
		Example: `  computerfs merge --dry-run attempt-2.db
  computerfs merge --only app/src attempt-2.db`,
		Args: flags.Operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				return (&workspaceFlag{args[0]}).withExisting(func(fork *computerfs.Workspace) error {
					work := func(files *sqlfs.FS, options transfer.Options) (transfer.Report, error) {
						report, err := transfer.Merge(cmd.Context(), files, fork.FS(), options)
						report.Target = w.Path()
						return report, err
					}
					return chosen.runAsCommand(cmd, w, pastTense{"merge", "merged"}, work)
				})
			})
		},
	}
	chosen.register(cmd, "fork")
	return cmd
}
