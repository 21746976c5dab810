package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
)

func attachCommand(workspace *workspaceFlag) *cobra.Command {
	var endpoint string
	var refresh bool
	cmd := &cobra.Command{
		Use:   "attach [flags] s3://BUCKET/PREFIX PATH",
		Short: "Attach an S3 or R2 prefix as a read-only directory",
		Long: `Attach an S3 or R2 prefix as a read-only directory.

The keys come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and are never stored. Set them
whenever you use the directory, with AWS_ENDPOINT_URL if the bucket is not at AWS.`,
		Example: `  computerfs attach --endpoint https://ACCOUNT.r2.cloudflarestorage.com s3://datasets/2026 data
  computerfs attach --refresh data`,
		Args: flags.Operands(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if refresh != (len(args) == 1) {
				return flags.UsageError(cmd, errors.New("give a bucket and a path, or --refresh and a path"))
			}
			options := computerfs.Options{MustExist: true, Buckets: computerfs.BucketAccess{Endpoint: endpoint}}
			return workspace.with(options, func(w *computerfs.Workspace) error {
				if refresh {
					return w.Refresh(cmd.Context(), args[0])
				}
				err := w.Attach(cmd.Context(), args[0], args[1])
				if err == nil && endpoint != "" && endpoint != os.Getenv("AWS_ENDPOINT_URL") && isTerminal(os.Stderr) {
					warn("attached; later commands need AWS_ENDPOINT_URL=" + endpoint)
				}
				return err
			})
		},
	}
	cmd.Flags().StringVar(&endpoint, "endpoint", "", "the storage service's `URL` (default $AWS_ENDPOINT_URL, or AWS)")
	cmd.Flags().BoolVar(&refresh, "refresh", false, "make every process list an attached directory again")
	return cmd
}
