package sqlfs

import (
	"math"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"
	"zombiezen.com/go/sqlite"
)

// inodeRow is what is stored of a file.
type inodeRow struct {
	id                                 Ino
	mode                               Mode // 0 in a saved row for "did not exist"
	links, uid, gid, rdev, generation  int64
	size, extents, atime, mtime, ctime int64
	parent                             Ino // of a directory
	creator, writer                    int64
	checksum, dataAt                   int64 // of data, and its offset in a regular file
	// data is the short end of one block, a symlink's target or a directory's attachment.
	// Neither slice is ever changed in place.
	data, xattrs []byte
}

// inode is a row in memory.
type inode struct {
	inodeRow
	block atomic.Pointer[block]
	// blockBytes is what the cache has counted for block. The cache's mutex guards it.
	blockBytes int
	// chunks names the blocks' chunks, where they are known, until the file next changes.
	// The cache's mutex guards it among readers.
	chunks []chunkName
	// source is set for a file that is not stored.
	source *sourceNode

	stored, dirty bool
	// These spare a repeated attempt to save the row for a snapshot or a command.
	savedForSnapshot, savedForCommand int64
}

const (
	inodeValues = `id, mode, links, uid, gid, rdev, generation, size, extents, atime, mtime, ctime,
		parent, creator, writer, checksum, data_at, data, xattrs`
	inodeColumns = inodeValues + ", seal"

	inodeDataColumn   = 17
	inodeXattrsColumn = 18
	inodeSealColumn   = 19
	inodeColumnCount  = 20
)

// scanInode returns a row that starts with inodeColumns, having verified its seal.
func scanInode(row *sqlite.Stmt) inodeRow {
	found := inodeRowOf(row.ColumnInt64, columnBytes(row, inodeDataColumn), columnBytes(row, inodeXattrsColumn))
	if found.seal() != row.ColumnInt64(inodeSealColumn) {
		failInode(found.id)
	}
	return found
}

func inodeRowOf(at func(column int) int64, data, xattrs []byte) inodeRow {
	return inodeRow{
		id: Ino(at(0)), mode: Mode(at(1)), links: at(2), uid: at(3), gid: at(4), rdev: at(5), generation: at(6),
		size: at(7), extents: at(8), atime: at(9), mtime: at(10), ctime: at(11), parent: Ino(at(12)),
		creator: at(13), writer: at(14), checksum: at(15), dataAt: at(16), data: data, xattrs: xattrs,
	}
}

// values returns the row as inodeColumns.
func (r *inodeRow) values() (row [inodeColumnCount]value) {
	for column, number := range [...]int64{
		int64(r.id), int64(r.mode), r.links, r.uid, r.gid, r.rdev, r.generation, r.size, r.extents,
		r.atime, r.mtime, r.ctime, int64(r.parent), r.creator, r.writer, r.checksum, r.dataAt,
	} {
		row[column] = numberValue(number)
	}
	row[inodeDataColumn] = blobValue(r.data)
	row[inodeXattrsColumn] = blobValue(r.xattrs)
	row[inodeSealColumn] = numberValue(r.seal())
	return row
}

// inode returns a file as the transaction sees it.
func (t *transaction) inode(ino Ino) (*inode, error) {
	if ino.unstored() {
		return t.unstoredInode(ino)
	}
	if node := t.storedInode(ino); node != nil {
		return node, nil
	}
	return nil, syscall.ENOENT
}

func (t *transaction) storedInode(ino Ino) *inode {
	if t.past != nil {
		if node, saved := t.pastInode(ino); saved {
			return node
		}
	}
	node, known := t.cachedInode(ino)
	if known {
		return node
	}
	for row := range t.rows("SELECT * FROM inodes WHERE id = ?", ino) {
		node = &inode{inodeRow: scanInode(row), stored: true}
	}
	t.cacheInode(ino, node)
	return node
}

// mustInode returns a file that an entry names.
func (t *transaction) mustInode(ino Ino) *inode {
	node := t.storedInode(ino)
	if node == nil {
		panic(storageFailure{damaged("inode %d is missing", ino)})
	}
	return node
}

// newInode makes a file that has no name yet.
func (t *transaction) newInode(node Node) *inode {
	t.noteNamer()
	stamp, ino := t.stamp(), t.takeNumber()
	made := t.addInode(inodeRow{
		id: ino, mode: node.Mode, uid: int64(node.UID), gid: int64(node.GID), rdev: int64(node.Rdev),
		atime: t.now, mtime: t.now, ctime: t.now, creator: stamp, writer: stamp,
	})
	if node.Mode.IsSymlink() {
		t.setData(made, []byte(node.Target), 0)
		made.size = int64(len(node.Target))
	} else if node.Mode.IsDir() {
		t.cacheNewDirectory(ino)
	}
	return made
}

