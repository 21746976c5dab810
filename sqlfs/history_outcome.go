package sqlfs

import (
	"math"
	"slices"
	"strings"
)

// outcome is a command's net change.
type outcome struct {
	changes []change
	// incidental says that it is nothing that a person would want taken back.
	incidental bool
}

func (o outcome) listed() []change { return shorten(o.changes, MaxListedChanges) }

func (t *transaction) outcomeOf(id int64) outcome {
	before := pastOf(beforeOwner(id))
	changes := t.compare(before, nil, before.owners)
	return outcome{changes, !slices.ContainsFunc(changes, func(found change) bool {
		return !isTemporary(found.path) && !found.onlyFillsCache() &&
			!t.onlyRefreshed(found.path, before, found.before, nil, found.after)
	})}
}

func isTemporary(path string) bool { return strings.HasPrefix(path, "/tmp/") }

// conclude stores a command's outcome, and the files as it left them, for its diff.
func (t *transaction) conclude(id int64, outcome outcome) {
	if t.number("SELECT kept FROM commands WHERE id = ?", id) == 0 {
		t.exec("UPDATE commands SET changes = ? WHERE id = ?", int64(unknownChanges), id)
		return
	}
	t.exec("UPDATE commands SET changes = ?, incidental = ? WHERE id = ?",
		int64(len(outcome.changes)), outcome.incidental, id)
	if len(outcome.changes) == 0 {
		t.returnRows(id)
		t.dropHistory(id)
		return
	}
	kept := map[Ino]bool{0: true}
	for _, found := range outcome.listed() {
		t.insert(changeInsertion, numberValue(id), textValue(found.path), numberValue(found.before),
			numberValue(found.after))
		t.charge(nameCost + int64(len(found.path)))
		for _, ino := range []Ino{found.before, found.after} {
			if !kept[ino] {
				kept[ino] = true
				t.keepAfter(afterOwner(id), ino)
			}
		}
	}
}

// keepAfter saves a file of which the owner has no row yet.
func (t *transaction) keepAfter(owner int64, ino Ino) {
	node := t.storedInode(ino)
	if node == nil || node.links == 0 {
		return
	}
	values := savedInodeValues(owner, &node.inodeRow, claimFull, stampGone)
	t.insert(savedInodeInsertion, values[:]...)
	t.charge(node.cost())
	if node.size <= maxComparedSize {
		t.keepExtents(owner, ino, node)
	}
}

// keepExtents saves all of a file's blocks, holes too, as those of ino. The owner has none of them yet.
func (t *transaction) keepExtents(owner int64, ino Ino, node *inode) {
	if node.extents == 0 {
		return
	}
	keep := func(block extent) {
		t.insert(savedExtentInsertion, savedExtentValues(owner, ino, block)...)
		t.charge(extentCost)
		t.referChunk(block.chunk, 1)
	}
	var next int64
	for kept := range t.extents(node, 0, math.MaxInt64) {
		for ; next < kept.position; next++ {
			keep(extent{position: next})
		}
		keep(kept)
		next++
	}
	for ; next < blockCount(node.size); next++ {
		keep(extent{position: next})
	}
}

// returnRows gives the rows of a command that changed nothing in the end back to their earlier
// writers, so that it is in no undo's way.
func (t *transaction) returnRows(id int64) {
	for _, saved := range t.allSavedInodes(beforeOwner(id)) {
		if node := t.storedInode(saved.id); node != nil && node.writer == id && saved.claim == claimFull {
			node.writer = saved.writer
			t.markDirty(node)
		}
	}
	for _, saved := range t.savedEntries(beforeOwner(id)) {
		live := t.entry(saved.entryName)
		if live.ino != 0 && live == (entry{saved.ino, id}) && saved.claim == claimFull {
			t.putEntry(saved.entryName, live, saved.entry)
		}
	}
}
