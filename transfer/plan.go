package transfer

import (
	"context"
	"fmt"
	"slices"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// plan is what a transfer is to do.
type plan struct {
	// writes are taken first, and removals last, so that a moved file's content is never absent.
	writes, removals []*step
	// settled lists the spots that have an outcome, in the order for the base.
	settled   []*spot
	conflicts []Note
	// contested lists the files that the source has deleted and the target changed. A rename may explain one.
	contested []*spot
	// adopted holds the target's files that were found under a name which is new in the source.
	adopted map[side.ID]bool
	merges  []repositoryMerge
	// visited counts the paths so far.
	visited int
}

func (j *job) makePlan(top *spot) error {
	j.adopted = map[side.ID]bool{}
	if err := j.visit(top); err != nil {
		return err
	}
	// Where case is ignored, the old name of README and the new name readme are one file.
	for _, removal := range j.removals {
		old := removal.replaces
		removal.cancelled = j.adopted[old.ID] && (old.Links == 1 || old.IsDir())
	}
	j.findRenames()
	j.settleContested()
	return nil
}

func (j *job) settle(s *spot, result outcome) {
	if s.outcome == 0 {
		j.settled = append(j.settled, s)
	}
	s.outcome = result
}

func (j *job) conflict(s *spot, why string) { j.conflicts = append(j.conflicts, Note{j.shown(s), why}) }

func (j *job) leaveOut(s *spot, why string) {
	j.report.LeftOut = append(j.report.LeftOut, Note{j.shown(s), why})
}

// visit plans one path, and all below it.
func (j *job) visit(s *spot) (err error) {
	if j.ctx.Err() != nil {
		return context.Cause(j.ctx)
	}
	j.visited++
	if err := checkPathCount(j.visited, j.options.MaxPaths); err != nil {
		return err
	}
	switch {
	case j.passesOver(s):
	case s.source == nil:
		_, err = j.planRemoval(s, &j.removals)
	case s.name == repository.DotGit || s.was.IsRepository() && s.source.IsDir():
		err = j.planRepository(s)
	case s.source.IsDir():
		err = j.planDirectory(s)
	default:
		err = j.planFile(s)
	}
	return j.survive(j.sourcePath(s), err)
}

func checkPathCount(count, limit int) error {
	if limit == 0 || count <= limit {
		return nil
	}
	reason := fmt.Sprintf("the tree exceeds the limit of %d files and directories: transfer it in parts", limit)
	return &sqlfs.Failure{Code: syscall.EINVAL, Reason: reason}
}

func (j *job) planDirectory(s *spot) error {
	isKnown := s.was.IsDir() && s.was.Mode != 0
	if !isKnown && j.leavesOut(s) {
		return nil
	}
	children, err := j.childrenOf(s)
	if err != nil {
		return err
	}
	if j.isBareRepository(s) {
		return j.planRepository(s)
	}
	if j.guard != nil && j.guard.withholdsDirectory(s) {
		return nil
	}
	switch {
	case !j.selection.covers(s.relative): // it is made if something below needs it
	case isKnown:
		err = j.planDirectoryMode(s)
	default:
		var usable bool
		if usable, err = j.needDirectory(s); !usable {
			return err
		}
	}
	for _, child := range children {
		if err == nil {
			err = j.visit(child)
		}
	}
	return err
}

// childrenOf returns the paths in a source's directory that may have changed, in order.
func (j *job) childrenOf(s *spot) (children []*spot, err error) {
	slot, stamp := j.sourceSlot(), s.source.Stamp
	if !s.was.IsDir() {
		return j.listChildren(s, nil, false)
	}
	if !s.was.HasSameNames(slot, stamp) {
		return j.listChildren(s, s.was.Children, s.was.Stamps[slot].Inode == stamp.Inode)
	}
	for _, known := range s.was.Children {
		if known.Quiet {
			continue
		}
		file, err := j.source.LookUp(s.source, known.Name)
		if err != nil || file == nil { // a listing goes on past damage, and tells it from a deletion
			return j.listChildren(s, s.was.Children, true)
		}
		children = append(children, s.child(known.Name, file))
	}
	return children, nil
}

// listChildren joins a listing with the base's names. Marks of quiet hold only in the same directory.
func (j *job) listChildren(s *spot, known []*base.Node, isSame bool) (children []*spot, err error) {
	listing, err := j.source.List(s.source)
	if err != nil {
		return nil, side.ReadError{Err: err}
	}
	for _, loss := range listing.Losses {
		j.lose(loss)
	}
	isWhole := len(listing.Losses) == 0
	takeKnownBefore := func(name string) {
		for ; len(known) > 0 && (name == "" || known[0].Name < name); known = known[1:] {
			if isWhole {
				children = append(children, s.child(known[0].Name, nil))
			}
		}
	}
	for _, file := range listing.Files {
		name := file.Name()
		takeKnownBefore(name)
		isQuiet := false
		if len(known) > 0 && known[0].Name == name {
			isQuiet = isSame && known[0].Quiet && known[0].Stamps[j.sourceSlot()].Inode == file.Stamp.Inode
			known = known[1:]
		}
		if !isQuiet {
			children = append(children, s.child(name, file))
		}
	}
	takeKnownBefore("")
	if isWhole && !j.mayShowMore(s) {
		s.sourceNames = new(listing.NameSum())
	}
	s.looksLikeRepository = looksLikeRepository(listing.Files)
	return children, nil
}

// looksLikeRepository reports whether git would take a directory of these files for a git directory.
func looksLikeRepository(files []*side.File) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(files, func(file *side.File) bool { return file.Name() == name })
	}
	return has("HEAD") && (has("commondir") || has("objects") && has("refs"))
}