// takeNumber returns a new inode number. A lower layer takes them from the shared counter with no lock.
func (t *transaction) takeNumber() Ino {
	state, shared := t.batch.state, &t.store.side.NextInode
	for {
		seen := shared.Load()
		ino := max(state.nextInode, Ino(seen))
		if shared.CompareAndSwap(seen, uint64(ino+1)) {
			state.nextInode = ino + 1
			return ino
		}
	}
}

func (t *transaction) addInode(row inodeRow) *inode {
	node := &inode{inodeRow: row}
	t.batch.state.inodes++
	t.charge(row.cost())
	t.cacheInode(row.id, node)
	t.markDirty(node)
	return node
}

// deleteInode removes a file that has no name and no opener.
func (t *transaction) deleteInode(node *inode) {
	t.touch(node)
	t.dropBlock(node)
	t.removeExtents(node, 0, math.MaxInt64)
	if node.stored {
		t.exec("DELETE FROM inodes WHERE id = ?", node.id)
	}
	node.dirty = false
	t.batch.state.inodes--
	t.charge(-node.cost())
	t.cacheInode(node.id, nil)
}

// touch comes before a change to a file's link count or change time, which undo never minds.
// Any other change needs [transaction.claim].
func (t *transaction) touch(node *inode) {
	if current := node.block.Load(); current != nil && current.writer != nil && current.writer != t.writer {
		t.flushBlock(node)
	}
	t.saveInodeForSnapshot(node)
	t.markDirty(node)
	t.noteStale(node.id, "")
	node.ctime = t.now
}

func (t *transaction) markDirty(node *inode) {
	if !node.dirty {
		node.dirty = true
		node.chunks = nil
		t.batch.dirty = append(t.batch.dirty, node)
		t.countChangedRows(1)
	}
	t.batch.changed = true
}

// flushRows hands SQLite what the batch holds in memory.
func (t *transaction) flushRows() {
	for _, node := range t.batch.dirty {
		if !node.dirty {
			continue
		}
		t.flushBlock(node)
		row := node.values()
		t.insert(inodeInsertion, row[:]...)
		node.dirty, node.stored = false, true
	}
	t.batch.dirty = nil
	t.flushReferences()
	t.insertAllWaiting()
}

func (t *transaction) setData(node *inode, data []byte, offset int64) {
	t.charge(int64(len(data) - len(node.data)))
	node.data, node.checksum, node.dataAt = data, 0, 0
	if len(data) > 0 {
		node.checksum, node.dataAt = checksum(data), offset
	}
}

// dataIn reports whether the row's data belongs to a block from one position up to another.
func (r *inodeRow) dataIn(from, to int64) bool {
	return len(r.data) > 0 && from <= r.dataAt/chunkSize && r.dataAt/chunkSize < to
}

func checksum(data []byte) int64 { return int64(xxh3.Hash(data)) }

// verifiedData returns the row's data, having checked it.
func (r *inodeRow) verifiedData() []byte {
	if len(r.data) > 0 && checksum(r.data) != r.checksum {
		panic(storageFailure{damaged("the content of inode %d fails its checksum", r.id)})
	}
	return r.data
}

const (
	sectorSize    = 512
	blockUnit     = 4096
	directorySize = 4096
)

func (n *inode) attr() Attr {
	attr := Attr{
		Ino: n.id, Mode: n.mode, Links: uint32(n.links), UID: uint32(n.uid), GID: uint32(n.gid),
		Rdev: uint32(n.rdev), Generation: uint32(n.generation), Size: n.size, marks: n.marks(),
		Atime: time.Unix(0, n.atime), Mtime: time.Unix(0, n.mtime), Ctime: time.Unix(0, n.ctime),
	}
	var held int64
	blocks, current := n.storedBlocks(), n.block.Load()
	switch {
	case n.mode.IsDir():
		attr.Size, held = directorySize, directorySize
	case n.source != nil:
		held = n.size
	case n.mode.IsRegular():
		if current != nil && current.writer != nil && current.fillsHole {
			blocks++
		}
		held = min(blocks*chunkSize, n.size)
	}
	attr.Blocks = (held + blockUnit - 1) / blockUnit * (blockUnit / sectorSize)
	return attr
}

// nanoseconds returns a time as it is stored, which holds the years 1678 to 2262.
func nanoseconds(moment time.Time) int64 { return int64(moment.Sub(time.Unix(0, 0))) }
