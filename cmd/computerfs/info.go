package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/cmd/internal/info"
)

func infoCommand(workspace *workspaceFlag) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "info",
		Short:   "Show how much space files, history and snapshots use",
		Example: `  computerfs info --json`,
		Args:    flags.Operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				report, err := info.Of(cmd.Context(), w)
				if err != nil {
					return err
				}
				if asJSON {
					return printJSON(report)
				}
				return printInfo(report)
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	return cmd
}

func printInfo(r info.Report) error {
	_, err := fmt.Printf(`workspace    %s (format %d)
files        %d, in %d directories
used         %s of %s
  files      %s
  history    %s, which is deleted when space is short
  snapshots  %s
`, r.Path, r.FormatVersion, r.Files, r.Directories, formatBytes(r.UsedBytes), formatBytes(r.QuotaBytes),
		formatBytes(r.LiveBytes), formatBytes(r.HistoryBytes), formatBytes(r.SnapshotBytes))
	return err
}