func (j *job) planDirectoryMode(s *spot) error {
	mode := versionMode(s.source.Mode)
	if mode == s.was.Mode || s.source.AttributesLost {
		j.settle(s, restamped)
		return nil
	}
	target, err := j.lookUp(s)
	if target.IsDir() {
		j.planMode(s)
	}
	j.settle(s, agreed)
	return err
}

// mergedMode returns the target's mode, with the bits that the source has changed.
func mergedMode(s *spot) sqlfs.Mode {
	changed := (versionMode(s.source.Mode) ^ s.was.Mode).Perm()
	return s.target.Mode&^changed | s.source.Mode&changed
}

// planMode adds a step if the source has changed a mode in a way that the target has not.
func (j *job) planMode(s *spot) {
	if mode := mergedMode(s); mode != s.target.Mode {
		change := &step{action: changeMode, kind: Modified, at: s, file: *s.target, replaces: s.target}
		change.file.Mode = mode
		j.addWrite(change)
	}
}

func (j *job) addWrite(next *step) {
	j.writes = append(j.writes, next)
	if next.at != nil {
		next.at.step = next
	}
}

// needDirectory sees that the target will have a directory at a spot, and reports whether it can.
func (j *job) needDirectory(s *spot) (usable bool, err error) {
	if s == nil || s.made {
		return true, nil
	}
	target, err := j.lookUp(s)
	if err != nil {
		return false, err
	}
	if target.IsDir() {
		if s.outcome == 0 && (!s.was.IsDir() || s.was.Mode == 0) {
			j.adopt(s)
		}
		return true, nil
	}
	if target == nil {
		usable, err = j.needDirectory(s.parent)
	} else {
		usable, err = j.clearFile(s)
	}
	if !usable {
		return false, err
	}
	s.made = true
	j.addWrite(&step{action: makeDirectory, kind: Added, at: s, file: j.copyOf(s)})
	j.settle(s, agreed)
	return true, nil
}

// adopt agrees on a directory that the target has already. It keeps its mode and times, unless it is
// the top and was empty.
func (j *job) adopt(s *spot) {
	j.adopted[s.target.ID] = true
	if s.wasEmpty {
		j.addWrite(&step{action: fillDirectory, at: s, file: j.copyOf(s)})
	}
	j.settle(s, agreed)
}

// clearFile plans the removal of a target's file where the source now has a directory.
func (j *job) clearFile(s *spot) (cleared bool, err error) {
	if cleared, err = j.targetIsAsItWas(s); err != nil {
		return false, err
	}
	if j.guard != nil && j.guard.isOwn(s) {
		return false, j.guard.ownFileError(s)
	}
	if j.guard != nil && j.guard.isLeftOutByImport(s) {
		j.conflict(s, "a file that git ignores on the host is in the way of a directory, and is not removed even by force")
		return false, nil
	}
	if !cleared && !j.options.Force {
		j.conflict(s, "a file or a symlink "+j.direction.Place+" is in the way of a directory")
		return false, nil
	}
	j.writes = append(j.writes, &step{action: remove, kind: Deleted, at: s, replaces: s.target})
	return true, nil
}

// copyOf returns the attributes that the target's file is to have.
func (j *job) copyOf(s *spot) side.File {
	file := *s.source
	file.Path = j.targetPath(s)
	return file
}
