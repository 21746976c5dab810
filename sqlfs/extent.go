package sqlfs

import (
	"bytes"
	"iter"
)

// extent says which chunk holds a file's block at a position. A block with none is a hole.
type extent struct{ position, chunk int64 }

// chunkAt returns the chunk of a block, or 0.
func (t *transaction) chunkAt(node *inode, position int64) int64 {
	if node.extents == 0 {
		return 0
	}
	if t.past != nil {
		if chunk, saved := t.pastChunk(node.id, position); saved {
			return chunk
		}
	}
	for row := range t.rows("SELECT position, chunk, seal FROM extents WHERE inode = ? AND position = ?",
		node.id, position) {
		return scanExtent(row, node.id).chunk
	}
	return 0
}

// extents yields a live file's extents from one position up to another. The loop may change them.
func (t *transaction) extents(node *inode, from, to int64) iter.Seq[extent] {
	const page = 256
	return func(yield func(extent) bool) {
		for more := node.extents > 0; more; {
			var found []extent
			for row := range t.rows(`SELECT position, chunk, seal FROM extents
				WHERE inode = +? AND position >= +? AND position < +? ORDER BY position`, node.id, from, to) {
				found = append(found, scanExtent(row, node.id))
				if len(found) == page {
					break
				}
			}
			for _, next := range found {
				from = next.position + 1
				if !yield(next) {
					return
				}
			}
			more = len(found) == page
		}
	}
}

// setExtent replaces a block's chunk, and takes over one reference to the new one.
func (t *transaction) setExtent(node *inode, old extent, chunk int64) {
	if chunk == old.chunk {
		t.referChunk(chunk, -1)
		return
	}
	saves := t.saveExtent(node, old)
	if chunk == 0 {
		t.exec("DELETE FROM extents WHERE inode = ? AND position = ?", node.id, old.position)
		node.extents--
		t.charge(-extentCost)
	} else {
		t.insert(extentInsertion, numberValue(node.id), numberValue(old.position), numberValue(chunk),
			numberValue(extentSeal(node.id, extent{old.position, chunk})))
	}
	if old.chunk == 0 {
		node.extents++
		t.charge(extentCost)
	}
	t.referChunk(old.chunk, saves-1)
}

// shareChunk makes a block refer to a chunk that is already stored.
func (t *transaction) shareChunk(node *inode, position, chunk int64) {
	t.referChunk(chunk, 1)
	t.setExtent(node, extent{position, t.chunkAt(node, position)}, chunk)
}

func (t *transaction) removeExtents(node *inode, from, to int64) {
	for old := range t.extents(node, from, to) {
		t.setExtent(node, old, 0)
	}
}

// storeBlock makes data the content of a block.
func (t *transaction) storeBlock(node *inode, position int64, data []byte) {
	if node.dataIn(position, position+1) {
		t.setData(node, nil, 0)
	}
	var chunk int64
	if position == 0 && len(data) <= inlineSize && len(node.data) == 0 {
		t.setData(node, bytes.Clone(data), 0)
	} else if len(data) > 0 {
		chunk = t.storeChunk(data)
	}
	t.setExtent(node, extent{position, t.chunkAt(node, position)}, chunk)
}

// storeAppended is storeBlock for a block that has only grown. It keeps a short end in the row and
// leaves the chunk alone, so that a line added to a log writes two pages, and not a dozen.
func (t *transaction) storeAppended(node *inode, grown *block) {
	end := grown.data[grown.inChunk:]
	if len(end) > inlineSize || len(grown.data) == chunkSize ||
		len(node.data) > 0 && !node.dataIn(grown.position, grown.position+1) {
		t.storeBlock(node, grown.position, grown.data)
	} else {
		t.setData(node, bytes.Clone(end), grown.position*chunkSize+int64(grown.inChunk))
	}
}

// hasNoHole reports whether the row counts a stored block for each position. While a file is being
// changed, its counts may not agree.
func (n *inode) hasNoHole() bool { return !n.dirty && n.storedBlocks() == blockCount(n.size) }

// storedBlocks counts the blocks that have a chunk, or lie in the row.
func (r *inodeRow) storedBlocks() int64 {
	if len(r.data) > 0 && r.dataAt%chunkSize == 0 {
		return r.extents + 1
	}
	return r.extents
}

// loadBlock copies a stored block into buffer, which is long enough, and returns its length.
func (t *transaction) loadBlock(node *inode, position int64, buffer []byte) (length int) {
	inRow, start := node.dataIn(position, position+1), int(node.dataAt%chunkSize)
	if !inRow || start > 0 {
		var found bool
		length, found = t.readBlockChunk(node, position, buffer)
		if !found && t.past == nil && node.hasNoHole() {
			panic(storageFailure{damaged("block %d of inode %d is missing", position, node.id)})
		}
	}
	if inRow {
		length = start + copy(buffer[start:], node.verifiedData())
	}
	return length
}
