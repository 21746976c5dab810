package repo

import (
	"cmp"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/sqlfs"
)

// cachedIndex is the index, and the attributes that its file had when it was read.
type cachedIndex struct {
	*index.Index
	attr sqlfs.Attr
	// unstored is set for an index that has no file.
	unstored bool
}

// IndexPath returns the index's file.
// As in git, a relative GIT_INDEX_FILE starts at the top of the working tree.
func (r *Repo) IndexPath() string {
	name := cmp.Or(r.Getenv("GIT_INDEX_FILE"), r.GitDir+"/index")
	if name[0] != '/' && r.Prefix != "" {
		return r.WorkTree + "/" + name
	}
	return name
}

// Index returns the index as it is stored now, for reading. Package worktree changes it.
func (r *Repo) Index() *index.Index {
	if r.index.unstored {
		return r.index.Index
	}
	attr, err := r.FS.Stat(r.IndexPath())
	if lockfile.IsAbsent(err) {
		return &index.Index{}
	}
	fatal.Check(err)
	if attr.Ino != r.index.attr.Ino || !attr.Ctime.Equal(r.index.attr.Ctime) {
		staged := fatal.Must(index.Decode(fatal.Must(r.FS.ReadFile(r.IndexPath()))))
		staged.Written = attr.Mtime
		r.index = cachedIndex{Index: staged, attr: attr}
	}
	return r.index.Index
}

// WriteTree stores the trees of an index that has no conflict, and returns the top one.
func (r *Repo) WriteTree(staged *index.Index) (top object.ID) {
	if unmerged := staged.Unmerged(); len(unmerged) > 0 {
		for _, entry := range staged.Entries {
			if entry.Stage != index.Merged {
				r.Notef("%s: unmerged (%s)", entry.Path, entry.ID)
			}
		}
		fatal.Stopf("git-write-tree: error building trees")
	}
	r.Objects.WriteBatch(func(batch *objectstore.Batch) {
		top = staged.BuildTrees(func(_ string, data []byte) object.ID { return batch.Write(object.TypeTree, data) })
	})
	return top
}

// WithIndex returns a view of the repository with another index, which its hooks see too.
// The caller defers drop.
func (r *Repo) WithIndex(staged *index.Index) (view *Repo, drop func()) {
	view = r.Fork()
	view.index = cachedIndex{Index: staged, unstored: true}
	if !r.HasHook("pre-commit") && !r.HasHook("prepare-commit-msg") && !r.HasHook("commit-msg") {
		return view, func() {}
	}
	// The caller holds the real index's lock, so nobody else is using this name.
	name := r.IndexPath() + ".next"
	fatal.Check(r.FS.WriteFile(name, staged.Encode(), 0o666))
	view.Setenv("GIT_INDEX_FILE", name)
	view.index = cachedIndex{}
	return view, func() { _ = r.Steady().Unlink(name) } // a stray copy does no harm
}

// Fork returns the same repository in a session whose variables can be changed alone.
func (r *Repo) Fork() *Repo {
	fork := new(*r)
	fork.Session = r.Child()
	fork.repo = fork
	return fork
}
