package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// maxPreviewed is the size of the largest file whose content a preview loads.
const maxPreviewed = 16 << 20

// Preview is what an export would do if it were forced.
type Preview struct {
	Report
	// Files has the report's changes, in the same order.
	Files []PendingFile
	// Conflicts are the paths at which an export that is not forced would stop.
	Conflicts []Note
}

// PendingFile is one change that an export would make to the host.
type PendingFile struct {
	Change
	IsDir bool
	// Stamp is the same in a later preview only if neither side's file has changed.
	Stamp uint64

	// source and replaces may be nil. merged, unless it is nil, is written in place of the source's content.
	source, replaces *side.File
	mode             sqlfs.Mode
	merged           []byte
}

// PreviewExport is a dry run of [Export] for one of [Pairs], which goes on past conflicts, and can show
// each file before and after. With only, it keeps to those paths.
func PreviewExport(ctx context.Context, files *sqlfs.FS, pair Pair, only []string) (Preview, error) {
	var preview Preview
	options := Options{DryRun: true, Only: only}
	j := newJob(ctx, files, repository.Export, options)
	report, err := j.export(pair.Path, pair.HostPath)
	if conflict, ok := errors.AsType[*ConflictError](err); ok {
		preview.Conflicts = conflict.Conflicts
		options.Force = true
		j = newJob(ctx, files, repository.Export, options)
		report, err = j.export(pair.Path, pair.HostPath)
	}
	if _, ok := errors.AsType[*ConflictError](err); ok { // even force does not settle these
		err = j.apply()
		j.listChanges()
		report = j.report
	}
	if err != nil {
		return Preview{}, err
	}
	if j.sourceTop != pair.Path || j.targetTop != pair.HostPath {
		return Preview{}, fmt.Errorf("%s or %s now leads through a symlink, to where there is no base",
			pair.Path, pair.HostPath)
	}
	preview.Report = report
	preview.Files = j.pendingFiles()
	return preview, nil
}

func (j *job) pendingFiles() (files []PendingFile) {
	for _, planned := range j.steps() {
		if planned.done && planned.kind != "" {
			files = append(files, j.pendingFileOf(planned))
		}
	}
	slices.SortStableFunc(files, func(a, b PendingFile) int { return strings.Compare(a.Path, b.Path) })
	return files
}

func (j *job) pendingFileOf(planned *step) PendingFile {
	file := PendingFile{
		Change: j.changeOf(planned), source: planned.at.source, replaces: planned.replaces, mode: planned.file.Mode,
	}
	switch {
	case planned.kind == Deleted:
		file.source = nil
	case planned.kind == Merged:
		file.merged = planned.data
	case planned.renames != nil:
		file.replaces = planned.renames.target
	}
	file.IsDir = file.source.IsDir() || file.source == nil && file.replaces.IsDir()
	file.Stamp = base.Mix(stampOf(file.source), stampOf(file.replaces))
	// Neither of these writes the source's content.
	if planned.action == rename || planned.action == changeMode {
		file.source = nil
	}
	return file
}

func stampOf(file *side.File) uint64 {
	if file == nil {
		return 0
	}
	return base.Mix(file.ID.Inode, uint64(file.Ctime.UnixNano()), uint64(file.Size), uint64(file.Mode))
}

// Load returns what the host has, and what it would have. Either may be nil. Of their attributes, only
// the mode and the size are set.
func (p PendingFile) Load(ctx context.Context, files *sqlfs.FS) (before, after *sqlfs.Version, err error) {
	before, err = loadVersion(newHost(files), p.replaces)
	if err != nil || p.Kind == Deleted {
		return before, nil, err
	}
	switch {
	case p.merged != nil:
		after = &sqlfs.Version{Attr: sqlfs.Attr{Size: int64(len(p.merged))}, Content: p.merged}
	case p.source == nil:
		after = new(*before)
	default:
		if after, err = loadVersion(side.NewWorkspace(ctx, files), p.source); err != nil {
			return nil, nil, err
		}
	}
	after.Mode = p.mode
	return before, after, nil
}

func loadVersion(from side.Side, file *side.File) (version *sqlfs.Version, err error) {
	if file == nil {
		return nil, nil
	}
	version = &sqlfs.Version{Attr: sqlfs.Attr{Mode: file.Mode, Size: file.Size}}
	if file.Size <= maxPreviewed {
		version.Content, err = side.Load(from, file)
	}
	return version, err
}
