package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// repositoryMerge is a repository that both sides have, or will once the steps are taken.
type repositoryMerge struct {
	at     *spot
	source *repository.Repository
}

// isBareRepository reports whether a directory that was just listed is a git directory. One that a
// checkout tracks, as test data, is plain files.
func (j *job) isBareRepository(s *spot) bool {
	return s.looksLikeRepository && s.was.Child("HEAD") == nil && !j.checkouts.tracks(j.sourcePath(s)+"/HEAD")
}

func (j *job) planRepository(s *spot) error {
	if !j.selection.covers(s.relative) {
		return nil
	}
	source, err := repository.Locate(j.source, j.sourcePath(s))
	if err == nil && !source.IsWhole() && !s.source.IsDir() {
		err = repository.ErrNotRepository
	}
	if err != nil {
		j.leaveOut(s, wording.Reason(err))
		return nil
	}
	s.state = repository.StateOf(s.was)
	target, err := j.lookUp(s)
	switch {
	case err != nil:
		return err
	case target == nil && s.was.IsRepository() && !s.state.IsBehind(source, j.sourceSlot()):
		return nil // the target has removed it, and it has nothing new
	case target == nil:
		return j.planCreation(s, source)
	}
	_, err = repository.Open(j.target, j.targetPath(s))
	if err == nil && (target.IsDir() || s.name == repository.DotGit) {
		j.merges = append(j.merges, repositoryMerge{s, source})
		return nil
	}
	if !j.isUnfinished(s) {
		j.leaveOut(s, "what has its name "+j.direction.Place+" is not a git repository")
		return nil
	}
	if !s.wasEmpty {
		j.merges = append(j.merges, repositoryMerge{s, source})
	}
	return j.planCreation(s, source)
}

// isUnfinished reports whether the target's directory may be a repository whose making was cut short.
// Scripts can fill any directory but a .git by earlier exports, so another must hold nothing that git runs.
func (j *job) isUnfinished(s *spot) bool {
	if !s.target.IsDir() {
		return false
	}
	if s.name == repository.DotGit {
		return true
	}
	listing, err := j.target.List(s.target)
	return err == nil && !slices.ContainsFunc(listing.Files, func(file *side.File) bool {
		harmless := []string{"objects", "refs", "packed-refs", "logs", "info", "description", "branches", "shallow", "index"}
		return file.Mode.IsSymlink() || !slices.Contains(harmless, file.Name())
	})
}

func (j *job) planCreation(s *spot, source *repository.Repository) error {
	top := j.targetPath(s)
	creation := repository.Creation{
		Source: source, InCheckout: path.Base(top) == repository.DotGit, FromHost: j.direction == repository.Import,
		Wanted: func(name string) bool { return j.wantsOfRepository(s, name) },
	}
	if j.guard != nil {
		creation.Guard = &j.guard.trust
	}
	if err := creation.Plan(); err != nil {
		return err
	}
	if usable, err := j.needDirectory(s.parent); !usable {
		return err
	}
	j.warnOfObstacle(s, source)
	for _, loss := range creation.Losses {
		j.lose(loss)
	}
	for _, omitted := range creation.Omissions {
		j.report.LeftOut = append(j.report.LeftOut, Note{path.Join(j.shown(s), omitted.Name), omitted.Reason})
	}
	dir := j.copyOf(s)
	if !dir.IsDir() {
		dir.Mode = sqlfs.TypeDir | 0o755
	}
	if s.target == nil {
		j.writes = append(j.writes, &step{action: makeDirectory, kind: Added, at: s, file: dir})
	}
	for _, entry := range creation.Entries {
		if err := j.planEntry(s, entry); err != nil {
			return err
		}
	}
	if s.target == nil || s.wasEmpty {
		// The base has it only when its last file is there.
		s.state, s.step = creation.State, j.writes[len(j.writes)-1]
		j.settle(s, repositoryState)
	}
	return nil
}

func (j *job) warnOfObstacle(s *spot, source *repository.Repository) {
	if j.direction != repository.Import {
		return
	}
	if obstacle := source.Obstacle(); obstacle != "" {
		name := wording.QuoteIfNeeded(j.shown(s))
		j.options.Warn(name + ": the embedded git cannot commit in this repository, as " + obstacle)
	}
}

func (j *job) wantsOfRepository(s *spot, name string) bool {
	// Such as config.bak, and the file of git's credential store.
	mayHoldCredentials := strings.Contains(name, "config") || strings.Contains(name, "credential")
	if j.direction == repository.MergeFork || j.options.All && !mayHoldCredentials {
		return true
	}
	// A pattern such as "config" or "*" is meant for the project's files.
	rule := j.selection.include.Match(path.Join(s.relative, name), false)
	return rule.Ignores() && strings.Contains(rule.Text, "/")
}

func (j *job) planEntry(s *spot, entry repository.Entry) error {
	next := &step{action: put, from: entry.File, file: *entry.File, data: entry.Data}
	next.file.Path = j.targetPath(s) + "/" + entry.Name
	for name := entry.Name; name != "."; name = path.Dir(name) {
		if j.selection.excludes(path.Join(s.relative, name), name != entry.Name || entry.File.IsDir()) {
			return nil
		}
	}
	if entry.File.IsDir() {
		next.action = makeDirectory
	} else if !entry.File.IsRegular() && !entry.File.Mode.IsSymlink() {
		return nil // such as the socket of git's file monitor
	}
	if s.target != nil {
		if existing, err := j.target.Stat(next.file.Path); existing != nil || err != nil {
			return err
		}
	}
	j.writes = append(j.writes, next)
	return nil
}

// planRepositoryRemoval plans a git directory that the source no longer has. The host's always stays,
// and so does one with commits that the source never saw.
func (j *job) planRepositoryRemoval(s *spot, steps *[]*step) (gone bool, err error) {
	s.state = nil
	j.settle(s, repositoryState)
	if s.target == nil {
		return true, nil
	}
	if j.guard == nil && s.target.IsDir() {
		target, err := repository.Open(j.target, j.targetPath(s))
		if err == nil && repository.StateOf(s.was).Describes(target) {
			s.step = &step{action: removeRepository, kind: Deleted, at: s, replaces: s.target}
			*steps = append(*steps, s.step)
			return true, nil
		}
	}
	j.leaveOut(s, "it was deleted, and the repository is kept "+j.direction.Place)
	return false, nil
}

// mergeRepositories comes after the files, which are what can be in conflict.
func (j *job) mergeRepositories() (first error) {
	for _, planned := range j.merges {
		s := planned.at
		merge := repository.Merge{
			Direction: j.direction, Source: planned.source, State: s.state, Force: j.options.Force, DryRun: j.options.DryRun,
		}
		var err error
		if merge.Target, err = repository.Open(j.target, j.targetPath(s)); err == nil {
			j.settle(s, repositoryState)
			err = merge.Run(j.ctx)
		}
		for _, sentence := range merge.Done {
			j.report.References = append(j.report.References, Note{j.shown(s), sentence})
		}
		if errors.Is(err, repository.ErrFormat) || errors.Is(err, repository.ErrNotRepository) {
			j.leaveOut(s, "its commits are not copied, because "+err.Error())
		} else if err != nil {
			first = cmp.Or(first, fmt.Errorf("the files were copied, but not all the commits of %s: %w",
				wording.QuoteIfNeeded(j.shown(s)), err))
		}
	}
	return first
}
