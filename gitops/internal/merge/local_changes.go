package merge

import (
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// StagedPaths returns the paths at which the index differs from a tree.
func StagedPaths(files *worktree.Tree, tree object.ID) (paths []string) {
	differ := changes.NewPlain(files.Session)
	differ.Files = files
	for _, change := range differ.TreeToIndex(tree) {
		paths = append(paths, change.New.Path)
	}
	return paths
}

// RequireClean says what local changes stand in the way of an action, such as "rebase", and then
// returns status 1.
func RequireClean(r *repo.Repo, action string) (err error) {
	files := worktree.Open(r)
	if HasUnstaged(files) {
		err = r.Failf("cannot %s: You have unstaged changes.", action)
	}
	switch staged := len(StagedPaths(files, r.HeadTree())) > 0; {
	case staged && err != nil:
		return r.Failf("additionally, your index contains uncommitted changes.")
	case staged:
		return r.Failf("cannot %s: Your index contains uncommitted changes.", action)
	}
	return err
}

// HasUnstaged reports whether a path is in conflict, or a tracked file has changed. A submodule does
// not count, since no merge touches its files.
func HasUnstaged(files *worktree.Tree) bool {
	return slices.ContainsFunc(files.Outdated(nil), func(path string) bool {
		entry := files.Staged.Find(path)
		return entry == nil || entry.Mode != object.ModeSubmodule
	})
}
