package sqlfs

import (
	"bytes"
	"cmp"
	"sync"
)

const (
	// chunkSize is the length of a block of a file. A chunk may be shorter: zeros follow it.
	chunkSize = 64 << 10
	// The inode's row holds a first block of up to inlineSize, or as much that was appended to a chunk.
	inlineSize = 1024
)

var blockBuffers = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// storeChunk returns a chunk that holds data, with one more reference. Chunks never change, so
// equal ones are shared.
func (t *transaction) storeChunk(data []byte) int64 {
	sum := checksum(data)
	if id := t.number("SELECT id FROM chunks WHERE checksum = ?", sum); id != 0 && t.chunkHolds(id, data) {
		t.referChunk(id, 1)
		return id
	}
	t.exec("INSERT INTO chunks VALUES(NULL, ?, ?, 1)", sum, int64(len(data)))
	id := t.conn.LastInsertRowID()
	t.putContent(id, data)
	t.store.newContent += len(data)
	t.charge(chunkCost + int64(len(data)))
	return id
}

// putContent writes long data through the blob API, as the driver binds a byte at a time.
func (t *transaction) putContent(id int64, data []byte) {
	if len(data) < 2*pageSize {
		t.exec("INSERT INTO contents VALUES(?, ?)", id, data)
		return
	}
	t.exec("INSERT INTO contents VALUES(?, zeroblob(?))", id, int64(len(data)))
	blob, err := t.conn.OpenBlob("", "contents", "data", id, true)
	must(err)
	_, err = blob.Write(data)
	must(cmp.Or(err, blob.Close()))
}

func (t *transaction) chunkHolds(id int64, data []byte) bool {
	buffer := blockBuffers.Get().(*[chunkSize]byte)
	defer blockBuffers.Put(buffer)
	for row := range t.rows("SELECT data FROM contents WHERE id = ?", id) {
		return bytes.Equal(buffer[:row.ColumnBytes(0, buffer[:])], data)
	}
	return false
}

// readChunk copies a chunk into buffer, which is long enough, and returns its length.
func (t *transaction) readChunk(id int64, buffer []byte) int {
	if t.view != nil && t.view.salvaging {
		return t.salvageChunk(id, buffer)
	}
	return t.readStoredChunk(id, buffer)
}

func (t *transaction) readStoredChunk(id int64, buffer []byte) int {
	for row := range t.rows("SELECT data, checksum FROM contents JOIN chunks USING(id) WHERE id = +?", id) {
		if length := row.ColumnBytes(0, buffer); checksum(buffer[:length]) == row.ColumnInt64(1) {
			return length
		}
	}
	panic(storageFailure{damaged("chunk %d fails its checksum", id)})
}
