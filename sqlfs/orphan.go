package sqlfs

import (
	"math"
	"slices"
)

// retire deals with a file that may have lost its last name. One that is open stays as an orphan.
func (t *transaction) retire(node *inode) {
	if node == nil || node.links > 0 {
		return
	}
	t.claimRemoval(node)
	if t.reclaim(node) {
		return
	}
	// Whoever reclaims it later will not be the command that removed it.
	t.flushBlock(node)
	for kept := range t.extents(node, 0, math.MaxInt64) {
		t.referChunk(kept.chunk, t.saveExtent(node, kept))
	}
}

// reclaim deletes a file that has no name, unless it is open. The lock that keeps new openers
// away is held until the commit.
func (t *transaction) reclaim(node *inode) bool {
	if _, locked := slices.BinarySearch(t.condemned, node.id); node.mode.IsRegular() && !locked {
		if !t.store.side.Condemn(uint64(node.id), 1) {
			return false
		}
		t.batch.reclaimed = true
	}
	t.deleteInode(node)
	return true
}

// condemnTogether takes reclaim's locks for files that are about to be removed, with one system call
// for each run of numbers. A run with an open file in it is left to reclaim.
func (t *transaction) condemnTogether(entries []Entry) {
	var inos []Ino
	for _, found := range entries {
		if found.Mode.IsRegular() && found.Links == 1 && !found.Ino.unstored() {
			inos = append(inos, found.Ino)
		}
	}
	slices.Sort(inos)
	for len(inos) > 0 {
		length := 1
		for length < len(inos) && inos[length] == inos[0]+Ino(length) {
			length++
		}
		if t.store.side.Condemn(uint64(inos[0]), uint64(length)) {
			t.batch.reclaimed = true
			t.condemned = append(t.condemned, inos[:length]...)
		}
		inos = inos[length:]
	}
}

// joinLocks locks from one file that is to be reclaimed up to the next, if no regular file lies
// between. The kernel searches its locks one by one, and merges those that touch.
func (t *transaction) joinLocks(previous, next Ino) {
	if previous != 0 && (next == previous+1 ||
		t.number("SELECT 1 FROM inodes WHERE id > ? AND id < ? AND mode >> 12 = 8", previous, next) == 0) {
		locked := t.store.side.Condemn(uint64(previous), uint64(next-previous))
		t.batch.reclaimed = t.batch.reclaimed || locked
	}
}

func (t *transaction) unopenedOrphans() (orphans []Ino) {
	for _, id := range t.numbers("SELECT id FROM inodes WHERE links = 0") {
		if !t.store.side.IsOpen(uint64(id)) {
			orphans = append(orphans, Ino(id))
		}
	}
	return orphans
}

// reclaimOrphans deletes the nameless files whose openers have gone.
func (t *transaction) reclaimOrphans() {
	t.flushRows()
	for _, ino := range t.unopenedOrphans() {
		t.reclaimOrphan(t.mustInode(ino))
	}
}

// reclaimOrphan is reclaim as no command's work.
func (t *transaction) reclaimOrphan(node *inode) {
	acting := t.writer
	t.writer = &writer{}
	t.reclaim(node)
	t.writer = acting
}
