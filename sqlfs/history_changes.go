package sqlfs

import (
	"bytes"
	"maps"
	"path"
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

func publicChanges(changes []change) (public []Change) {
	for _, found := range changes {
		public = append(public, found.public())
	}
	return public
}

// shorten picks up to limit changes, and keeps them in path order. Deletions are picked first. What
// lies in a directory that came or went comes late, and caches last: one large tree would crowd out
// every other change.
func shorten(changes []change, limit int) []change {
	if limit < 0 || len(changes) <= limit {
		return changes
	}
	cameOrWent := map[string]bool{}
	var deletions, others, inside, cached []change
	for _, found := range changes {
		cameOrWent[found.path] = found.before == 0 || found.after == 0
		switch {
		case found.after == 0 && !cameOrWent[path.Dir(found.path)]:
			deletions = append(deletions, found)
		case within(caches, found.path) != "":
			cached = append(cached, found)
		case cameOrWent[path.Dir(found.path)]:
			inside = append(inside, found)
		default:
			others = append(others, found)
		}
	}
	picked := slices.Concat(deletions, others, inside, cached)[:limit]
	slices.SortFunc(picked, byPath)
	return picked
}

func byPath(a, b change) int { return strings.Compare(a.path, b.path) }

// comparison finds the paths that differ between two states, at the cost of what changed.
type comparison struct {
	before, after *tree
	owners        []int64 // who saved the rows that may differ
	found         map[string]change
	// meanwhile is before, with what other commands have removed. It is made when first needed.
	meanwhile *tree
}

func (t *transaction) compare(before, after *past, owners []int64) []change {
	c := &comparison{before: t.tree(before), after: t.tree(after), owners: owners, found: map[string]change{}}
	// Unless the later state comes first, the saved rows are the earlier one's own, and need no looking up.
	savedBefore := len(owners) > 0 && before.owners[0] == owners[0]
	for _, saved := range t.savedEntries(owners...) {
		was := saved.ino
		if !savedBefore {
			was = c.before.entry(saved.entryName)
		}
		if is := c.after.entry(saved.entryName); was != is {
			c.noteEntry(c.before, c.after, saved.entryName, was, c.noteBefore)
			c.noteEntry(c.after, c.before, saved.entryName, is, c.noteAfter)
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
	slices.SortFunc(changes, byPath)
	if len(changes) > 0 && t.hasHadLower() {
		changes = c.interpretMarks(changes)
	}
	return slices.DeleteFunc(changes, func(found change) bool {
		return found.before != 0 && found.after != 0 && !c.differ(found.before, found.after)
	})
}

func (c *comparison) noteBefore(path string, ino Ino) {
	c.found[path] = change{path, ino, c.found[path].after}
}

func (c *comparison) noteAfter(path string, ino Ino) {
	c.found[path] = change{path, c.found[path].before, ino}
}

// noteEntry notes the file that a changed entry names on one side.
func (c *comparison) noteEntry(own, other *tree, name entryName, ino Ino, note func(string, Ino)) {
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
	// The other took its id after this one, or shortly before, or has yet to be concluded.
	const lookBack = 1000
	t := c.before.t
	if c.meanwhile == nil {
		others := t.numbers(`SELECT 2 * other FROM (
				SELECT id AS other FROM commands WHERE id > ?1 / 2 - ?2 UNION SELECT id FROM commands WHERE changes IS NULL)
			WHERE EXISTS (SELECT 1 FROM saved_inodes AS theirs CROSS JOIN saved_inodes AS ours USING(id)
				WHERE ours.owner = ?1 AND theirs.owner = 2 * other AND ours.stamp != 0 AND theirs.stamp = 0)
			ORDER BY other DESC`, c.owners[0], int64(lookBack))
		c.meanwhile = t.tree(pastOf(slices.Concat(c.owners, others)...))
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
		was.dataAt != is.dataAt || !bytes.Equal(was.data, is.data) || !bytes.Equal(was.xattrs, is.xattrs):
		return true
	case was.mode.IsDir():
		return false
	case was.has(markMirror) && is.has(markMirror):
		return false
	case before != after || was.has(markMirror) != is.has(markMirror) ||
		was.size != is.size || was.mtime != is.mtime:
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
