// Package info describes a workspace, as computerfs and computerfsd print it.
package info

import (
	"context"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/sqlfs"
)

// Report is a workspace's size, and what takes it up.
type Report struct {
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

// Of counts what a workspace holds.
func Of(ctx context.Context, w *computerfs.Workspace) (Report, error) {
	info, err := w.Info(ctx)
	return Report{
		Path: w.Path(), FormatVersion: sqlfs.FormatVersion, QuotaBytes: info.Quota, UsedBytes: info.Used,
		LiveBytes: info.Used - info.Reclaimable - info.SnapshotBytes, HistoryBytes: info.Reclaimable,
		SnapshotBytes: info.SnapshotBytes, Files: info.Files, Directories: info.Directories,
	}, err
}
