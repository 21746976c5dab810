package main

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
)

func initCommand(workspace *workspaceFlag) *cobra.Command {
	var quota flags.Quota
	var identity computerfs.Identity
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Create a workspace, or change its size cap or git identity",
		Example: `  computerfs init --quota 2GB --git-name Agent --git-email agent@example.com`,
		Args:    flags.Operands(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return workspace.with(computerfs.Options{Quota: int64(quota.Size)}, func(w *computerfs.Workspace) error {
				return w.SetGitIdentity(identity)
			})
		},
	}
	cmd.Flags().Var(&quota, "quota", "limit the stored bytes, such as 50MB (10GB for a new workspace)")
	flags.GitIdentity(cmd, &identity)
	return cmd
}
