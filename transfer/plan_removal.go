package transfer

import (
	"slices"

	"github.com/computerfs/computerfs/transfer/internal/side"
)

// planRemoval plans a path that the base has and the source no longer does. It removes only what the
// base knows, so whatever a transfer left out stays, with the directories above it. It reports whether
// the target will have nothing there.
func (j *job) planRemoval(s *spot, steps *[]*step) (gone bool, err error) {
	if j.passesOver(s) || !s.was.IsDir() && !j.selection.covers(s.relative) {
		return false, nil
	}
	target, err := j.lookUp(s)
	switch {
	case err != nil:
		return false, err
	case s.was.IsRepository():
		return j.planRepositoryRemoval(s, steps)
	case s.was.IsDir():
		return j.planDirectoryRemoval(s, steps)
	case target == nil || target.IsDir():
		j.settle(s, dropped)
		return target == nil, nil
	case j.isHostsToKeep(s):
		j.settle(s, dropped)
		j.leaveOut(s, "it is no longer stored, and a file that git ignores is not deleted on the host")
		return false, nil
	}
	untouched, err := j.targetIsAsItWas(s)
	if err != nil {
		return false, err
	}
	j.settle(s, dropped)
	if untouched || steps == &j.writes && j.mayForceRemoval(s) {
		s.step = &step{action: remove, kind: Deleted, at: s, replaces: target}
		*steps = append(*steps, s.step)
		return true, nil
	}
	j.contested = append(j.contested, s)
	return false, nil
}

func (j *job) planDirectoryRemoval(s *spot, steps *[]*step) (gone bool, err error) {
	going := map[string]bool{}
	for _, known := range s.was.Children {
		if going[known.Name], err = j.planRemoval(s.child(known.Name, nil), steps); err != nil {
			return false, err
		}
	}
	if !j.selection.covers(s.relative) {
		return false, nil
	}
	j.settle(s, dropped)
	if !s.target.IsDir() {
		return s.target == nil, nil
	}
	listing, err := j.target.List(s.target)
	if err != nil {
		return false, err
	}
	// A contested file may yet be moved away, so the step is there either way. It spares what is not empty.
	gone = !slices.ContainsFunc(listing.Files, func(file *side.File) bool { return !going[file.Name()] })
	removal := &step{action: removeDirectory, kind: Deleted, at: s, replaces: s.target, doubtful: !gone}
	*steps = append(*steps, removal)
	return gone, nil
}

// mayForceRemoval spares a host's file that has become ignored, whose changes import has been leaving out.
func (j *job) mayForceRemoval(s *spot) bool {
	return j.options.Force && (j.guard == nil || !j.guard.hostIgnores(s))
}

// settleContested deals with the deletions of changed files that turned out to be no renames.
func (j *job) settleContested() {
	var forced []*step
	for _, s := range j.contested {
		switch {
		case s.step != nil:
		case j.adopted[s.target.ID] && s.target.Links == 1:
		case j.mayForceRemoval(s):
			s.step = &step{action: remove, kind: Deleted, at: s, replaces: s.target}
			forced = append(forced, s.step)
		case j.options.Force:
			j.leaveOut(s, "it was deleted, but the host has changed it, and git ignores it there")
		default:
			j.conflict(s, "it was deleted, and has been changed "+j.direction.Place)
		}
	}
	j.removals = append(forced, j.removals...)
}
