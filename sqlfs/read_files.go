package sqlfs

import (
	"cmp"
	"slices"
)

// ReadFiles reads whole files into buffer at one moment, which costs much less than opening each.
// A file's content is nil if it is gone, is not a stored regular file, or does not fit.
func (n inodeView) ReadFiles(inos []Ino, buffer []byte) (contents [][]byte, err error) {
	err = n.view.read(func(t *transaction) error {
		contents = make([][]byte, len(inos))
		reads := make([]wholeRead, 0, len(inos))
		free := buffer
		for i, ino := range inos {
			node, err := t.inode(ino)
			if err == nil && node.mode.IsRegular() && node.source == nil && node.size <= int64(len(free)) {
				contents[i] = free[:node.size:node.size]
				free = free[node.size:]
				reads = append(reads, wholeRead{node: node, content: contents[i]})
			}
		}
		t.readWhole(reads)
		return nil
	})
	return contents, err
}

// wholeRead is a file, and the place for its content.
type wholeRead struct {
	node    *inode
	content []byte
	// blocks counts those that have been read.
	blocks int64
}

// readWhole makes one query for each run of consecutive inodes, as the files of a directory often are.
func (t *transaction) readWhole(reads []wholeRead) {
	if !cachedContent.isWarm(t.store) {
		slices.SortFunc(reads, func(a, b wholeRead) int { return cmp.Compare(a.node.id, b.node.id) })
		for rest := reads; len(rest) > 0; {
			length := 0
			for length < len(rest) && rest[length].node.id == rest[0].node.id+Ino(length) && t.joinsRun(rest[length].node) {
				length++
			}
			t.readRun(rest[:length])
			rest = rest[max(length, 1):]
		}
	}
	for _, read := range reads {
		if read.blocks != blockCount(read.node.size) {
			t.readAt(read.node, read.content, 0)
		}
	}
}

// joinsRun reports whether a file has no chunks, or is nothing but chunks that have not been read lately.
func (t *transaction) joinsRun(node *inode) bool {
	if !t.cachesContent(node) {
		return false
	}
	return node.extents == 0 || len(node.data) == 0 && node.hasNoHole() && t.cachedChunkName(node, 0).id == 0
}

func (t *transaction) readRun(run []wholeRead) {
	if !slices.ContainsFunc(run, func(read wholeRead) bool { return read.node.extents > 0 }) {
		return
	}
	first, last := run[0].node.id, run[len(run)-1].node.id
	for row := range t.rows(selectBlocks+"WHERE inode BETWEEN +? AND +?", first, last) {
		ino := Ino(row.ColumnInt64(blockInodeColumn))
		position := scanExtent(row, ino).position
		if ino < first || ino > last || position >= blockCount(run[ino-first].node.size) {
			panic(storageFailure{damaged("block %d of inode %d is out of place", position, ino)})
		}
		read := &run[ino-first]
		block := read.content[position*chunkSize:][:read.node.blockLength(position)]
		clear(block[t.scanBlock(row, read.node, block):])
		read.blocks++
	}
}
