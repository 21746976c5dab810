package transfer

import (
	"time"

	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// maxText is the size of the largest file that is merged line by line.
const maxText = 4 << 20

// planFile plans a path at which the source has something other than a directory.
func (j *job) planFile(s *spot) error {
	if !j.selection.covers(s.relative) {
		return nil
	}
	sameContent, err := j.hasBaseContent(j.source, j.sourceSlot(), s.source, &s.sourceDigest, s.was)
	if err != nil {
		return err
	}
	if sameContent && versionMode(s.source.Mode) == s.was.Mode {
		j.settle(s, restamped)
		return nil
	}
	if j.leavesOut(s) {
		return nil
	}
	target, err := j.lookUp(s)
	if err != nil {
		return err
	}
	if j.guard != nil {
		if withheld, err := j.guard.withholdsFile(s); withheld || err != nil {
			return err
		}
	}
	switch {
	case sameContent: // only its mode has changed
		if target != nil && target.Mode.Type() == s.source.Mode.Type() {
			j.planMode(s)
		}
		j.settle(s, agreed)
		return nil
	case target == nil:
		return j.planAddition(s)
	case target.IsDir():
		return j.planFileOverDirectory(s)
	}
	return j.planFileOverFile(s)
}

// hasBaseContent reports whether a file has the type and the content that the base has.
func (j *job) hasBaseContent(on side.Side, slot base.Slot, file *side.File, kept *side.Digest, was *base.Node,
) (bool, error) {
	if !was.IsFile() || file.Mode.Type() != was.Mode.Type() || file.Size != was.Size {
		return false, nil
	}
	if was.Stamps[slot].Matches(file.Stamp) {
		return true, nil
	}
	want := j.baseSum(was)
	if want == 0 {
		return false, nil
	}
	sum, err := digest(on, file, kept)
	return sum == want, err
}

func (j *job) targetIsAsItWas(s *spot) (bool, error) {
	same, err := j.hasBaseContent(j.target, j.targetSlot(), s.target, &s.targetDigest, s.was)
	return same, asTargetError(err)
}

// asTargetError keeps a failure to read the target from passing for the loss of a source's file.
func asTargetError(err error) error {
	if unread, ok := err.(side.ReadError); ok { //nolint:errorlint // side returns it bare
		return unread.Err
	}
	return err
}

// baseSum returns the sum of a base's content, or 0 if that is unknown. A fork is made without reading
// its files, so there the sum comes from the text.
func (j *job) baseSum(was *base.Node) uint64 {
	if was.Sum != 0 {
		return was.Sum
	}
	if text, kept := j.baseText(was); kept {
		return side.DigestOf(text).Sum
	}
	return 0
}

// baseText returns a base's content, if this workspace or the fork still has it.
func (j *job) baseText(was *base.Node) (text []byte, kept bool) {
	if was.Size == 0 {
		return nil, true
	}
	holders := []*sqlfs.FS{j.own.FS}
	if fork, ok := j.source.(*side.Workspace); ok && fork != j.own {
		holders = append(holders, fork.FS)
	}
	for _, holder := range holders {
		text, err := lowlevel.FS.Text(holder, was.Text)
		if err == nil && int64(len(text)) == was.Size && (was.Sum == 0 || side.DigestOf(text).Sum == was.Sum) {
			return text, true
		}
	}
	return nil, false
}

func (j *job) planAddition(s *spot) error {
	if s.was.IsFile() && !j.options.Force {
		j.conflict(s, "it was changed, and is deleted "+j.direction.Place)
		return nil
	}
	if usable, err := j.needDirectory(s.parent); !usable {
		return err
	}
	if s.was.IsDir() {
		if _, err := j.planRemoval(s.asRemoved(), &j.writes); err != nil {
			return err
		}
	}
	j.planPut(s, Added, nil)
	return nil
}

// asRemoved returns a spot as if the source had nothing there.
func (s *spot) asRemoved() *spot {
	removed := *s
	removed.source = nil
	return &removed
}

func (j *job) planFileOverDirectory(s *spot) error {
	emptied := false
	if s.was.IsDir() {
		var err error
		if emptied, err = j.planRemoval(s.asRemoved(), &j.writes); err != nil {
			return err
		}
	}
	if !emptied {
		j.conflict(s, "a directory "+j.direction.Place+", with files of its own, is in the way of a file")
		return nil
	}
	j.planPut(s, Added, nil)
	return nil
}

func (j *job) planPut(s *spot, kind Kind, replaces *side.File) *step {
	next := &step{action: put, kind: kind, at: s, from: s.source, file: j.copyOf(s), replaces: replaces, data: s.checked}
	if replaces.IsRegular() && s.source.IsRegular() && s.was.IsFile() && s.was.Mode.IsRegular() {
		next.file.Mode = mergedMode(s)
	}
	j.addWrite(next)
	j.settle(s, agreed)
	return next
}

func (j *job) planFileOverFile(s *spot) error {
	untouched, err := j.targetIsAsItWas(s)
	if err != nil {
		return err
	}
	if untouched {
		j.planPut(s, Modified, s.target)
		return nil
	}
	if !s.was.IsFile() {
		j.adopted[s.target.ID] = true
	}
	same, err := j.haveSameContent(s)
	if err != nil {
		return err
	}
	if same {
		j.planSameContent(s)
		return nil
	}
	merged, why, err := j.mergeText(s)
	switch {
	case err != nil:
		return err
	case why == "":
		next := j.planPut(s, Merged, s.target)
		next.data, next.file.Mtime = merged, time.Now()
	case j.options.Force:
		j.planPut(s, Modified, s.target).file.Mode = s.source.Mode
	default:
		j.conflict(s, why)
	}
	return nil
}

func (j *job) haveSameContent(s *spot) (bool, error) {
	if s.source.Mode.Type() != s.target.Mode.Type() || s.source.Size != s.target.Size {
		return false, nil
	}
	ours, err := digest(j.source, s.source, &s.sourceDigest)
	if err != nil {
		return false, err
	}
	theirs, err := digest(j.target, s.target, &s.targetDigest)
	return ours == theirs, asTargetError(err)
}

// planSameContent plans a file that the two sides have each made the same.
func (j *job) planSameContent(s *spot) {
	const executable = 0o100
	switch {
	case s.was.IsFile() && s.was.Mode.Type() == s.source.Mode.Type():
		j.planMode(s)
	case !s.source.IsRegular() || s.source.Mode&executable == s.target.Mode&executable:
		// Any other difference in modes comes from the two umasks.
	case j.options.Force:
		j.planPut(s, Modified, s.target)
	default:
		j.conflict(s, "it is executable on one side only")
		return
	}
	j.settle(s, agreed)
}

// mergeText merges a file that both sides have changed, or says why it cannot.
func (j *job) mergeText(s *spot) (merged []byte, why string, err error) {
	place := j.direction.Place
	if !s.was.IsFile() {
		return nil, "a different file is " + place + ", and the two have no version in common", nil
	}
	unmergeable := "it was also changed " + place + ", and is not a text file of up to 4 MiB"
	if !s.was.Mode.IsRegular() || !s.source.IsRegular() || !s.target.IsRegular() ||
		max(s.was.Size, s.source.Size, s.target.Size) > maxText {
		return nil, unmergeable, nil
	}
	theirs := s.checked
	if theirs == nil {
		if theirs, err = side.Load(j.source, s.source); err != nil {
			return nil, "", err
		}
	}
	ours, err := side.Load(j.target, s.target)
	if err != nil {
		return nil, "", asTargetError(err)
	}
	old, kept := j.baseText(s.was)
	if diff.IsBinary(theirs) || diff.IsBinary(ours) || diff.IsBinary(old) {
		return nil, unmergeable, nil
	}
	if !kept {
		return nil, "it was also changed " + place + ", and the version that both had is no longer kept", nil
	}
	merged, conflicts, err := diff.Merge(j.ctx, old, ours, theirs, diff.MergeOptions{Algorithm: diff.Histogram})
	if conflicts > 0 {
		return nil, "the same lines were also changed " + place, err
	}
	s.sourceDigest, s.sourceText = side.DigestOf(theirs), theirs
	return append([]byte{}, merged...), "", err
}
