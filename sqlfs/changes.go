package sqlfs

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ChangeKind says what happened to a path.
type ChangeKind string

// The kinds of change.
const (
	Added    ChangeKind = "added"
	Modified ChangeKind = "modified"
	Deleted  ChangeKind = "deleted"
)

// Change is the net effect on one path. A directory whose only change is its entries has none.
type Change struct {
	Path string     `json:"path"`
	Kind ChangeKind `json:"kind"`
}

// change is a path with the files that it named before and after, or 0.
type change struct {
	path          string
	before, after Ino
}

func (c change) public() Change {
	switch {
	case c.before == 0:
		return Change{c.path, Added}
	case c.after == 0:
		return Change{c.path, Deleted}
	}
	return Change{c.path, Modified}
}

// side is one of the two states that are compared.
type side struct {
	t    *transaction
	past *past
	dirs map[Ino]string // the path of each directory, ending in a slash; "" if it has none
}

func (t *transaction) side(at *past) *side {
	return &side{t: t, past: at, dirs: map[Ino]string{RootIno: "/"}}
}

func (s *side) inode(ino Ino) (node *inode) {
	s.t.in(s.past, func() { node = s.t.storedInode(ino) })
	return node
}

func (s *side) entry(name Name) (ino Ino) {
	s.t.in(s.past, func() { ino = s.t.entry(name).ino })
	return ino
}

func (s *side) names(ino Ino) (names []Name) {
	s.t.in(s.past, func() { names = s.t.names(ino) })
	return names
}

// A directory whose path is past MaxPath is shown as the start of it, "//" and its inode number.
// The paths of a deep tree would otherwise take the square of its depth.
const keptOfLongPath = 100

func isElided(path string) bool { return strings.Contains(path, "//") }

func (s *side) dirPath(dir Ino) string {
	path, known := s.dirs[dir]
	if !known {
		s.dirs[dir] = "" // ends a cycle, which two writers' moves can make
		if names := s.names(dir); len(names) > 0 {
			if path = s.path(names[0]); len(path) >= MaxPath || isElided(path) {
				path = fmt.Sprint(path[:min(len(path), keptOfLongPath)], "//", dir, "/")
			} else if path != "" {
				path += "/"
			}
		}
		s.dirs[dir] = path
	}
	return path
}

// path returns the path of a place, or "" if its directory is not in the tree.
func (s *side) path(name Name) string {
	if dir := s.dirPath(name.Dir); dir != "" {
		return dir + name.Name
	}
	return ""
}

// paths returns every path of a file.
func (s *side) paths(ino Ino) (paths []string) {
	for _, name := range s.names(ino) {
		if path := s.path(name); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// below yields all that lies in a directory, with its path.
func (s *side) below(dir Ino, yield func(path string, ino Ino)) {
	var entries []Entry
	s.t.in(s.past, func() { entries = s.t.list(dir, "", 0) })
	for _, found := range entries {
		path := s.path(Name{dir, found.Name})
		if path == "" {
			return
		}
		if yield(path, found.Ino); found.Mode.IsDir() {
			s.below(found.Ino, yield)
		}
	}
}

// comparison finds the paths that differ between two states, at the cost of what changed.
type comparison struct {
	before, after *side
	owners        []int64 // who saved the rows that may differ
	found         map[string]change
	// meanwhile is before, with what other commands have removed. It is made when first needed.
	meanwhile *side
}

func (t *transaction) compare(before, after *past, owners []int64) []change {
	c := &comparison{before: t.side(before), after: t.side(after), owners: owners, found: map[string]change{}}
	for _, saved := range t.savedEntries(owners...) {
		was := saved.ino
		if len(before.ownersOrNil()) == 0 || before.owners[0] != owners[0] {
			was = c.before.entry(saved.Name)
		}
		if is := c.after.entry(saved.Name); was != is {
			c.noteEntry(c.before, c.after, saved.Name, was, c.noteBefore)
			c.noteEntry(c.after, c.before, saved.Name, is, c.noteAfter)
		}
	}
	for _, saved := range t.allSavedInodes(owners...) {
		if saved.claim == claimTimes {
			continue
		}
		if node := c.after.inode(saved.id); node != nil && node.links > 0 {
			c.noteInode(saved.id)
		} else if saved.mode != 0 && saved.stamp != stampGone {
			c.noteRemovedMeanwhile(saved.id)
		}
	}
	changes := slices.Collect(maps.Values(c.found))
	changes = slices.DeleteFunc(changes, func(found change) bool {
		return found.before != 0 && found.after != 0 && !c.differ(found.before, found.after)
	})
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.path, b.path) })
	return changes
}

