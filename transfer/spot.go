package transfer

import (
	"path"

	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// spot is one path, as the source, the base and the target have it. Each may have nothing.
type spot struct {
	// parent is nil, and the names are empty, at the top.
	parent         *spot
	name, relative string

	source *side.File
	was    *base.Node
	// target is known once lookedUp is set. See [job.lookUp].
	target   *side.File
	lookedUp bool
	// The digests have a Sum once they have been worked out.
	sourceDigest, targetDigest side.Digest
	// checked is the content that the guard has passed, which is what must be written.
	checked []byte
	// sourceText is the source's content of a file that was merged.
	sourceText []byte

	// made says that a step makes this directory in the target, and wasEmpty that it is the top, and empty.
	made, wasEmpty bool
	// included says that the user asked for it, or for a directory above, though git may ignore it.
	included bool
	// sourceNames is the sum of a directory's names, if all of them were listed.
	sourceNames *uint64
	// looksLikeRepository says that a directory was listed, and has the names of a git directory.
	looksLikeRepository bool
	// hostRepository caches whether the guard found a git directory here on the host.
	hostRepository *bool

	// outcome is what the base is to hold, if step is nil or has been done.
	outcome outcome
	step    *step
	// renamedFrom is the base's node of the name that the file had.
	renamedFrom *base.Node
	state       repository.State
	// written is a listing of a directory that was made, taken afterwards.
	written []*side.File
}

type outcome int

const (
	// restamped is for a file that has only new times, and a directory whose mode is as it was.
	restamped outcome = iota + 1
	// agreed gives the base the source's version, which the target now has, or has merged.
	agreed
	dropped
	// repositoryState is for a git directory, whose references are in state.
	repositoryState
)

func (s *spot) child(name string, source *side.File) *spot {
	return &spot{
		parent: s, name: name, relative: base.Join(s.relative, name), source: source,
		was: s.was.Child(name), included: s.included,
	}
}

// versionMode returns the part of a mode that counts as a change. Set-id bits are never exported, and
// on some hosts a symlink has a mode.
func versionMode(mode sqlfs.Mode) sqlfs.Mode {
	if mode.IsSymlink() {
		return sqlfs.TypeSymlink | 0o777
	}
	return mode &^ (sqlfs.SetUID | sqlfs.SetGID)
}

func below(top, relative string) string {
	if relative == "" {
		return top
	}
	return side.Join(top, relative)
}

func (j *job) sourcePath(s *spot) string { return below(j.sourceTop, s.relative) }
func (j *job) targetPath(s *spot) string { return below(j.targetTop, s.relative) }

// shown returns a path as a report has it.
func (j *job) shown(s *spot) string {
	switch {
	case j.direction == repository.MergeFork:
		return j.targetPath(s)
	case s.parent != nil:
		return s.relative
	case s.source.IsDir():
		return "."
	}
	return path.Base(j.targetTop)
}

// lookUp returns what the target has at a spot. It follows no symlink on the way.
func (j *job) lookUp(s *spot) (file *side.File, err error) {
	if s.lookedUp {
		return s.target, nil
	}
	dir, err := j.lookUp(s.parent)
	if err == nil && dir.IsDir() {
		s.target, err = j.target.LookUp(dir, s.name)
	}
	s.lookedUp = err == nil
	return s.target, err
}

// digest works out a file's digest, unless that has been done.
func digest(on side.Side, file *side.File, kept *side.Digest) (sum uint64, err error) {
	if kept.Sum == 0 {
		*kept, err = side.Read(on, file, nil)
	}
	return kept.Sum, err
}
