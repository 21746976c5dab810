package worktree

import (
	"cmp"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/gitmodules"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// Module returns what .gitmodules says of the submodule at a path.
func (t *Tree) Module(path string) (gitmodules.Module, bool) {
	if t.modules == nil {
		t.modules = fatal.Must(gitmodules.Parse(t.readModules(), t.Notef))
	}
	if module := t.modules[path]; module != nil {
		return *module, true
	}
	return gitmodules.Module{}, false
}

// readModules returns .gitmodules from the working tree, or else the index, or else HEAD.
func (t *Tree) readModules() []byte {
	entry := t.Staged.Find(gitmodules.File)
	if entry == nil && t.Staged.Has(gitmodules.File) {
		return nil // it has conflict markers
	}
	if text, ok := t.readRules(gitmodules.File); ok {
		return text
	}
	stored, _ := t.Objects.Lookup(t.HeadTree(), gitmodules.File)
	if entry != nil {
		stored = entry.Version()
	}
	if !stored.Mode.IsFile() {
		return nil
	}
	return t.Objects.Blob(stored.ID)
}

// IgnoreLevel returns which changes of one submodule its own settings ignore, or "".
func (t *Tree) IgnoreLevel(path string) string {
	module, ok := t.Module(path)
	if !ok {
		return ""
	}
	return cmp.Or(t.Config().Get(module.Key("ignore")), module.Ignore)
}

// OpenNested returns the working tree of the repository in a directory, which the caller closes.
// If the directory is not one, it returns false.
func (t *Tree) OpenNested(dir string) (*Tree, bool) {
	if !t.IsDir(dir) || !t.isRepository(dir) {
		return nil, false
	}
	nested := fatal.Must(t.OpenRepo(t.FullPath(dir)))
	// A stale core.worktree must not turn the work on a submodule to some other directory.
	nested.WorkTree = t.FullPath(dir)
	return Open(nested), true
}

// Dirt is what the working tree of a submodule has that its current commit lacks.
type Dirt struct{ Modified, Untracked bool }

// Any reports whether there is anything.
func (d Dirt) Any() bool { return d.Modified || d.Untracked }

// Dirt examines the submodule at a path. It looks for untracked files only if asked to.
func (t *Tree) Dirt(path string, untracked bool) (dirt Dirt) {
	nested, ok := t.OpenNested(path)
	if !ok {
		return dirt
	}
	defer nested.Close()
	dirt.Modified = nested.Staged.TreeIDs()[""] != nested.HeadTree() || len(nested.Staged.Unmerged()) > 0 ||
		slices.ContainsFunc(nested.Changes(nil), func(change Change) bool { return nested.counts(change) })
	untracked = untracked && nested.Config().Word("status.showUntrackedFiles") != "no"
	dirt.Untracked = untracked && len(nested.Others(Search{Collapse: true}).Untracked) > 0
	for _, entry := range nested.Submodules() {
		level := nested.IgnoreLevel(entry.Path)
		if level == "all" || level == "dirty" {
			continue
		}
		inner := nested.Dirt(entry.Path, untracked && level != "untracked")
		dirt = Dirt{dirt.Modified || inner.Modified, dirt.Untracked || inner.Untracked}
	}
	return dirt
}

// counts is false for a submodule whose changes are all ignored.
func (t *Tree) counts(change Change) bool {
	return change.Entry.Mode != object.ModeSubmodule || t.IgnoreLevel(change.Entry.Path) != "all"
}

// Submodules returns an entry for each submodule in the index: for one in conflict, its first.
func (t *Tree) Submodules() (entries []*index.Entry) {
	for _, entry := range t.Staged.Entries {
		if entry.Mode == object.ModeSubmodule && (len(entries) == 0 || entries[len(entries)-1].Path != entry.Path) {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (t *Tree) isRepository(dir string) bool {
	if _, ok := t.Lstat(dir + "/.git"); !ok {
		return false
	}
	_, ok := t.NestedHead(dir)
	return ok
}
