package stage

import (
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// ChooseInCopy returns start with the hunks that the user picks. The caller holds the real index's lock.
func ChooseInCopy(r *repo.Repo, start *index.Index, spec pathspec.Set, action HunkAction) (*index.Index, error) {
	name, view := r.IndexPath()+".chosen", r.Fork()
	fatal.Check(r.FS.WriteFile(name, start.Encode(), 0o666))
	defer func() { _ = r.Steady().Unlink(name) }() // a stray copy does no harm
	view.Setenv("GIT_INDEX_FILE", name)
	if err := ChooseHunks(view, spec, action); err != nil {
		return nil, err
	}
	return view.Index().Clone(), nil
}
