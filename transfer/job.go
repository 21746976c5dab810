package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// job is one transfer.
type job struct {
	ctx       context.Context
	options   Options
	direction repository.Direction
	// own is the workspace that holds the base. It is the source of an export, and otherwise the target.
	own    *side.Workspace
	source side.Side
	// target is nil for an archive, which has nothing yet. writer is the target, or that archive.
	target               side.Side
	writer               side.Writer
	sourceTop, targetTop string

	base *base.Base
	// baseTop is the path of the two tops in the base. keepsBase is unset if the base is not to be saved.
	baseTop   string
	keepsBase bool

	selection selection
	checkouts *checkouts
	// guard is set for an export.
	guard *guard
	// previewed, unless it is nil, has the only changes that may be made.
	previewed map[stampedChange]bool

	plan
	report Report
}

func newJob(ctx context.Context, files *sqlfs.FS, direction repository.Direction, options Options) *job {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	return &job{
		ctx: ctx, options: options, direction: direction, own: side.NewWorkspace(ctx, files),
		base: base.Empty(), baseTop: base.Root,
	}
}

func (j *job) sourceSlot() base.Slot { return j.direction.Source }
func (j *job) targetSlot() base.Slot { return base.Peer - j.direction.Source }

// loadBase reads the base that joins a path of the workspace with a peer. Without it, no differing
// file is overwritten, so one that cannot be read is no reason to stop.
func (j *job) loadBase(anchor, peer string, origin []byte) {
	var err error
	j.base, err = base.Load(j.own.FS, anchor, peer, origin)
	j.keepsBase = !j.options.DryRun
	if err != nil && j.ctx.Err() == nil {
		j.options.Warn("the record of the last transfer cannot be read, so this counts as the first: " + wording.Reason(err))
		j.keepsBase = j.keepsBase && j.base.Discard() == nil
	}
}

// loadHostBase is loadBase for a path of the host. The names that the two paths end in are part of
// the base, so that a transfer of app/src uses what one of app recorded, and the other way round.
func (j *job) loadHostBase(own, host string) {
	var below []string
	for own != "/" && host != "/" && path.Base(own) == filepath.Base(host) {
		below = append(below, path.Base(own))
		own, host = path.Dir(own), filepath.Dir(host)
	}
	for _, name := range slices.Backward(below) {
		j.baseTop = base.Join(j.baseTop, name)
	}
	j.loadBase(own, "host:"+host, nil)
}

// run carries the source's top file to the target's, which may be nil.
func (j *job) run(source, target *side.File) (Report, error) {
	j.report.Target = j.targetTop
	j.checkouts = newCheckouts(j.source, j.sourceTop)
	if j.guard != nil {
		j.checkouts.moreRules = j.guard.hostExcludes
	}
	top := &spot{source: source, was: j.base.Find(j.baseTop), target: target, lookedUp: true}
	if err := cmp.Or(j.checkKinds(top), j.startAfreshIfEmpty(top), j.choose(top)); err != nil {
		return j.report, err
	}
	if top.was.IsDir() && source.IsDir() {
		if err := j.source.MarkQuiet(j.ctx, source, top.was, j.sourceSlot()); err != nil {
			return j.report, err
		}
	}
	if err := j.makePlan(top); err != nil {
		return j.report, err
	}
	if len(j.conflicts) > 0 {
		slices.SortFunc(j.conflicts, func(a, b Note) int { return strings.Compare(a.Path, b.Path) })
		return j.report, &ConflictError{slices.Compact(j.conflicts)}
	}
	if err := j.checkPlanWasPreviewed(); err != nil {
		return j.report, err
	}
	if j.options.Planned != nil {
		if err := j.options.Planned(j.report); err != nil {
			return j.report, err
		}
	}
	// All that the base has lost so far is a tree that starts afresh. If that were not saved, then
	// after a kill the files that were yet to come would pass for the target's deletions.
	if err := j.saveBase(); err != nil {
		return j.report, err
	}
	err := j.apply()
	if err == nil {
		err = j.mergeRepositories()
	}
	j.listChanges()
	if !j.options.DryRun && (err == nil || j.target != nil) {
		err = cmp.Or(err, j.conclude())
		if j.direction != repository.Export {
			err = cmp.Or(err, j.own.Sync())
		}
	}
	if err == nil && j.report.Lost > 0 {
		err = fmt.Errorf("saved %s, but %s could not be read",
			wording.Count(int(j.report.Files), "file", "files"), wording.Count(int(j.report.Lost), "path", "paths"))
	}
	return j.report, err
}

