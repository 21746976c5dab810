package main

import (
	"errors"
	"log/slog"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs/cmd/computerfsd/internal/server"
	"github.com/computerfs/computerfs/cmd/internal/flags"
)

func restoreCommand(options *replicaOptions) *cobra.Command {
	return &cobra.Command{
		Use:   "restore --replica s3://BUCKET/PREFIX NAME FILE",
		Short: "Download a workspace from the bucket as an ordinary file",
		Long: `Download a workspace from the bucket as an ordinary file, including every acknowledged write.
This is safe while a server is using the workspace.`,
		Example: "  computerfsd restore --replica s3://agents/live alice alice.db",
		Args:    flags.Operands(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.URL == "" {
				return errors.New("--replica is missing: name the bucket that holds the workspaces")
			}
			if err := server.CheckName(args[0]); err != nil {
				return err
			}
			replicas, err := options.connect(slog.Default())
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM)
			defer stop()
			return replicas.Restore(ctx, args[0], args[1])
		},
	}
}
