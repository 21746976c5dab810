package sqlfs

import (
	"math"

	"zombiezen.com/go/sqlite"
)

// maxListedBytes is the most that one listing adds to the cache. A larger one is read each time.
const maxListedBytes = cacheLimit / 2

// list returns a stored directory's entries after a name, in order. A limit of 0 means all.
func (t *transaction) list(dir Ino, after string, limit int) []Entry {
	if limit <= 0 {
		limit = math.MaxInt
	}
	if t.past != nil {
		return t.pastList(dir, after, limit)
	}
	if entries, known := t.cachedListing(dir, after, limit); known {
		return entries
	}
	return t.readListing(dir, after, limit)
}

// readListing reads and caches whole rows, since whoever lists a directory is likely to use its files next.
func (t *transaction) readListing(dir Ino, after string, limit int) (entries []Entry) {
	const entryColumn, nameColumn = inodeColumnCount, inodeColumnCount + 3
	// The files are described at the end, when their number is known, unless they are not to be cached.
	var names []namedEntry
	var nodes []*inode
	cacheable, size := true, 0
	for row := range t.rows(`SELECT inodes.*, inode, entries.writer, entries.seal, name
		FROM entries LEFT JOIN inodes ON id = +inode WHERE entries.parent = +? AND name > +? ORDER BY name`, dir, after) {
		name := row.ColumnText(nameColumn)
		found := scanEntryAt(row, entryColumn, entryName{dir, name})
		node, sound := t.listedInode(row, found.ino)
		size += node.cachedBytes()
		cacheable = cacheable && sound && size <= maxListedBytes
		if cacheable {
			names = append(names, namedEntry{name, found})
			nodes = append(nodes, node)
		} else {
			entries = append(entries, Entry{name, node.attr()})
		}
		if len(names)+len(entries) == limit {
			break
		}
	}
	count := len(names) + len(entries)
	t.cacheListedInodes(nodes)
	if cacheable && after == "" && count < limit {
		t.cacheListing(dir, names)
	}
	if count == 0 {
		return nil
	}
	all := make([]Entry, len(names), count)
	for i, node := range nodes {
		all[i] = Entry{names[i].name, node.attr()}
	}
	return append(all, entries...)
}

// listedInode returns the file in a row of a listing. If it is not sound, only its attributes are right.
func (t *transaction) listedInode(row *sqlite.Stmt, ino Ino) (node *inode, sound bool) {
	if t.batch != nil { // the row is out of date, or missing, for a file that the batch has changed
		if node, _ := t.cachedInode(ino); node != nil {
			return node, true
		}
	}
	node = &inode{stored: true}
	node.inodeRow = inodeRowOf(row.ColumnInt64, columnBytes(row, inodeDataColumn), columnBytes(row, inodeXattrsColumn))
	if node.mode == 0 {
		panic(storageFailure{damaged("inode %d is missing", ino)})
	}
	computed, stored := node.seal(), row.ColumnInt64(inodeSealColumn)
	if computed>>32 != stored>>32 {
		failInode(ino)
	}
	return node, computed == stored
}
