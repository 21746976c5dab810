package sqlfs

import (
	"math"
	"syscall"
)

// maxFileSize is ext4's limit.
const maxFileSize = 16<<40 - blockUnit

func checkRange(offset, length int64) error {
	switch {
	case offset < 0 || length < 0:
		return syscall.EINVAL
	case offset > maxFileSize || length > maxFileSize-offset:
		return syscall.EFBIG
	}
	return nil
}

func blockCount(size int64) int64 { return (size + chunkSize - 1) / chunkSize }

// readAt fills p from a file, as far as its end, and returns the count.
func (t *transaction) readAt(node *inode, p []byte, offset int64) int {
	total := int(max(0, min(int64(len(p)), node.size-offset)))
	for p = p[:total]; len(p) > 0; {
		position, start := offset/chunkSize, int(offset%chunkSize)
		part, filled := p[:min(len(p), chunkSize-start)], 0
		if current := node.block.Load(); (current == nil || current.position != position) &&
			len(part) == node.blockLength(position) {
			filled = t.loadBlock(node, position, part)
		} else if data := t.blockAt(node, position).data; start < len(data) {
			filled = copy(part, data[start:])
		}
		clear(part[filled:])
		p, offset = p[len(part):], offset+int64(len(part))
	}
	return total
}

func (t *transaction) readAll(node *inode) []byte {
	content := make([]byte, node.size)
	t.readAt(node, content, 0)
	return content
}

// writeAt writes all of p or nothing.
func (t *transaction) writeAt(node *inode, p []byte, offset int64) error {
	if err := checkRange(offset, int64(len(p))); err != nil || len(p) == 0 {
		return err
	}
	if err := t.reserveWrite(node, offset, int64(len(p))); err != nil {
		return err
	}
	t.modify(node)
	t.putBytes(node, p, offset)
	return nil
}

// modify comes before a change to a file's content.
func (t *transaction) modify(node *inode) {
	t.claim(node)
	node.mtime = t.now
}

func (t *transaction) putBytes(node *inode, p []byte, offset int64) {
	for len(p) > 0 {
		position, start := offset/chunkSize, int(offset%chunkSize)
		part := p[:min(len(p), chunkSize-start)]
		// A long write that replaces a block need not pass through the cache, unless it is a round
		// number of sectors, as when more is to come.
		if start == 0 && len(part) >= max(node.blockLength(position), inlineSize+1) &&
			(len(part) == chunkSize || len(part)%sectorSize != 0) {
			t.dropBlockIn(node, position, position+1)
			t.storeBlock(node, position, part)
		} else {
			copy(t.editBlock(node, position, start+len(part)).data[start:], part)
		}
		p, offset = p[len(part):], offset+int64(len(part))
		node.size = max(node.size, offset)
	}
}

// resize sets a file's length. Growing adds a hole, and neither way is refused for space.
func (t *transaction) resize(node *inode, size int64) {
	if size < node.size {
		t.clearBlocks(node, blockCount(size), math.MaxInt64)
		if position, length := size/chunkSize, int(size%chunkSize); length > 0 &&
			len(t.blockAt(node, position).data) > length {
			last := t.editBlock(node, position, 0)
			last.data = last.data[:length]
		}
	}
	node.size = size
}

// clearBlocks makes holes of the blocks from one position up to another.
func (t *transaction) clearBlocks(node *inode, from, to int64) {
	if from >= to {
		return
	}
	t.dropBlockIn(node, from, to)
	if node.dataIn(from, to) {
		t.setData(node, nil, 0)
	}
	t.removeExtents(node, from, to)
}

func (t *transaction) punchHole(node *inode, start, end int64) {
	if end = min(end, node.size); start >= end {
		return
	}
	t.modify(node)
	t.clearBlocks(node, blockCount(start), end/chunkSize)
	for _, position := range []int64{start / chunkSize, end / chunkSize} {
		base := position * chunkSize
		from, to := max(start-base, 0), min(end-base, int64(len(t.blockAt(node, position).data)))
		if from >= to {
			continue
		}
		edge := t.editBlock(node, position, 0)
		clear(edge.data[from:to])
		if to == int64(len(edge.data)) {
			edge.data = edge.data[:from]
		}
	}
}

// seekRegion returns the first offset from the given one that is data, or that is a hole.
func (t *transaction) seekRegion(node *inode, offset int64, wantData bool) (int64, error) {
	if offset < 0 || offset >= node.size {
		return 0, syscall.ENXIO
	}
	if t.past != nil || node.source != nil { // shown as all data, which POSIX allows
		if wantData {
			return offset, nil
		}
		return node.size, nil
	}
	position := offset / chunkSize
	if !wantData {
		for position < blockCount(node.size) && t.nextData(node, position) == position {
			position++
		}
		return min(max(offset, position*chunkSize), node.size), nil
	}
	if position = t.nextData(node, position); position >= blockCount(node.size) {
		return 0, syscall.ENXIO
	}
	return max(offset, position*chunkSize), nil
}

// nextData returns the first position from the given one that is not a hole.
func (t *transaction) nextData(node *inode, position int64) int64 {
	next := int64(math.MaxInt64)
	for row := range t.rows(`SELECT position FROM extents WHERE inode = +? AND position >= +?
		ORDER BY position LIMIT 1`, node.id, position) {
		next = row.ColumnInt64(0)
	}
	if node.dataIn(position, next) {
		next = node.dataAt / chunkSize
	}
	if current := node.block.Load(); current != nil && len(current.data) > 0 && current.position >= position {
		next = min(next, current.position)
	}
	return next
}
