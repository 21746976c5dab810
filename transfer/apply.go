package transfer

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/gittrust"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// readAhead is how many small files are read before the writer needs them.
const readAhead = 128

type action int

const (
	makeDirectory action = iota
	// fillDirectory only has the attributes set in the end, as makeDirectory does.
	fillDirectory
	put
	changeMode
	rename
	remove
	removeDirectory
	removeRepository
)

// step is one change to the target.
type step struct {
	action action
	// at is nil, and kind empty, inside a new git directory.
	at   *spot
	kind Kind
	// from is the source's file, and file has the path and attributes that the target's is to have.
	from *side.File
	file side.File
	// data, unless it is nil, is the content to write. unread is the failure to load it.
	data   []byte
	unread error
	digest side.Digest
	// replaces is what the target must still have.
	replaces *side.File
	// renames is the old path. diverges says that the target has changed the file there.
	renames  *spot
	diverges bool
	// doubtful marks a directory that is likely to stay, since it holds more than is being removed.
	doubtful bool

	cancelled, done bool
}

func (j *job) steps() []*step {
	return slices.DeleteFunc(slices.Concat(j.writes, j.removals), func(next *step) bool { return next.cancelled })
}

func (j *job) apply() error {
	steps := j.steps()
	if j.options.DryRun {
		for _, next := range steps {
			next.done = !next.doubtful
			if next.action == put {
				j.report.Files++
				j.report.Bytes += next.file.Size
			}
		}
		return nil
	}
	ctx, stop := context.WithCancel(j.ctx)
	loaded := make(chan *step, readAhead)
	go j.load(ctx, steps, loaded)
	defer func() {
		stop()
		for range loaded { // the loader may be using the source
		}
	}()
	linked := map[side.ID]*step{}
	for next := range loaded {
		err := j.take(next, linked)
		if err != nil && next.from != nil {
			err = j.survive(next.from.Path, err)
		}
		if err != nil {
			return err
		}
	}
	if j.ctx.Err() != nil {
		return context.Cause(j.ctx)
	}
	return j.finishDirectories(steps)
}

// load passes on the steps, each with its content if that is small.
func (j *job) load(ctx context.Context, steps []*step, loaded chan<- *step) {
	defer close(loaded)
	for _, next := range steps {
		if next.action == put && next.data == nil && next.from.Size <= side.SmallFile {
			next.data, next.unread = side.Load(j.source, next.from)
		}
		if next.action == put && next.data != nil {
			next.digest = side.DigestOf(next.data)
		}
		select {
		case loaded <- next:
		case <-ctx.Done():
			return
		}
	}
}

func (j *job) take(next *step, linked map[side.ID]*step) (err error) {
	if j.ctx.Err() != nil {
		return context.Cause(j.ctx)
	}
	if err := j.checkUnchanged(next); err != nil {
		return err
	}
	switch next.action {
	case makeDirectory:
		err = j.writer.Mkdir(&next.file)
	case put:
		err = j.put(next, linked)
	case changeMode:
		err = j.writer.Chmod(next.file.Path, next.file.Mode.Perm())
	case rename:
		err = j.writer.Rename(next.renames.target.Path, next.file.Path)
	case remove:
		err = j.writer.Remove(next.replaces)
	case removeDirectory:
		if err = j.writer.Remove(next.replaces); errors.Is(err, syscall.ENOTEMPTY) || errors.Is(err, syscall.EEXIST) {
			return nil
		}
	case removeRepository:
		err = j.own.FS.RemoveAll(next.replaces.Path)
	}
	next.done = err == nil
	return err
}

// ChangedError says that a transfer stopped, since a file changed while it ran.
type ChangedError struct{ message string }

func (e *ChangedError) Error() string { return e.message }

