package sqlfs

import (
	"math"
	"slices"
)

// reversal puts saved rows back, as new changes that history saves in turn. Link counts are not
// put back: they follow from the entries.
type reversal struct {
	t       *transaction
	past    *past
	inodes  []savedInode
	entries []savedEntry
	// whole marks the files of which the past has every block, so that any other is a hole.
	whole map[Ino]bool
	// loose holds the files that may be left with no name.
	loose []*inode
}

func (r *reversal) restoreInodes() {
	t := r.t
	for _, saved := range r.inodes {
		if saved.mode == 0 || saved.claim == claimTimes || saved.id >= r.past.limit {
			continue
		}
		node := t.storedInode(saved.id)
		wasThere := node != nil
		if !wasThere {
			node = r.resurrect(saved.inodeRow)
		}
		r.claim(node)
		if wasThere && node.size != saved.size {
			node.generation += oneRewind
		}
		node.mode, node.uid, node.gid, node.rdev = saved.mode, saved.uid, saved.gid, saved.rdev
		t.setXattrs(node, saved.xattrs)
		if saved.has(markMirror) && saved.mode.IsRegular() {
			t.restoreMirror(node, saved.inodeRow)
		} else {
			r.restoreContent(node, saved.inodeRow)
		}
	}
}

// claim comes before a change to a file, which may be an orphan, and may be left with no name.
func (r *reversal) claim(node *inode) {
	r.loose = append(r.loose, node)
	node.links++ // history passes over an orphan
	r.t.claim(node)
	node.links--
}

// resurrect brings back a deleted inode, empty and with no name.
func (r *reversal) resurrect(row inodeRow) *inode {
	t, absent := r.t, &inodeRow{id: row.id}
	if state := t.batch.state; row.id < state.snapshotLimit {
		t.saveInode(snapshotOwner(state.snapshot), absent, claimFull, stampGone)
	}
	if owner := t.historyOwner(); owner != 0 {
		t.saveInode(owner, absent, claimFull, t.stamp())
	}
	return t.addInode(inodeRow{
		id: row.id, mode: row.mode, rdev: row.rdev, parent: row.parent,
		generation: t.stamp(), creator: row.creator, writer: t.stamp(),
	})
}

func (r *reversal) restoreContent(node *inode, saved inodeRow) {
	t := r.t
	t.dropBlock(node)
	if r.whole[node.id] {
		t.removeExtents(node, 0, math.MaxInt64)
	}
	for _, position := range t.savedPositions(node.id, r.past.owners) {
		var chunk int64
		t.in(r.past, func() { chunk, _ = t.pastChunk(node.id, position) })
		t.shareChunk(node, position, chunk)
	}
	t.setData(node, saved.data, saved.dataAt)
	if node.mode.IsRegular() {
		// Under force, another writer may have left blocks that the old file had no room for.
		node.size = math.MaxInt64
		if position := saved.dataAt / chunkSize; len(saved.data) > 0 &&
			t.number("SELECT size FROM chunks WHERE id = ?", t.chunkAt(node, position)) != saved.dataAt%chunkSize {
			t.editBlock(node, position, 0)
		}
		t.resize(node, saved.size)
		t.flushBlock(node)
		t.dropBlock(node)
	}
	node.size = saved.size
}

// restoreEntries returns the entries that cannot come back, as their file or directory is gone.
func (r *reversal) restoreEntries() (failed []savedEntry) {
	t := r.t
	for _, saved := range r.entries {
		if t.entry(saved.entryName).ino == saved.ino {
			continue
		}
		dir, node := t.storedInode(saved.Dir), t.storedInode(saved.ino)
		if dir == nil || saved.ino != 0 && node == nil {
			failed = append(failed, saved)
			continue
		}
		r.setEntry(dir, saved.Name, node)
	}
	return failed
}

func (r *reversal) setEntry(dir *inode, name string, node *inode) {
	if displaced := r.t.setEntry(dir, name, node); displaced != nil {
		r.loose = append(r.loose, displaced)
	}
}

// stranded returns the directories that have lost their name but still hold entries.
func (r *reversal) stranded() (dirs []*inode) {
	for _, node := range r.loose {
		if node.mode.IsDir() && node.id != rootIno && len(r.t.names(node.id)) == 0 && !r.t.isEmpty(node) {
			dirs = append(dirs, node)
		}
	}
	return dirs
}

// emptyStranded removes all that is in such directories.
func (r *reversal) emptyStranded() {
	for dirs := r.stranded(); len(dirs) > 0; dirs = r.stranded() {
		for _, dir := range dirs {
			for _, found := range r.t.list(dir.id, "", 0) {
				r.setEntry(dir, found.Name, nil)
			}
		}
	}
}

// restoreTimes comes after the entries, which set their directories' times.
func (r *reversal) restoreTimes(applies func(saved savedInode) bool) {
	for _, saved := range r.inodes {
		if node := r.t.storedInode(saved.id); node != nil && saved.mode != 0 && applies(saved) {
			r.t.touchTimes(node)
			node.atime, node.mtime = saved.atime, saved.mtime
		}
	}
}

// retireLoose deletes the files that were left with no name.
func (r *reversal) retireLoose() {
	slices.SortFunc(r.loose, func(a, b *inode) int { return int(a.id) - int(b.id) })
	var previous Ino
	for _, node := range slices.Compact(r.loose) {
		if node.links == 0 {
			r.t.joinLocks(previous, node.id)
			previous = node.id
		}
		r.t.retire(node)
	}
}
