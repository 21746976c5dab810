package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/sqlfs"
)

type infoReport struct {
	Path          string `json:"path"`
	FormatVersion int    `json:"formatVersion"`
	QuotaBytes    int64  `json:"quotaBytes"`
	UsedBytes     int64  `json:"usedBytes"`
	LiveBytes     int64  `json:"liveBytes"`
	HistoryBytes  int64  `json:"historyBytes"`
	SnapshotBytes int64  `json:"snapshotBytes"`
	Files         int64  `json:"files"`
	Directories   int64  `json:"directories"`
}

func infoCommand(workspace *workspaceFlag) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "info",
		Short:   "Show the workspace's size and what takes it up",
		Example: `  computerfs info --json`,
		Args:    flags.Operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				info, err := w.Info(cmd.Context())
				if err != nil {
					return err
				}
				report := infoReport{
					Path: w.Path(), FormatVersion: sqlfs.FormatVersion, QuotaBytes: info.Quota, UsedBytes: info.Used,
					LiveBytes: info.Used - info.Reclaimable - info.SnapshotBytes, HistoryBytes: info.Reclaimable,
					SnapshotBytes: info.SnapshotBytes, Files: info.Files, Directories: info.Directories,
				}
				if asJSON {
					return printJSON(report)
				}
				return report.print()
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one object")
	return cmd
}

func (r infoReport) print() error {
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
