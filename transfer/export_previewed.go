package transfer

import (
	"context"
	"path"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// stampedChange is a change between two particular versions of a file.
type stampedChange struct {
	Change
	stamp uint64
}

// ExportPreviewed is [Export] for a workspace that may still be changing. It stops with a [ChangedError]
// rather than write any version of a file that the preview does not have.
func ExportPreviewed(ctx context.Context, files *sqlfs.FS, pair Pair, seen Preview, options Options) (Report, error) {
	j := newJob(ctx, files, repository.Export, options)
	j.previewed = map[stampedChange]bool{}
	for _, file := range seen.Files {
		j.previewed[stampedChange{file.Change, file.Stamp}] = true
	}
	return j.export(pair.Path, pair.HostPath)
}

// checkPlanWasPreviewed comes before anything is written.
func (j *job) checkPlanWasPreviewed() error {
	if j.previewed == nil {
		return nil
	}
	for _, planned := range j.steps() {
		if planned.kind == "" || planned.doubtful {
			continue
		}
		file := j.pendingFileOf(planned)
		if !j.previewed[stampedChange{file.Change, file.Stamp}] {
			return &ChangedError{"nothing was exported, as " + wording.QuoteIfNeeded(file.Path) + " has just changed"}
		}
	}
	return nil
}

// checkSourceWasPreviewed comes after a file has been read, and before it takes its place on the host.
func (j *job) checkSourceWasPreviewed(next *step) error {
	if j.previewed == nil || next.at == nil {
		return nil
	}
	var now *side.File
	dir, err := j.source.Stat(path.Dir(next.from.Path))
	if dir.IsDir() {
		now, err = j.source.LookUp(dir, next.from.Name())
	}
	if err == nil && !next.from.IsStill(now) {
		return &ChangedError{"the export stopped at " + wording.QuoteIfNeeded(j.shown(next.at)) + ", which has just changed"}
	}
	return err
}

// checkedAtEnd makes the same check of a file that is read while it is written.
func (j *job) checkedAtEnd(next *step, content side.Content) side.Content {
	return side.Content{Stream: func(write side.WriteAt) (int64, error) {
		size, err := content.Stream(write)
		if err != nil {
			return size, err
		}
		return size, j.checkSourceWasPreviewed(next)
	}}
}
