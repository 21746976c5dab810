package sqlfs

import (
	"strings"
	"syscall"
)

// entryName is a place in a directory.
type entryName struct {
	Dir  Ino
	Name string
}

// entry is a row of a directory. The zero entry stands for a free name.
type entry struct {
	ino    Ino
	writer int64
}

func (t *transaction) entry(name entryName) entry {
	if t.past != nil {
		if found, saved := t.pastEntry(name); saved {
			return found
		}
	}
	found, known := t.cachedEntry(name)
	if known {
		return found
	}
	for row := range t.rows("SELECT inode, writer, seal FROM entries WHERE parent = ? AND name = ?", name.Dir, name.Name) {
		found = scanEntry(row, name)
	}
	t.cacheEntry(entryName{name.Dir, strings.Clone(name.Name)}, found)
	return found
}

// child returns the file of that name in a directory, or nil.
func (t *transaction) child(dir *inode, name string) (*inode, error) {
	switch {
	case !dir.mode.IsDir():
		return nil, syscall.ENOTDIR
	case name == ".":
		return dir, nil
	case name == "..":
		return t.inode(dir.parent)
	case len(name) > MaxName:
		return nil, syscall.ENAMETOOLONG
	case name == "" || strings.IndexByte(name, '/') >= 0 || strings.IndexByte(name, 0) >= 0:
		return nil, syscall.EINVAL
	}
	if place, ok := t.sourceChild(dir, name); ok {
		return t.lookUpSource(place)
	}
	if found := t.entry(entryName{dir.id, name}); found.ino != 0 {
		if node := t.mustInode(found.ino); !t.hides(node.id, node.mode, node.marks()) {
			return node, nil
		}
	}
	return t.fallbackChild(dir, name)
}

func (t *transaction) isEmpty(dir *inode) bool {
	return t.number("SELECT 1 FROM entries WHERE parent = ? LIMIT 1", dir.id) == 0
}

// names returns the places that name a file.
func (t *transaction) names(ino Ino) []entryName {
	var names []entryName
	for row := range t.rows("SELECT parent, name FROM entries WHERE inode = ?", ino) {
		names = append(names, entryName{Ino(row.ColumnInt64(0)), row.ColumnText(1)})
	}
	if t.past != nil {
		return t.pastNames(ino, names)
	}
	return names
}

// setEntry makes a name lead to node, or frees it if node is nil, and keeps the link counts.
// It returns the file that had the name. The caller retires that one if it has no other.
func (t *transaction) setEntry(dir *inode, name string, node *inode) (displaced *inode) {
	place := entryName{dir.id, strings.Clone(name)}
	before, after := t.entry(place), entry{}
	if node != nil {
		after = entry{node.id, t.stamp()}
	}
	t.countChangedRows(1)
	if node != nil && node.mode.IsDir() && node.creator != t.stamp() {
		t.countChangedRows(maxCachedOutcome) // all that is below it has moved too
	}
	t.saveEntry(dir, place, before, after)
	t.putEntry(place, before, after)
	t.noteStale(dir.id, name)
	t.touchTimes(dir)
	dir.mtime = t.now
	if node != nil {
		t.link(dir, node, 1)
	}
	if before.ino != 0 {
		displaced = t.mustInode(before.ino)
		t.link(dir, displaced, -1)
	}
	return displaced
}

func (t *transaction) putEntry(place entryName, before, after entry) {
	t.noteNamer()
	switch {
	case after.ino == 0:
		t.exec("DELETE FROM entries WHERE parent = ? AND name = ?", place.Dir, place.Name)
		t.charge(-entryCost(place.Name))
	case before.ino == 0:
		t.insert(entryInsertion, numberValue(place.Dir), textValue(place.Name), numberValue(after.ino),
			numberValue(after.writer), numberValue(entrySeal(place, after)))
		t.charge(entryCost(place.Name))
	default:
		t.exec("UPDATE entries SET inode = ?, writer = ?, seal = ? WHERE parent = ? AND name = ?",
			after.ino, after.writer, entrySeal(place, after), place.Dir, place.Name)
	}
	t.cacheEntry(place, after)
}

// link counts a name that node gains or loses in dir. A directory's name brings "." with it,
// and gives its parent "..".
func (t *transaction) link(dir, node *inode, change int64) {
	t.touch(node)
	node.links += change
	if node.mode.IsDir() {
		node.links += change
		dir.links += change
		if change > 0 {
			node.parent = dir.id
		}
	}
}
