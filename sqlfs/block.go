package sqlfs

// block is the part of a file that small reads or writes are working in. It lets a run of them
// cost one query.
type block struct {
	position int64
	data     []byte
	// writer is set while the block has changes that are not stored.
	writer    *writer
	promised  int64 // the space set aside for them
	fillsHole bool
	// onlyAppended says that the changes left alone the first inChunk bytes, which the block's chunk has.
	onlyAppended bool
	inChunk      int
}

// blockLength returns how much of a block lies within the file.
func (n *inode) blockLength(position int64) int {
	return int(max(0, min(chunkSize, n.size-position*chunkSize)))
}

// blockAt returns a block of the file, from the cache if it is there.
func (t *transaction) blockAt(node *inode, position int64) *block {
	if current := node.block.Load(); current != nil && current.position == position {
		return current
	}
	data := make([]byte, node.blockLength(position))
	if len(data) > 0 {
		data = data[:t.loadBlock(node, position, data)]
	}
	loaded := &block{position: position, data: data}
	if current := node.block.Load(); current == nil || current.writer == nil {
		t.cacheBlock(node, loaded)
	}
	return loaded
}

// editBlock returns a block that may be changed up to length. It is stored by the commit.
func (t *transaction) editBlock(node *inode, position int64, length int) *block {
	if current := node.block.Load(); current != nil && current.position != position {
		t.flushBlock(node)
	}
	current := t.blockAt(node, position)
	if current.writer == nil {
		current.writer, current.fillsHole = t.writer, len(current.data) == 0
		current.onlyAppended, current.inChunk = true, len(current.data)
		if node.dataIn(position, position+1) {
			current.inChunk -= len(node.data)
		}
	}
	current.onlyAppended = current.onlyAppended && t.appending
	if growth := length - len(current.data); growth > 0 {
		current.data = append(current.data, make([]byte, growth)...)
		t.cacheBlock(node, current)
	}
	promise := blockCost(position, len(current.data))
	t.batch.pending += promise - current.promised
	current.promised = promise
	return current
}

// flushBlock stores a file's changed block, as the work of whoever changed it.
func (t *transaction) flushBlock(node *inode) {
	current := node.block.Load()
	if current == nil || current.writer == nil {
		return
	}
	acting := t.writer
	t.writer = current.writer
	if current.onlyAppended {
		t.storeAppended(node, current)
	} else {
		t.storeBlock(node, current.position, current.data)
	}
	t.writer = acting
	t.batch.pending -= current.promised
	current.writer, current.promised = nil, 0
}

// dropBlock forgets a file's cached block, with any changes.
func (t *transaction) dropBlock(node *inode) {
	if current := node.block.Swap(nil); current != nil {
		t.batch.pending -= current.promised
	}
}

// dropBlockIn is dropBlock for a block from one position up to another.
func (t *transaction) dropBlockIn(node *inode, from, to int64) {
	if current := node.block.Load(); current != nil && from <= current.position && current.position < to {
		t.dropBlock(node)
	}
}
