package changes

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// Trees lists how two trees differ, within Paths. The zero ID is an empty tree.
func (d *Differ) Trees(old, new object.ID) (list []Change) {
	d.walkTrees("", old, new, func(change Change) bool {
		list = append(list, change)
		return true
	})
	if d.Detect == DetectCopiesHarder {
		list = d.withUnchanged(list, d.repo.Objects.Files(old))
	}
	return list
}

// TreesDiffer reports whether Trees would list anything.
func (d *Differ) TreesDiffer(old, new object.ID) bool {
	return !d.walkTrees("", old, new, func(Change) bool { return false })
}

func stored(path string, entry object.Entry) Version {
	return Version{Path: path, Mode: entry.Mode, ID: entry.ID}
}

func (d *Differ) walkTrees(dir string, oldID, newID object.ID, yield func(Change) bool) bool {
	if oldID == newID {
		return true
	}
	d.git.CheckInterrupt()
	if strings.Count(dir, "/") > objectstore.MaxTreeDepth {
		fatal.Stopf("trees nest past the limit of %d", objectstore.MaxTreeDepth)
	}
	old, new := d.repo.Objects.Tree(oldID), d.repo.Objects.Tree(newID)
	for len(old)+len(new) > 0 {
		order := len(new) - len(old)
		if len(old) > 0 && len(new) > 0 {
			order = object.CompareEntries(old[0], new[0])
		}
		var before, after, either object.Entry
		if order <= 0 {
			before, either, old = old[0], old[0], old[1:]
		}
		if order >= 0 {
			after, either, new = new[0], new[0], new[1:]
		}
		if before == after {
			continue
		}
		path := dir + either.Name
		isTree := either.Mode == object.ModeTree
		if isTree && !d.Paths.MayContain(path) || !isTree && !d.Paths.Match(path) {
			continue
		}
		if (!isTree || d.TopLevel || d.ShowTrees) && !yield(Between(stored(path, before), stored(path, after))) {
			return false
		}
		if isTree && !d.TopLevel && !d.walkTrees(path+"/", before.ID, after.ID, yield) {
			return false
		}
	}
	return true
}

// unchanged marks a file that is listed only as a source of copies.
const unchanged Status = ' '

func (d *Differ) withUnchanged(list []Change, files []object.Entry) []Change {
	changed := map[string]bool{}
	for _, change := range list {
		changed[change.Old.Path] = true
	}
	for _, file := range files {
		if !changed[file.Name] && d.Paths.Match(file.Name) {
			list = append(list, Change{Status: unchanged, Old: stored(file.Name, file), New: stored(file.Name, file)})
		}
	}
	return sortByPath(list)
}

func sortByPath(list []Change) []Change {
	slices.SortStableFunc(list, func(a, b Change) int { return strings.Compare(a.New.Path, b.New.Path) })
	return list
}

// TreeToIndex lists what is staged, against a tree. A path in conflict is Unmerged.
func (d *Differ) TreeToIndex(tree object.ID) []Change {
	return d.fromTree(tree, func(entry *index.Entry) (Version, bool) {
		if entry.IntentToAdd && !d.ShowsPlaceholders {
			return Version{Path: entry.Path}, true
		}
		return stored(entry.Path, entry.Version()), entry.Stage == index.Merged
	})
}

// TreeToFiles lists how the tracked working files differ from a tree.
func (d *Differ) TreeToFiles(tree object.ID) []Change {
	dirty := map[string]bool{}
	for _, change := range d.files().Changes(d.Paths) {
		dirty[change.Entry.Path] = true
	}
	list := d.fromTree(tree, func(entry *index.Entry) (Version, bool) {
		if dirty[entry.Path] || entry.Stage != index.Merged {
			return d.Working(entry.Path), true
		}
		return stored(entry.Path, entry.Version()), true
	})
	return d.withDirt(slices.DeleteFunc(list, d.changesNothing))
}

func (d *Differ) changesNothing(c Change) bool {
	return c.New.Load != nil && c.Old.Mode == c.New.Mode && !d.files().StatOnly &&
		d.files().Hash(c.New.Path) == c.Old.ID
}

func (d *Differ) fromTree(tree object.ID, current func(entry *index.Entry) (v Version, merged bool)) (list []Change) {
	files, staged := d.flatten(tree), d.files().Staged
	for path, entries := range worktree.Align(files, d.files().StagedFiles()) {
		if !d.Paths.Match(path) {
			continue
		}
		old, new, merged := stored(path, entries[0]), Version{Path: path}, true
		if entries[1].Mode != 0 {
			new, merged = current(staged.Stages(path)[0])
		}
		if !merged {
			list = append(list, Change{Status: Unmerged, Old: old, New: Version{Path: path}})
		} else if old.Mode != new.Mode || old.ID != new.ID {
			list = append(list, Between(old, new))
		}
	}
	if d.Detect == DetectCopiesHarder {
		return d.withUnchanged(list, files)
	}
	return list
}

// flatten returns a tree's files within Paths. Where the index holds the same subtree, it takes them
// from there, since hashing the index is faster than reading trees.
func (d *Differ) flatten(tree object.ID) (files []object.Entry) {
	staged := d.files().Staged
	stagedTrees := staged.TreeIDs()
	d.repo.Objects.Walk(tree, func(entry object.Entry) bool {
		switch {
		case entry.Mode != object.ModeTree:
			files = append(files, entry)
		case stagedTrees[entry.Name] != entry.ID:
			return d.Paths.MayContain(entry.Name)
		default:
			for _, same := range staged.Below(entry.Name) {
				if same.Stage == index.Merged && !same.IntentToAdd {
					files = append(files, same.Version())
				}
			}
		}
		return false
	})
	return slices.DeleteFunc(files, func(file object.Entry) bool { return !d.Paths.Match(file.Name) })
}

// Working returns the version of a file that is in the working tree.
func (d *Differ) Working(path string) Version {
	v := Version{Path: path, Mode: d.files().Mode(path)}
	if v.Mode == object.ModeSubmodule {
		v.ID, v.checkedOut = d.files().Hash(path), true
	} else if v.Exists() {
		v.Load = func() []byte { return d.files().Read(path) }
	}
	return v
}

// IndexToFiles lists what is not staged. A path in conflict is Unmerged, and is then compared with
// the given stage.
func (d *Differ) IndexToFiles(stage int) (list []Change) {
	for _, change := range d.files().Changes(d.Paths) {
		old := stored(change.Entry.Path, change.Entry.Version())
		if change.Entry.IntentToAdd && change.Mode != 0 && !d.ShowsPlaceholders {
			old = Version{Path: old.Path}
		}
		// A change of size can be one of line endings alone.
		if c := Between(old, d.Working(old.Path)); !d.changesNothing(c) {
			list = append(list, c)
		}
	}
	for _, path := range d.files().Staged.Unmerged() {
		if !d.Paths.Match(path) {
			continue
		}
		list = append(list, Change{Status: Unmerged, Old: Version{Path: path}, New: d.Working(path)})
		if entry := d.files().Staged.FindStage(path, stage); entry != nil {
			if c := Between(stored(path, entry.Version()), d.Working(path)); !d.changesNothing(c) {
				list = append(list, c)
			}
		}
	}
	return d.withDirt(sortByPath(list))
}
