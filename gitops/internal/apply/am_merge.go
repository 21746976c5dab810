package apply

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/patch"
)

// fallBack is am --3way: it applies a patch to the blobs that it was made from, and merges the result.
// It has printed any error that it returns.
func (s *series) fallBack(text string) error {
	a := s.applier(true)
	a.cached, a.reject = true, false
	files, err := a.read("", []byte(text))
	if err != nil {
		s.Notef("error: %w", err)
		return s.Failf("could not build fake ancestor")
	}
	base, err := s.ancestor(files)
	if err != nil {
		return s.Failf("could not build fake ancestor")
	}
	s.say("Using index info to reconstruct a base tree...")
	for _, entry := range base.Entries {
		if current := s.Index().Find(entry.Path); current == nil {
			s.say("A\t" + s.Quote(entry.Path))
		} else if current.ID != entry.ID || current.Mode != entry.Mode {
			s.say("M\t" + s.Quote(entry.Path))
		}
	}
	a.files, a.quiet = worktree.Open(s.Repo).Scratch(base), false
	if a.prepare(files) != nil {
		return s.Failf("Did you hand edit your patch?\nIt does not apply to blobs recorded in its index.")
	}
	theirs := base.Clone()
	for path, r := range a.results {
		theirs.Remove(path)
		if r.mode != 0 {
			theirs.Add(&index.Entry{Path: path, Mode: r.mode, ID: r.store(s.Repo)})
		}
	}
	s.say("Falling back to patching base and 3-way merge...")
	if !s.merge(s.WriteTree(base), s.WriteTree(theirs)) {
		rerere.Run(s.Repo, s.stagesResolved)
		return s.Failf("Failed to merge in the changes.")
	}
	return nil
}

// ancestor returns an index of the files that a patch starts from.
func (s *series) ancestor(files []*patch.File) (*index.Index, error) {
	base := &index.Index{}
	for _, file := range files {
		if file.Old.Absent || base.Has(file.Old.Name) {
			continue
		}
		entry := &index.Entry{Path: file.Old.Name, Mode: cmp.Or(object.Mode(file.Old.Mode), object.ModeFile).Canonical()}
		id, err := revision.As(s.Repo, file.Old.ID, object.TypeBlob)
		switch current := s.Index().Find(entry.Path); {
		case entry.Mode == object.ModeSubmodule && len(file.Hunks) > 0:
			entry.ID = submoduleCommit(bytes.Join(oldLines(file), nil))
		case file.Old.ID != "" && err == nil:
			entry.ID = id
		case len(file.Hunks) == 0 && current != nil:
			entry.ID, entry.Mode = current.ID, current.Mode
		default:
			return nil, s.Failf("sha1 information is lacking or useless (%s).", entry.Path)
		}
		base.Add(entry)
	}
	return base, nil
}

func (s *series) merge(base, theirs object.ID) (clean bool) {
	// The base has only the files of the patch, so it cannot tell that a directory was renamed.
	view := s.Fork()
	view.Override("merge.directoryRenames", "false")
	err := worktree.Edit(view, func(tx *worktree.Transaction) error {
		labels := merge.Labels{Base: "constructed merge base", Ours: refs.Head, Theirs: s.subject()}
		result := merge.Trees(tx.Tree, base, s.HeadTree(), theirs, merge.Options{Labels: labels})
		clean = result.Clean()
		return worktree.Refuse(s.Session, result.Apply(tx, s.quiet), "merge")
	})
	if _, isStatus := errors.AsType[command.Exit](err); !isStatus {
		fatal.Check(err)
	}
	return clean && err == nil
}
