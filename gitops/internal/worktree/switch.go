package worktree

import (
	"iter"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
)

// Align yields each path of some flattened trees, in order, with what each tree has there.
// The slice is reused. An entry that is absent is the zero Entry.
func Align(trees ...[]object.Entry) iter.Seq2[string, []object.Entry] {
	return func(yield func(string, []object.Entry) bool) {
		trees, row := slices.Clone(trees), make([]object.Entry, len(trees))
		for {
			path := ""
			for _, tree := range trees {
				if len(tree) > 0 && (path == "" || tree[0].Name < path) {
					path = tree[0].Name
				}
			}
			for i, tree := range trees {
				row[i] = (object.Entry{})
				if len(tree) > 0 && tree[0].Name == path {
					row[i], trees[i] = tree[0], tree[1:]
				}
			}
			if path == "" || !yield(path, row) {
				return
			}
		}
	}
}

// StagedFiles returns the index as a flattened tree. A path in conflict has a mode and no ID, and
// so equals nothing in any real tree.
func (t *Tree) StagedFiles() []object.Entry {
	files := make([]object.Entry, 0, len(t.Staged.Entries))
	for _, entry := range t.Staged.Entries {
		if entry.Stage == index.Merged {
			files = append(files, entry.Version())
		} else if len(files) == 0 || files[len(files)-1].Name != entry.Path {
			files = append(files, object.Entry{Name: entry.Path, Mode: entry.Mode})
		}
	}
	return files
}

// Files returns a flattened tree that is safe to check out. A hostile one is fatal.
func (t *Tree) Files(tree object.ID) (files []object.Entry) {
	names := map[string]bool{}
	t.Objects.Walk(tree, func(entry object.Entry) bool {
		t.CheckInterrupt()
		// A name with a slash in it has no tree for its parent. A repeated one could be a link and a directory.
		if _, repeated := names[entry.Name]; repeated || !MayHold(entry.Name, entry.Mode) ||
			strings.Contains(entry.Name, "/") && !names[index.Parent(entry.Name)] {
			fatal.Stopf("invalid path '%s'", entry.Name)
		}
		names[entry.Name] = entry.Mode == object.ModeTree
		if entry.Mode != object.ModeTree {
			files = append(files, entry)
		}
		return true
	})
	slices.SortFunc(files, func(a, b object.Entry) int { return strings.Compare(a.Name, b.Name) })
	return files
}

// plan is the paths to remove, and the entries to write.
type plan struct {
	removed []string
	written []*index.Entry
}

func (p *plan) add(path string, target object.Entry) {
	if target.Mode == 0 {
		p.removed = append(p.removed, path)
	} else {
		p.written = append(p.written, index.NewEntry(target))
	}
}

// stagePlan changes the index. As in git, skip-worktree stays with the path.
func (t *Tree) stagePlan(p plan) {
	for _, entry := range p.written {
		if old := t.Staged.Find(entry.Path); old != nil {
			entry.SkipWorktree = old.SkipWorktree
			entry.AssumeUnchanged = old.AssumeUnchanged && old.Version() == entry.Version()
		}
	}
	t.Staged.Remove(p.removed...)
	t.Staged.Add(p.written...)
}

// RefuseSparse stops a command that would have to know which paths a sparse checkout leaves out.
func (t *Tree) RefuseSparse() { t.Refuse("core.sparseCheckout", "false") }

func (tx *Transaction) apply(p plan) {
	if len(p.removed)+len(p.written) > 0 {
		tx.RefuseSparse()
	}
	for _, path := range p.removed {
		entry := tx.Staged.Find(path)
		if entry == nil || entry.Mode != object.ModeSubmodule {
			continue
		}
		if tx.Leaving != nil {
			tx.Leaving(entry)
		}
		if len(tx.list(path)) > 0 {
			tx.Notef("warning: unable to rmdir '%s': Directory not empty", path)
		}
	}
	for _, entry := range p.written {
		if entry.Mode != object.ModeSubmodule && tx.IsDir(entry.Path+"/.git") {
			fatal.Stopf("'%s' is a repository, and would be lost under the file that takes its place", entry.Path)
		}
	}
	tx.Remove(p.removed...)
	tx.stagePlan(p)
	tx.Checkout(p.written...)
}