// checkUnchanged looks again at the target just before it is changed, since its user may be at work.
func (j *job) checkUnchanged(next *step) error {
	s := next.at
	if s == nil || j.target == nil || next.replaces.IsDir() || next.file.IsDir() {
		return nil
	}
	if s.parent != nil && s.parent.made { // nobody else has had the time to know of it
		return nil
	}
	now, err := j.targetNow(s)
	if err == nil && !next.replaces.IsStill(now) {
		return &ChangedError{fmt.Sprintf("%s changed %s during the %s, which has stopped: run it again",
			wording.QuoteIfNeeded(j.shown(s)), j.direction.Place, j.direction.Verb)}
	}
	return err
}

// targetNow returns what the target has at a spot at this moment.
func (j *job) targetNow(s *spot) (*side.File, error) {
	if s.parent == nil && s.source.IsDir() {
		return j.target.Stat(j.targetTop)
	}
	var dir *side.File
	var err error
	if s.parent != nil && !s.parent.made && s.parent.target.IsDir() {
		dir = s.parent.target
	} else if dir, err = j.target.Stat(path.Dir(j.targetPath(s))); !dir.IsDir() {
		return nil, err
	}
	return j.target.LookUp(dir, path.Base(j.targetPath(s)))
}

func (j *job) put(next *step, linked map[side.ID]*step) error {
	if next.unread != nil {
		return next.unread
	}
	if err := j.checkSourceWasPreviewed(next); err != nil {
		return err
	}
	replace := next.replaces != nil
	mayLink := next.from.Links > 1 && next.kind != Merged && next.file.Mode == next.from.Mode && next.at != nil
	if first := linked[next.from.ID]; mayLink && first != nil {
		next.data, next.digest = nil, first.digest
		j.count(1, 0)
		return j.writer.Link(first.file.Path, &next.file, replace)
	}
	content := side.Content{Data: next.data}
	if next.data == nil && next.from.IsRegular() {
		j.refreshForArchive(next)
		content = j.checkedAtEnd(next, j.withProgress(side.Copy(j.source, next.from, &next.digest)))
	}
	if err := j.writer.Put(&next.file, content, replace); err != nil {
		return err
	}
	j.count(1, int64(len(next.data)))
	if mayLink {
		linked[next.from.ID] = next
	}
	if !gittrust.IsWatchedName(next.file.Name()) { // such content is needed again, to be trusted
		next.data = nil
	}
	return nil
}

// refreshForArchive takes a file's size again, since an archive states that before the content, and the
// plan may be minutes old.
func (j *job) refreshForArchive(next *step) {
	if j.target != nil {
		return
	}
	now, _ := j.source.Stat(next.from.Path) // the copy meets the same failure
	if now != nil && now.ID == next.from.ID {
		next.file.Size = now.Size
		next.file.Mtime = now.Mtime
	}
}

func (j *job) withProgress(content side.Content) side.Content {
	return side.Content{Stream: func(write side.WriteAt) (int64, error) {
		return content.Stream(func(data []byte, offset int64) (int, error) {
			if j.ctx.Err() != nil {
				return 0, context.Cause(j.ctx)
			}
			j.count(0, int64(len(data)))
			return write(data, offset)
		})
	}}
}

// finishDirectories gives new directories their times and modes, once their files are in them.
func (j *job) finishDirectories(steps []*step) error {
	for _, next := range slices.Backward(steps) {
		if (next.action == makeDirectory || next.action == fillDirectory) && !next.file.AttributesLost {
			if err := j.writer.SetAttributes(&next.file); err != nil {
				return err
			}
		}
	}
	return nil
}

// listChanges reports the steps that were taken.
func (j *job) listChanges() {
	for _, taken := range j.steps() {
		if !taken.done || taken.kind == "" {
			continue
		}
		change := j.changeOf(taken)
		j.report.Changes = append(j.report.Changes, change)
		if j.guard != nil && taken.kind != Deleted && j.guard.isHook(taken.at) {
			j.report.Hooks = append(j.report.Hooks, change.Path)
		}
	}
	slices.SortStableFunc(j.report.Changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
}

func (j *job) changeOf(taken *step) Change {
	change := Change{Path: j.shown(taken.at), Kind: taken.kind}
	if taken.renames != nil {
		change.From = j.shown(taken.renames)
	}
	return change
}
