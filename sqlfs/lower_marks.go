package sqlfs

import (
	"encoding/binary"
	"slices"
)

// marks are what a lower layer notes about a row. See lower.go. They are stored above the device
// number in rdev, so a listing has them at no cost, and history keeps them with the row.
type marks uint8

const (
	// markMirror is on a row that stands for the host's file at its place.
	markMirror marks = 1 << iota
	// markWhiteout is on a row that hides the host's file at its place.
	markWhiteout
	// markOpaque is on a directory that shows nothing of the host's.
	markOpaque
	// markMoved is on a directory that shows the host's files from the path in its origin.
	markMoved
	// markIgnored is on a file whose name the host's git ignores, unless it ignores its directory too.
	markIgnored
	// markOrigin is on a row that has the attribute originXattr.
	markOrigin
)

const marksShift = 32

// originXattr holds a serial of eight bytes, and then any path. No caller can use an empty name.
const originXattr = ""

func (r *inodeRow) marks() marks        { return marks(r.rdev >> marksShift) }
func (r *inodeRow) has(some marks) bool { return r.marks()&some != 0 }
func (r *inodeRow) mark(some marks)     { r.rdev |= int64(some) << marksShift }
func (r *inodeRow) unmark(some marks)   { r.rdev &^= int64(some) << marksShift }

// origin returns the serial of a file that was the host's, or 0, and the former path of a moved directory.
func (r *inodeRow) origin() (serial uint64, hostPath string) {
	const serialBytes = 8
	if !r.has(markOrigin) {
		return 0, ""
	}
	value := r.decodeXattrs()[originXattr]
	if len(value) < serialBytes {
		panic(storageFailure{damaged("the origin of inode %d cannot be read", r.id)})
	}
	return binary.BigEndian.Uint64(value), string(value[serialBytes:])
}

func (t *transaction) setOrigin(node *inode, serial uint64, hostPath string) {
	all := node.decodeXattrs()
	all[originXattr] = append(binary.BigEndian.AppendUint64(nil, serial), hostPath...)
	t.setXattrs(node, all.encode())
	node.mark(markOrigin)
}

// lacksContent reports whether the row is a mirror of a file whose bytes were never copied in.
func (r *inodeRow) lacksContent() bool {
	return r.has(markMirror) && r.mode.IsRegular() && r.size > 0 && r.storedBlocks() == 0
}

// hides reports whether a view with no lower layer has nothing where this row is. It shows the mirror of
// a directory only on the way to a stored file.
func (t *transaction) hides(ino Ino, mode Mode, marks marks) bool {
	return marks&(markMirror|markWhiteout) != 0 && !(mode.IsDir() && t.holdsShown(ino))
}

// MayShowMore reports whether a directory has mirrors or whiteouts. A write or an undo can show such a
// name to a view with no lower layer, and leave the directory's change time as it is.
func (internals) MayShowMore(f *FS, dir Ino) (found bool, err error) {
	err = f.read(func(t *transaction) error {
		found = t.hasHadLower() && slices.ContainsFunc(t.list(dir, "", 0), func(entry Entry) bool {
			return entry.marks&(markMirror|markWhiteout) != 0
		})
		return nil
	})
	return found, err
}

// holdsShown reports whether a directory has an entry that is not hidden.
func (t *transaction) holdsShown(dir Ino) bool { return len(t.listShown(dir, "", 1)) > 0 }

// looksEmpty reports whether a directory has nothing but hidden entries.
func (t *transaction) looksEmpty(dir *inode) bool { return t.isEmpty(dir) || !t.holdsShown(dir.id) }

// listShown is list without the hidden entries.
func (t *transaction) listShown(dir Ino, after string, limit int) (shown []Entry) {
	const leastLaterPage = 256
	for length := limit; ; length = max(limit, leastLaterPage) {
		entries := t.list(dir, after, length)
		isLast := length <= 0 || len(entries) < length
		if len(entries) > 0 {
			after = entries[len(entries)-1].Name
		}
		entries = slices.DeleteFunc(entries, func(found Entry) bool { return t.hides(found.Ino, found.Mode, found.marks) })
		if shown == nil {
			shown = entries
		} else {
			shown = append(shown, entries...)
		}
		if isLast || len(shown) >= limit {
			return page(shown, "", limit)
		}
	}
}

// put makes a name lead to node, or frees it if node is nil, and retires the file that had it.
// The caller has made or claimed a directory that it puts.
func (t *transaction) put(dir *inode, name string, node *inode) {
	displaced := t.setEntry(dir, name, node)
	if displaced == nil {
		return
	}
	if displaced.has(markWhiteout) && node != nil && node.mode.IsDir() && !node.has(markMoved) {
		node.mark(markOpaque)
	}
	if displaced.mode.IsDir() {
		for _, hidden := range t.list(displaced.id, "", 0) {
			t.put(displaced, hidden.Name, nil)
		}
	}
	t.retire(displaced)
}

// putUnseen is put for a change that no view can see, and so leaves the directory's time.
func (t *transaction) putUnseen(dir *inode, name string, node *inode) {
	modified := dir.mtime
	t.put(dir, name, node)
	dir.mtime = modified
}

// keepShown comes before a view with no lower layer takes a name from a directory. A mirror would
// vanish with its last stored file.
func (t *transaction) keepShown(dir *inode) {
	if dir.has(markMirror) && t.view.lower == nil {
		t.claim(dir)
		dir.unmark(markMirror)
	}
}

// showMirror makes a directory out of the hidden mirror of one, and returns nil if the place has none.
// What was removed in it stays removed.
func (t *transaction) showMirror(at place, mode Mode) *inode {
	hidden := t.entry(entryName{at.dir.id, at.name}).ino
	if hidden == 0 {
		return nil
	}
	dir := t.mustInode(hidden)
	if !dir.mode.IsDir() {
		return nil
	}
	t.claim(dir)
	dir.unmark(markMirror | markIgnored)
	dir.mode, dir.mtime = mode, t.now
	return dir
}