// Switch changes the index and the files as the tree from differs from the tree to, and keeps local
// changes to all else. If that would lose work, it changes nothing and returns *Obstacles.
func (tx *Transaction) Switch(from, to object.ID) error {
	if from == to && len(tx.Staged.Entries) > 0 {
		return nil
	}
	if tx.Staged.Written.IsZero() && len(tx.Staged.Entries) == 0 {
		from = object.EmptyTree // nothing was ever checked out, so nothing was removed on purpose
	}
	return tx.SwitchFiles(tx.Files(from), tx.Files(to))
}

// SwitchFiles is Switch for flattened trees.
func (tx *Transaction) SwitchFiles(from, to []object.Entry) error {
	p, found := tx.planSwitch(from, to)
	tx.findObstacles(p, &found)
	if !found.isEmpty() {
		return &found
	}
	tx.startsAfresh = true
	tx.apply(p)
	return nil
}

// SwitchIndex is SwitchFiles for the index alone. The flags say which working files still count as
// obstacles.
func (t *Tree) SwitchIndex(from, to []object.Entry, changed, untracked bool) error {
	p, found := t.planSwitch(from, to)
	if changed {
		t.findObstacles(p, &found)
	}
	if !untracked {
		found.Dirs, found.Untracked = nil, nil
	}
	if !found.isEmpty() {
		return &found
	}
	t.stagePlan(p)
	return nil
}

func (t *Tree) planSwitch(from, to []object.Entry) (p plan, found Obstacles) {
	for path, row := range Align(t.StagedFiles(), from, to) {
		switch staged, old, target := row[0], row[1], row[2]; {
		case old == target, staged == target:
		case staged != old:
			found.Staged = append(found.Staged, path)
		default:
			p.add(path, target)
		}
	}
	return p, found
}

// Reset makes the index and the tracked files those of a tree, and discards local changes. Of the
// untracked files it replaces only those in the way. A changed file that is marked skip-worktree is
// never discarded: that stops the command with *Obstacles.
func (tx *Transaction) Reset(to object.ID) { tx.Restore(tx.Files(to), nil, true) }

// Restore is Reset for the paths that match spec. Unless prune is set, it removes none.
func (tx *Transaction) Restore(files []object.Entry, spec pathspec.Set, prune bool) (written int) {
	dirty := map[string]bool{}
	for _, change := range tx.Changes(spec) {
		dirty[change.Entry.Path] = true
	}
	var p plan
	for path, row := range Align(tx.StagedFiles(), files) {
		if staged, target := row[0], row[1]; (staged != target || dirty[path]) && spec.Match(path) &&
			(prune || target.Mode != 0) {
			if entry := tx.Staged.Find(path); entry != nil && entry.SkipWorktree && tx.hasLocalChanges(entry) {
				fatal.Check(&Obstacles{Unstaged: []string{path}})
			}
			p.add(path, target)
		}
	}
	tx.startsAfresh = tx.startsAfresh || len(spec) == 0
	tx.apply(p)
	return len(p.written)
}

// ResetIndex makes the index that of a flattened tree, for the paths that match spec, and leaves the
// files alone.
func (t *Tree) ResetIndex(files []object.Entry, spec pathspec.Set) {
	var p plan
	for path, row := range Align(t.StagedFiles(), files) {
		if entry := t.Staged.Find(path); (row[0] != row[1] || entry != nil && entry.IntentToAdd) && spec.Match(path) {
			p.add(path, row[1])
		}
	}
	t.stagePlan(p)
}
