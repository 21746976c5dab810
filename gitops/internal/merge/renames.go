package merge

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// renames maps old paths to new ones.
type renames map[string]string

// followRenames brings the versions of each renamed file together in one slot.
func (m *merger) followRenames() {
	found := [3]renames{ours: m.findRenames(ours), theirs: m.findRenames(theirs)}
	if policy := cmp.Or(m.Config().Word("merge.directoryRenames"), "conflict"); policy != "false" && m.depth == 0 {
		dirs := [3]renames{ours: m.movedDirs(ours, found[ours]), theirs: m.movedDirs(theirs, found[theirs])}
		m.followDirs(ours, found[ours], dirs, policy == "conflict")
		m.followDirs(theirs, found[theirs], dirs, policy == "conflict")
	}
	for _, old := range slices.Sorted(maps.Keys(m.slots)) {
		switch ourName, theirName := found[ours][old], found[theirs][old]; {
		case ourName != "" && ourName == theirName:
			m.slots[ourName].versions[base] = m.slots[old].versions[base]
		case ourName != "" && theirName != "":
			m.renamedTwice(old, ourName, theirName)
		case ourName != "":
			m.renamedOnce(old, ourName, ours)
		case theirName != "":
			m.renamedOnce(old, theirName, theirs)
		}
	}
}

