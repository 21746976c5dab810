package sqlfs

import (
	"iter"
	"syscall"
)

// OpenSalvaged opens for reading a regular file that Salvage has reached. It fails if the file has
// lost a block, which would otherwise read as a hole.
func (internals) OpenSalvaged(f *FS, ino Ino) (*File, error) {
	file, err := inodeView{f.forSalvage()}.Open(ino, syscall.O_RDONLY)
	if err != nil || ino.unstored() || f.snapshot != 0 {
		return file, err
	}
	err = file.inspect("open", func(t *transaction, node *inode) error {
		for range t.verifiedExtents(node) {
		}
		return nil
	})
	if err != nil {
		_ = file.Close() // it has not been written
		return nil, err
	}
	return file, nil
}

// verifiedExtents yields a file's extents, and fails unless it has as many as its inode counts.
// It looks each one up as a read does. A scan would also touch the row after the last, which may
// be on a bad page.
func (t *transaction) verifiedExtents(node *inode) iter.Seq[extent] {
	return func(yield func(extent) bool) {
		var found int64
		blocks := blockCount(node.size)
		for position := int64(0); found < node.extents && position < blocks; {
			chunk := t.chunkAt(node, position)
			if chunk == 0 {
				position = max(position+1, t.nextData(node, position))
				continue
			}
			if !yield(extent{position, chunk}) {
				return
			}
			found++
			position++
		}
		if found == node.extents && 0 < found && found < blocks { // a hole may have a row too many
			t.survives(func() { found = t.number("SELECT count(*) FROM extents WHERE inode = ?", node.id) })
		}
		if found != node.extents {
			panic(storageFailure{damaged("inode %d has %d extents, and should have %d", node.id, found, node.extents)})
		}
	}
}

// salvageChunk is readChunk for a chunk whose row in chunks may be lost. The index has its
// checksum too.
func (t *transaction) salvageChunk(id int64, buffer []byte) (length int) {
	if t.survives(func() { length = t.readStoredChunk(id, buffer) }) {
		return length
	}
	for row := range t.rows("SELECT data FROM contents WHERE id = ?", id) {
		length = row.ColumnBytes(0, buffer)
	}
	const indexed = "SELECT 1 FROM chunks INDEXED BY chunks_by_checksum WHERE checksum = ? AND id = ?"
	if length == 0 || t.number(indexed, checksum(buffer[:length]), id) == 0 {
		panic(storageFailure{damaged("chunk %d fails its checksum", id)})
	}
	return length
}
