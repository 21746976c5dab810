package sqlfs

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// prepareForce sees that each file can be put back whole, whatever others have done to it. The
// blocks that the command did not change are in its copy of the files as it left them.
func (u *undoing) prepareForce() error {
	t, after := u.t, afterOwner(u.target.ID)
	u.past, u.whole = pastOf(beforeOwner(u.target.ID), after), map[Ino]bool{}
	saved := map[Ino]bool{}
	for _, row := range u.inodes {
		saved[row.id] = true
	}
	for _, changed := range u.listed { // a file that only lost a name then, and has gone since
		if changed.before != 0 && !saved[changed.before] && t.storedInode(changed.before) == nil {
			if row, found := t.savedInode(after, changed.before); found {
				row.stamp, saved[row.id] = u.target.ID, true
				u.inodes = append(u.inodes, row)
			}
		}
	}
	for _, row := range u.inodes {
		if !row.mode.IsRegular() || row.has(markMirror) {
			continue
		}
		left, copied := t.savedInode(after, row.id)
		shared := row.claim == claimContested || copied && left.writer != row.stamp
		if shared && u.lacksContent(row) {
			return refuse(fs.ErrInvalid, "cannot undo command %d even with force: another writer truncated %s while "+
				"the command ran, and history has no copy of the lost content", u.target.ID, u.nameOf(row.id))
		}
		if node := t.storedInode(row.id); node != nil && node.writer == row.stamp {
			continue
		}
		positions := t.savedPositions(row.id, u.past.owners)
		covered, _ := slices.BinarySearch(positions, blockCount(row.size))
		u.whole[row.id] = row.extents == 0 || row.stamp == stampGone || int64(covered) == blockCount(row.size) ||
			copied && left.size <= maxComparedSize
		if !u.whole[row.id] {
			return refuse(fs.ErrInvalid, "cannot undo command %d even with force: %s has changed since, and history keeps "+
				"a whole copy of a file only up to a limit of 16 MiB", u.target.ID, u.nameOf(row.id))
		}
	}
	return nil
}

func (u *undoing) nameOf(ino Ino) string { return cmp.Or(append(u.listedPaths(ino), "a file")...) }

// lacksContent reports whether a file would come back with NULs where it had data. History copies
// only what a command changes, so what another writer truncated while it ran may be gone.
func (u *undoing) lacksContent(saved savedInode) bool {
	t := u.t
	old := &inode{inodeRow: saved.inodeRow}
	positions := t.savedPositions(saved.id, u.past.owners)
	positions = append(positions, t.numbers("SELECT position FROM extents WHERE inode = ?", saved.id)...)
	slices.Sort(positions)
	var found int64
	for _, position := range slices.Compact(positions) {
		needed := int64(old.blockLength(position))
		if old.dataIn(position, position+1) {
			needed = old.dataAt % chunkSize
		}
		var chunk int64
		t.in(u.past, func() { chunk = t.chunkAt(old, position) })
		if needed > 0 && t.number("SELECT size FROM chunks WHERE id = ?", chunk) >= needed {
			found++
		}
	}
	return found < saved.extents
}

// forcePaths makes each path that the command changed name what it named before, whatever others
// have put there since.
func (u *undoing) forcePaths() {
	t := u.t
	for _, changed := range u.listed {
		node := t.storedInode(changed.before)
		if node == nil && changed.before != 0 || isElided(changed.path) || changed.path == "/" {
			continue
		}
		if node != nil && node.has(markWhiteout) { // it stands for the host's file
			node = nil
		}
		dir, name := u.forceDirectory(path.Dir(changed.path), node != nil), path.Base(changed.path)
		if dir == nil {
			continue
		}
		live := t.storedInode(t.entry(entryName{dir.id, name}).ino)
		if live != node && (node != nil || !live.has(markWhiteout|markMirror)) {
			u.setEntry(dir, name, node)
			if node != nil && node.mode.IsDir() {
				u.keepOneName(node, entryName{dir.id, name})
			}
		}
	}
}

// forceDirectory returns the directory at a path with no symlinks, making it if asked to.
func (u *undoing) forceDirectory(name string, create bool) *inode {
	t := u.t
	dir := t.mustInode(rootIno)
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' }) {
		next := t.storedInode(t.entry(entryName{dir.id, part}).ino)
		if next == nil || !next.mode.IsDir() || next.isAttachment() {
			if !create {
				return nil
			}
			next = t.newInode(Node{Mode: TypeDir | 0o755})
			u.setEntry(dir, part, next)
		}
		dir = next
	}
	return dir
}

func (u *undoing) keepOneName(dir *inode, keep entryName) {
	for _, name := range u.t.names(dir.id) {
		if name != keep {
			u.setEntry(u.t.mustInode(name.Dir), name.Name, nil)
		}
	}
	dir.parent = keep.Dir
}