// findRenames looks for a side's renames, unless none could matter to the other side.
func (m *merger) findRenames(side int) renames {
	var list []changes.Change
	matters, other := false, ours+theirs-side
	newDirs := map[string]bool{}
	for path, s := range m.slots {
		if s.versions[base].Mode == 0 && s.versions[other].Mode != 0 {
			for dir := index.Parent(path); dir != ""; dir = index.Parent(dir) {
				newDirs[dir] = true
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(m.slots)) {
		v := m.slots[path].versions
		if (v[base].Mode == 0) == (v[side].Mode == 0) {
			continue
		}
		list = append(list, changes.Between(changes.Version{Path: path, Mode: v[base].Mode, ID: v[base].ID},
			changes.Version{Path: path, Mode: v[side].Mode, ID: v[side].ID}))
		for dir := index.Parent(path); v[side].Mode == 0 && dir != ""; dir = index.Parent(dir) {
			matters = matters || newDirs[dir] && m.lacksDir(side, dir)
		}
		matters = matters || v[side].Mode == 0 && !same(v[base], v[other])
	}
	found := renames{}
	if !matters {
		return found
	}
	differ := changes.NewPlain(m.Session)
	differ.Detect, differ.NoEmptyRenames = changes.DetectRenames, true
	differ.RenameLimit = m.Config().Int("merge.renameLimit", m.Config().Int("diff.renameLimit", 7000))
	// The differ starts at half of its own scale.
	differ.MinimumScore = differ.MinimumScore * cmp.Or(m.minimumPercent, 50) / 50
	for _, change := range differ.FindRenames(list) {
		if change.Moved() {
			found[change.Old.Path] = change.New.Path
		}
	}
	return found
}

func (m *merger) lacksDir(side int, dir string) bool {
	entry, _ := m.Objects.Lookup(m.trees[side], dir)
	return entry.Mode != object.ModeTree
}

func (m *merger) renamedOnce(old, name string, side int) {
	source, target, other := m.slots[old], m.slots[name], ours+theirs-side
	kept, collides := source.versions[other], target.versions[other].Mode != 0
	switch {
	case kept.Mode == 0:
		m.say(name, "CONFLICT (rename/delete): %s renamed to %s in %s, but deleted in %s.",
			old, name, m.Labels.of(side), m.Labels.of(other))
		target.disputed = true
		if !collides {
			target.versions[base] = source.versions[base]
		}
	case !kept.Mode.SameKind(target.versions[side].Mode):
		return // what is at the old path is another file altogether
	case collides:
		versions := source.versions
		var clean bool
		versions[side] = target.versions[side]
		if target.versions[side], clean = m.mergeVersions(old, versions, 1); !clean {
			m.say(name, "CONFLICT (rename involved in collision): rename of %s -> %s has content conflicts AND "+
				"collides with another path; this may result in nested conflict markers.", old, name)
		}
		target.versions[side].Name = name
	default:
		target.versions[base], target.versions[other] = source.versions[base], kept
	}
	delete(m.slots, old)
}

func (m *merger) renamedTwice(old, ourName, theirName string) {
	source, our, their := m.slots[old], m.slots[ourName], m.slots[theirName]
	merged, clean := m.mergeVersions(old, [3]object.Entry{source.versions[base], our.versions[ours],
		their.versions[theirs]}, 1)
	// A binary file cannot hold both sides, so each keeps its own.
	if clean || !same(merged, our.versions[ours]) {
		our.versions[ours], their.versions[theirs] = merged, merged
	}
	source.disputed, our.disputed, their.disputed = true, true, true
	m.say(old, "CONFLICT (rename/rename): %s renamed to %s in %s and to %s in %s.",
		old, ourName, m.Labels.Ours, theirName, m.Labels.Theirs)
}

// movedDirs returns where most files went from each directory that a side no longer has.
func (m *merger) movedDirs(side int, files renames) renames {
	type move struct{ from, to string }
	votes := map[move]int{}
	for old, name := range files {
		for from, to := index.Parent(old), index.Parent(name); from != "" && m.lacksDir(side, from); {
			votes[move{from, to}]++
			if path.Base(from) != path.Base(to) {
				break
			}
			from, to = index.Parent(from), index.Parent(to)
		}
	}
	dirs, most, tied := renames{}, map[string]int{}, map[string]bool{}
	for move, count := range votes {
		if count >= most[move.from] {
			dirs[move.from], most[move.from], tied[move.from] = move.to, count, count == most[move.from]
		}
	}
	maps.DeleteFunc(dirs, func(from, _ string) bool { return tied[from] })
	return dirs
}

// followDirs moves the files that a side put in a directory which the other side renamed.
func (m *merger) followDirs(side int, files renames, dirs [3]renames, disputed bool) {
	other, origins := ours+theirs-side, renames{}
	for old, name := range files {
		origins[name] = old
	}
	for _, name := range slices.Sorted(maps.Keys(m.slots)) {
		s := m.slots[name]
		moved, ok := relocate(name, dirs[other], dirs[side])
		if !ok || s.versions[base].Mode != 0 || s.versions[side].Mode == 0 || m.files[moved].Mode != 0 {
			continue
		}
		target := cmp.Or(m.slots[moved], &slot{})
		if target.versions[side].Mode != 0 {
			continue
		}
		target.versions[side], target.disputed, s.versions[side] = s.versions[side], disputed, object.Entry{}
		m.slots[moved] = target
		what := name + " added in " + m.Labels.of(side)
		if old := origins[name]; old != "" {
			files[old], what = moved, old+" renamed to "+name+" in "+m.Labels.of(side)+","
		}
		if disputed {
			m.say(moved, "CONFLICT (file location): %s inside a directory that was renamed in %s, "+
				"suggesting it should perhaps be moved to %s.", what, m.Labels.of(other), moved)
		} else {
			m.say(moved, "Path updated: %s inside a directory that was renamed in %s; moving it to %s.",
				what, m.Labels.of(other), moved)
		}
	}
}

// relocate applies the rename of a path's own directory, or the nearest above. It does not move a
// file into a directory that its own side has renamed in turn.
func relocate(name string, dirs, own renames) (string, bool) {
	for dir := index.Parent(name); dir != ""; dir = index.Parent(dir) {
		if to, ok := dirs[dir]; ok {
			_, gone := own[to]
			return path.Join(to, name[len(dir)+1:]), !gone
		}
	}
	return "", false
}
