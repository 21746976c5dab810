package sqlfs

import "zombiezen.com/go/sqlite"

// selectBlocks starts a query for [transaction.scanBlock]. A chunk that is missing fails its checksum.
const selectBlocks = `SELECT position, chunk, seal, checksum, data, inode FROM extents
	LEFT JOIN chunks ON chunks.id = +chunk LEFT JOIN contents ON contents.id = +chunk `

const (
	blockChecksumColumn = 3
	blockDataColumn     = 4
	blockInodeColumn    = 5
)

// cachesContent reports whether a file's chunks are read through the content cache. A mount's are
// not, since the kernel caches them.
func (t *transaction) cachesContent(node *inode) bool {
	return (t.cached || t.batch != nil) && t.past == nil && !node.dirty && node.size <= maxCachedFile &&
		t.view != nil && !t.view.salvaging && t.view.watch == nil
}

// readBlockChunk copies the chunk of a block into buffer, which is long enough, and returns its
// length. It reports whether the block has a chunk.
func (t *transaction) readBlockChunk(node *inode, position int64, buffer []byte) (length int, found bool) {
	if node.extents == 0 {
		return 0, false
	}
	if !t.cachesContent(node) {
		id := t.chunkAt(node, position)
		if id == 0 {
			return 0, false
		}
		return t.readChunk(id, buffer), true
	}
	if data := cachedContent.get(t.store, t.chunkNameAt(node, position)); data != nil {
		return copy(buffer, data), true
	}
	for row := range t.rows(selectBlocks+"WHERE inode = +? AND position = +?", node.id, position) {
		return t.scanBlock(row, node, buffer), true
	}
	return 0, false
}

// scanBlock copies a row's chunk into buffer, verifies it, and returns its length.
func (t *transaction) scanBlock(row *sqlite.Stmt, node *inode, buffer []byte) int {
	found := scanExtent(row, node.id)
	name := chunkName{found.chunk, row.ColumnInt64(blockChecksumColumn)}
	data := buffer[:row.ColumnBytes(blockDataColumn, buffer)]
	if checksum(data) != name.checksum {
		panic(storageFailure{damaged("chunk %d fails its checksum", name.id)})
	}
	t.cacheChunkName(node, found.position, name)
	cachedContent.offer(t.store, name, data)
	return len(data)
}

// chunkNameAt returns the chunk of a block, or no name if the content cache is unlikely to have it.
func (t *transaction) chunkNameAt(node *inode, position int64) chunkName {
	name := t.cachedChunkName(node, position)
	if name.id != 0 || !cachedContent.isWarm(t.store) {
		return name
	}
	for row := range t.rows(`SELECT position, chunk, seal, checksum FROM extents JOIN chunks ON id = +chunk
		WHERE inode = +? AND position = +?`, node.id, position) {
		name = chunkName{scanExtent(row, node.id).chunk, row.ColumnInt64(blockChecksumColumn)}
		t.cacheChunkName(node, position, name)
	}
	return name
}

func (t *transaction) cachedChunkName(node *inode, position int64) (name chunkName) {
	if t.lockCache() {
		if position < int64(len(node.chunks)) {
			name = node.chunks[position]
		}
		t.usedCache = t.usedCache || name.id != 0
		t.store.cache.mutex.Unlock()
	}
	return name
}

func (t *transaction) cacheChunkName(node *inode, position int64, name chunkName) {
	if !t.lockCache() {
		return
	}
	defer t.store.cache.mutex.Unlock()
	if node.chunks == nil {
		const nameBytes = 16
		node.chunks = make([]chunkName, blockCount(node.size))
		t.store.cache.bytes += nameBytes * len(node.chunks)
	}
	if position < int64(len(node.chunks)) {
		node.chunks[position] = name
	}
}
