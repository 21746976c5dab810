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
		Short: "Take a fork's changes into this workspace",
		Long: `Take the changes that the fork FILE has had since it was made, or last merged. What only this
workspace has changed is kept. If both have changed a file and it cannot be merged, nothing is written.`,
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
