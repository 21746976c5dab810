package sqlfs

import (
	"path"
	"slices"
)

func (t *transaction) hasHadLower() bool {
	return t.number("SELECT 1 FROM settings WHERE name = ?", lowerRootSetting) != 0
}

// interpretMarks turns changes of mirrors and whiteouts into what they mean for the host's files.
// A side of 0 leaves the path to the host, unless the directory above came or went.
func (c *comparison) interpretMarks(changes []change) []change {
	marksOf := func(in *tree, ino Ino) marks {
		if node := in.inode(ino); node != nil {
			return node.marks()
		}
		return 0
	}
	replaced := map[string]bool{}
	var meant []change
	for _, found := range changes {
		was, is := marksOf(c.before, found.before), marksOf(c.after, found.after)
		isOneSided := found.before == 0 || found.after == 0
		leftToHost := isOneSided && !replaced[path.Dir(found.path)]
		switch {
		case leftToHost && (was|is)&markMirror != 0:
			continue
		case leftToHost && (was|is)&markWhiteout != 0:
			// The whiteout's number stands for the host's file, on the side where it has no row.
			found.before, found.after = found.after, found.before
		default:
			if was&markWhiteout != 0 {
				found.before = 0
			}
			if is&markWhiteout != 0 {
				found.after = 0
			}
		}
		if found.before != 0 || found.after != 0 {
			replaced[found.path] = found.before != found.after
			meant = append(meant, found)
		}
	}
	return meant
}

// restoreMirror gives a file back to the host, and frees the copy of its content.
func (t *transaction) restoreMirror(node *inode, saved inodeRow) {
	t.dropBlock(node)
	t.resize(node, 0)
	node.size = saved.size
}

// takeHostsFiles chooses the mirrors and whiteouts of a directory that is to come back, since it shows
// the host's files again whichever are chosen.
func (c *choice) takeHostsFiles(dir Ino) {
	if len(c.inDir[dir]) == 0 || c.live.inode(dir) != nil {
		return
	}
	for _, saved := range c.inDir[dir] {
		if was := c.before.inode(saved.ino); was != nil && was.has(markMirror|markWhiteout) {
			c.takeName(saved)
		}
	}
}

// dropStrandedMirrors empties the directories that have lost their name, and hold only mirrors.
// Those are nobody's work.
func (r *reversal) dropStrandedMirrors() {
	var empty func(dir *inode)
	empty = func(dir *inode) {
		for _, found := range r.t.list(dir.id, "", 0) {
			empty(r.t.mustInode(found.Ino))
			r.setEntry(dir, found.Name, nil)
		}
	}
	for _, dir := range r.stranded() {
		if r.t.holdsOnlyMirrors(dir.id) {
			empty(dir)
		}
	}
}

func (t *transaction) holdsOnlyMirrors(dir Ino) bool {
	return !slices.ContainsFunc(t.list(dir, "", 0), func(found Entry) bool {
		return found.marks&markMirror == 0 || found.Mode.IsDir() && !t.holdsOnlyMirrors(found.Ino)
	})
}

// dropIdleMirrors removes the mirrors that undos have left, once no history refers to them. A mount may
// know their numbers, so they stay while there is one.
func (t *transaction) dropIdleMirrors() {
	if !t.hasHadLower() || len(t.store.side.ActiveSlots()) > 0 {
		return
	}
	t.flushRows()
	for _, id := range t.numbers("SELECT id FROM inodes WHERE rdev & ? != 0", int64(markMirror)<<marksShift) {
		mirror := t.storedInode(Ino(id))
		if mirror == nil || !t.holdsOnlyMirrors(mirror.id) {
			continue
		}
		for _, at := range t.names(mirror.id) {
			t.putUnseen(t.mustInode(at.Dir), at.Name, nil)
		}
	}
}

// forgetLower removes all that a lower layer has left in a new fork.
func (t *transaction) forgetLower() error {
	t.exec("DELETE FROM settings WHERE name IN (?, ?)", lowerRootSetting, lowerHostSetting)
	t.flushRows()
	marked := t.numbers("SELECT id FROM inodes WHERE rdev >> ? != 0", int64(marksShift))
	for _, id := range marked {
		if node := t.storedInode(Ino(id)); node != nil && t.hides(node.id, node.mode, node.marks()) {
			for _, at := range t.names(node.id) {
				t.putUnseen(t.mustInode(at.Dir), at.Name, nil)
			}
		}
	}
	for _, id := range marked {
		if node := t.storedInode(Ino(id)); node != nil {
			all := node.decodeXattrs()
			delete(all, originXattr)
			t.setXattrs(node, all.encode())
			node.unmark(node.marks())
			t.markDirty(node) // its change time stays, by which a merge knows it
		}
	}
	return nil
}