func (p *past) ownersOrNil() []int64 {
	if p == nil {
		return nil
	}
	return p.owners
}

func (c *comparison) noteBefore(path string, ino Ino) {
	c.found[path] = change{path, ino, c.found[path].after}
}

func (c *comparison) noteAfter(path string, ino Ino) {
	c.found[path] = change{path, c.found[path].before, ino}
}

// noteEntry notes the file that a changed entry names on one side.
func (c *comparison) noteEntry(own, other *side, name Name, ino Ino, note func(string, Ino)) {
	path := own.path(name)
	if ino == 0 || path == "" {
		return
	}
	note(path, ino)
	// The entries of a directory that was made or removed are saved themselves. Not so if it moved.
	if node := own.inode(ino); node != nil && node.mode.IsDir() && other.dirPath(ino) != "" {
		own.below(ino, note)
	}
}

// noteInode notes a changed file at each path that it kept.
func (c *comparison) noteInode(ino Ino) {
	if !c.differ(ino, ino) {
		return
	}
	earlier := c.before.paths(ino)
	slices.Sort(earlier)
	for _, path := range c.after.paths(ino) {
		if _, kept := slices.BinarySearch(earlier, path); kept {
			c.found[path] = change{path, ino, ino}
		}
	}
}

// noteRemovedMeanwhile notes a file that a command changed and another then removed. Its paths are
// in that other's history.
func (c *comparison) noteRemovedMeanwhile(ino Ino) {
	if t := c.before.t; c.meanwhile == nil {
		others := t.numbers("SELECT 2 * id FROM commands WHERE kept = 1 ORDER BY id DESC")
		others = slices.DeleteFunc(others, func(owner int64) bool {
			return t.number(`SELECT 1 FROM saved_inodes AS ours CROSS JOIN saved_inodes AS theirs USING(id)
				WHERE ours.owner = ? AND theirs.owner = ? AND ours.stamp != 0 AND theirs.stamp = 0`, c.owners[0], owner) == 0
		})
		c.meanwhile = t.side(pastOf(slices.Concat(c.owners, others)...))
	}
	for _, path := range c.meanwhile.paths(ino) {
		if _, noted := c.found[path]; !noted {
			c.found[path] = change{path, ino, ino}
		}
	}
}

// differ reports whether a path that named one file, and then names another or the same, changed.
func (c *comparison) differ(before, after Ino) bool {
	was, is := c.before.inode(before), c.after.inode(after)
	switch {
	case was == nil || is == nil:
		return was != is
	case was.mode != is.mode || was.uid != is.uid || was.gid != is.gid ||
		!bytes.Equal(was.data, is.data) || !bytes.Equal(was.xattrs, is.xattrs):
		return true
	case was.mode.IsDir():
		return false
	case before != after || was.size != is.size || was.mtime != is.mtime:
		return true
	}
	t := c.before.t
	return slices.ContainsFunc(t.savedPositions(before, c.owners), func(position int64) bool {
		var old, current int64
		t.in(c.before.past, func() { old = t.chunkAt(was, position) })
		t.in(c.after.past, func() { current = t.chunkAt(is, position) })
		return old != current
	})
}
