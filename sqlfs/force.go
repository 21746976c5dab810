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
		if node := t.storedInode(row.id); !row.mode.IsRegular() || node != nil && node.writer == row.stamp {
			continue
		}
		left, copied := t.savedInode(after, row.id)
		positions := t.savedPositions(row.id, u.past.owners)
		covered, _ := slices.BinarySearch(positions, blockCount(row.size))
		u.whole[row.id] = row.extents == 0 || row.stamp == stampGone || int64(covered) == blockCount(row.size) ||
			copied && left.size <= maxComparedSize
		if !u.whole[row.id] {
			return refuse(fs.ErrInvalid, "cannot undo command %d even with force: %s has changed since, and history keeps "+
				"a whole copy of a file only up to a limit of 16 MiB", u.target.ID,
				cmp.Or(append(u.listedPaths(row.id), "a file")...))
		}
	}
	return nil
}

// forcePaths makes each path that the command changed name what it named before, whatever others
// have put there since.
func (u *undoing) forcePaths() {
	t := u.t
	for _, changed := range u.listed {
		node := t.storedInode(changed.before)
		if node == nil && changed.before != 0 || isElided(changed.path) {
			continue
		}
		dir := u.forceDirectory(path.Dir(changed.path), node != nil)
		if name := path.Base(changed.path); dir != nil && t.entry(Name{dir.id, name}).ino != changed.before {
			u.setEntry(dir, name, node)
			if node != nil && node.mode.IsDir() {
				u.keepOneName(node, Name{dir.id, name})
			}
		}
	}
}

// forceDirectory returns the directory at a path with no symlinks, making it if asked to.
func (u *undoing) forceDirectory(name string, create bool) *inode {
	t := u.t
	dir := t.mustInode(RootIno)
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' }) {
		next := t.storedInode(t.entry(Name{dir.id, part}).ino)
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

func (u *undoing) keepOneName(dir *inode, keep Name) {
	for _, name := range u.t.names(dir.id) {
		if name != keep {
			u.setEntry(u.t.mustInode(name.Dir), name.Name, nil)
		}
	}
	dir.parent = keep.Dir
}
