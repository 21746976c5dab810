package merge

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// directoryPolicy returns what becomes of a file that is new in a directory which the other side
// renamed: it moves ("true"), stays ("false"), or moves and is in "conflict".
func (m *merger) directoryPolicy() string {
	if m.depth > 0 {
		return "false"
	}
	if word := m.Config().Word("merge.directoryRenames"); word == "true" || word == "false" {
		return word
	}
	return "conflict"
}

func (m *merger) lacksDir(side int, dir string) bool {
	entry, _ := m.Objects.Lookup(m.trees[side], dir)
	return entry.Mode != object.ModeTree
}

// dirSet holds directories other than the top one.
type dirSet map[string]bool

// covers reports whether a directory, or one above it, is in the set.
func (d dirSet) covers(dir string) bool {
	for ; dir != ""; dir = index.Parent(dir) {
		if d[dir] {
			return true
		}
	}
	return false
}

// watchedDirs returns the directories that a side no longer has, and in which the other has a new file.
func (m *merger) watchedDirs(side int) dirSet {
	watched := dirSet{}
	for name, s := range m.slots {
		dir := index.Parent(name)
		if _, seen := watched[dir]; !seen && dir != "" && s.versions[base].Mode == 0 && s.versions[side].Mode == 0 {
			watched[dir] = m.lacksDir(side, dir) && !m.lacksDir(base, dir)
		}
	}
	return watched
}

// movedDirs returns where most files went from each watched directory, and from those below it.
func (m *merger) movedDirs(side int, files renames) renames {
	watched, votes := m.watchedDirs(side), map[string]map[string]int{}
	for old, name := range files {
		from, to := index.Parent(old), index.Parent(name)
		for direct := true; watched.covers(from); direct = false {
			if votes[from] == nil {
				votes[from] = map[string]int{}
			}
			if direct || watched[from] {
				votes[from][to]++
			}
			if to == "" || path.Base(from) != path.Base(to) {
				break
			}
			from, to = index.Parent(from), index.Parent(to)
		}
	}
	dirs := renames{}
	for from, counts := range votes {
		ranked := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return counts[b] - counts[a] })
		if len(ranked) > 1 && counts[ranked[0]] == counts[ranked[1]] {
			m.doubt(from, "CONFLICT (directory rename split): Unclear where to rename %s to; it was renamed to "+
				"multiple other directories, with no destination getting a majority of the files.", from)
		} else if len(ranked) > 0 {
			dirs[from] = ranked[0]
		}
	}
	return dirs
}

func (m *merger) doubt(path, format string, args ...any) {
	m.doubtful = true
	m.say(path, format, args...)
}

// relocation is where the rename of one directory would put a file.
type relocation struct{ fromDir, toDir, path string }

// relocations is the moves that one side's new files would make.
type relocations struct {
	moves map[string]relocation
	// sources lists, in order, the files that would go to each path.
	sources map[string][]string
}

// planRelocations applies to each new file of a side the rename of its directory, or of the nearest above.
func (m *merger) planRelocations(side int, dirs renames) relocations {
	plan := relocations{map[string]relocation{}, map[string][]string{}}
	for _, name := range slices.Sorted(maps.Keys(m.slots)) {
		if v := m.slots[name].versions; v[base].Mode != 0 || v[side].Mode == 0 {
			continue
		}
		for dir := index.Parent(name); dir != ""; dir = index.Parent(dir) {
			if to, ok := dirs[dir]; ok {
				moved := path.Join(to, name[len(dir)+1:])
				plan.moves[name], plan.sources[moved] = relocation{dir, to, moved}, append(plan.sources[moved], name)
				break
			}
		}
	}
	return plan
}

// followDirs moves the files that each side put in a directory which the other side renamed.
func (m *merger) followDirs(files [3]renames, disputed bool) {
	dirs := [3]renames{ours: m.movedDirs(ours, files[ours]), theirs: m.movedDirs(theirs, files[theirs])}
	if len(dirs[ours])+len(dirs[theirs]) == 0 {
		return
	}
	plans := [3]relocations{ours: m.planRelocations(ours, dirs[theirs]), theirs: m.planRelocations(theirs, dirs[ours])}
	for side := ours; side <= theirs; side++ {
		origins := renames{}
		for old, name := range files[side] {
			origins[name] = old
		}
		for _, name := range slices.Sorted(maps.Keys(plans[side].moves)) {
			move := plans[side].moves[name]
			_, renamedAgain := dirs[side][move.toDir]
			switch {
			case plans[ours+theirs-side].sources[name] != nil:
			case renamedAgain:
				m.say(move.fromDir, "WARNING: Avoiding applying %s -> %s rename to %s, because %[2]s itself was renamed.",
					move.fromDir, move.toDir, name)
			case m.hasRoom(side, name, move.path, plans[side].sources[move.path]):
				m.relocate(side, origins[name], name, move.path, disputed)
				if old := origins[name]; old != "" {
					files[side][old] = move.path
				}
			}
		}
	}
}

// hasRoom reports whether one of a side's files can move to a path. If not, the first of those that
// want the path says why.
func (m *merger) hasRoom(side int, name, target string, sources []string) bool {
	present, _ := m.Objects.Lookup(m.trees[side], target)
	if s := m.slots[target]; s != nil && present.Mode != object.ModeTree {
		present = s.versions[side] // it may have moved on
	}
	switch {
	case present.Mode == 0 && len(sources) == 1:
		return true
	case name != sources[0]:
	case present.Mode != 0:
		m.doubt(target, "CONFLICT (implicit dir rename): Existing file/dir at %s in the way of implicit directory "+
			"rename(s) putting the following path(s) there: %s.", target, strings.Join(sources, ", "))
	default:
		m.doubt(target, "CONFLICT (implicit dir rename): Cannot map more than one path to %s; implicit directory "+
			"renames tried to put these paths there: %s", target, strings.Join(sources, ", "))
	}
	return false
}

// relocate moves a side's new file. origin is the name that it had before the side renamed it, or "".
func (m *merger) relocate(side int, origin, name, moved string, disputed bool) {
	source, target := m.slots[name], cmp.Or(m.slots[moved], &slot{})
	target.versions[side], source.versions[side] = source.versions[side], object.Entry{}
	target.disputed, m.slots[moved] = disputed, target
	what, renamer := name+" added in "+m.Labels.of(side), m.Labels.of(ours+theirs-side)
	if origin != "" {
		what = origin + " renamed to " + name + " in " + m.Labels.of(side) + ","
	}
	if disputed {
		m.say(moved, "CONFLICT (file location): %s inside a directory that was renamed in %s, "+
			"suggesting it should perhaps be moved to %s.", what, renamer, moved)
		return
	}
	m.say(moved, "Path updated: %s inside a directory that was renamed in %s; moving it to %s.", what, renamer, moved)
}