func (j *job) checkKinds(top *spot) error {
	if top.target == nil || top.source.IsDir() == top.target.IsDir() {
		return nil
	}
	if top.source.IsDir() {
		return fmt.Errorf("%s: Not a directory %s", wording.QuoteIfNeeded(j.targetTop), j.direction.Place)
	}
	return fmt.Errorf("%s is a directory %s: give the copy's own name, such as %s",
		j.targetTop, j.direction.Place, path.Join(j.targetTop, top.source.Name()))
}

// startAfreshIfEmpty forgets the base if the target is missing or empty. Whoever removed all of it
// and asks again wants a new copy, and not to hear that the deletions have been kept.
func (j *job) startAfreshIfEmpty(top *spot) error {
	if top.target != nil {
		empty, err := j.isEmpty(top)
		if !empty {
			return err
		}
		top.wasEmpty = true
	}
	dir, name := path.Split(j.baseTop)
	j.base.Forget(strings.TrimSuffix(dir, "/"), name)
	top.was = nil
	return nil
}

func (j *job) isEmpty(top *spot) (bool, error) {
	if !top.target.IsDir() {
		return false, nil
	}
	if top.was != nil && len(top.was.Children) > 0 { // one look is quicker than a listing
		if file, err := j.target.LookUp(top.target, top.was.Children[0].Name); file != nil || err != nil {
			return false, err
		}
	}
	listing, err := j.target.List(top.target)
	return err == nil && len(listing.Files) == 0 && len(listing.Losses) == 0, err
}

// secureWrites makes sure that a base which is saved next cannot outlive what it describes.
func (j *job) secureWrites() error {
	if j.direction == repository.Export {
		return j.writer.Sync()
	}
	// A workspace keeps its commits in order, so it is enough that none has failed.
	return j.own.FS.Flush()
}

// conclude records what was written.
func (j *job) conclude() error {
	if err := j.secureWrites(); err != nil {
		return err
	}
	if j.direction == repository.Import {
		if err := j.acceptHostChoices(); err != nil {
			return err
		}
	}
	if !j.mayWriteBase() {
		return nil
	}
	if err := j.record(); err != nil {
		return j.doWithoutBase(err)
	}
	if j.direction != repository.MergeFork && j.base.Find(j.baseTop).IsDir() {
		if err := j.notePair(); err != nil {
			return j.doWithoutBase(err)
		}
	}
	return j.saveBase()
}

// mayWriteBase spares a workspace that an export has found damaged: any write may cost it more files.
func (j *job) mayWriteBase() bool {
	return j.keepsBase && (j.direction != repository.Export || j.report.Lost == 0)
}

func (j *job) saveBase() error {
	if !j.mayWriteBase() || !j.base.HasChanges() {
		return nil
	}
	return j.doWithoutBase(cmp.Or(j.base.Save(j.ctx), j.own.Sync()))
}

// doWithoutBase lets an export go on when its base cannot be written. A snapshot, a read-only disk and
// a damaged workspace can all be exported.
func (j *job) doWithoutBase(err error) error {
	if j.direction != repository.Export || err == nil || j.ctx.Err() != nil {
		return err
	}
	j.keepsBase = false
	if !errors.Is(err, syscall.EROFS) && !errors.Is(err, syscall.EACCES) {
		j.options.Warn("the export could not be recorded, so the next one may report conflicts: " + wording.Reason(err))
	}
	return nil
}

// lose counts a path that a workspace could not give.
func (j *job) lose(loss sqlfs.Loss) {
	if !j.selection.excludes(strings.TrimLeft(strings.TrimPrefix(loss.Path, j.sourceTop), "/"), false) {
		j.report.Lost++
		j.options.Warn(wording.QuoteIfNeeded(loss.Path) + ": " + loss.Reason)
	}
}

func (j *job) count(files, bytes int64) {
	j.report.Files += files
	j.report.Bytes += bytes
	if j.options.Progress != nil {
		j.options.Progress(j.report.Totals)
	}
}

// survive returns nil for a failure to read a source's file that costs only that file: one that has
// just been removed, or any of a workspace, which may be damaged.
func (j *job) survive(name string, err error) error {
	unread, ok := errors.AsType[side.ReadError](err)
	switch {
	case !ok || j.ctx.Err() != nil:
		return cmp.Or(context.Cause(j.ctx), err)
	case errors.Is(unread.Err, fs.ErrNotExist):
		return nil
	case j.direction == repository.Import:
		return unread.Err
	}
	j.lose(lowlevel.FS.LossAt(name, unread.Err))
	return nil
}
