package sqlfs

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"
	"zombiezen.com/go/sqlite"
)

// A seal is the checksum of a row of inodes, entries or extents, live or saved. SQLite notices a
// broken page, but not a changed value in a sound one. How seals are computed is part of the
// stored format.

// sealOf returns 32 bits of the hash of some numbers.
func sealOf(numbers ...int64) int32 {
	var buffer [16 * 8]byte
	encoded := buffer[:0]
	for _, number := range numbers {
		encoded = binary.LittleEndian.AppendUint64(encoded, uint64(number))
	}
	return int32(xxh3.Hash(encoded))
}

// seal has two halves, and the upper one covers what a listing shows, which so survives damage to
// the rest. The row's data has a checksum of its own, which is verified when it is used.
func (r *inodeRow) seal() int64 {
	rest := sealOf(r.extents, int64(r.parent), r.creator, r.writer, r.checksum, r.dataAt,
		int64(len(r.data)), checksum(r.xattrs))
	return int64(r.listedSeal(r.storedBlocks()))<<32 | int64(uint32(rest))
}

func (r *inodeRow) listedSeal(blocks int64) int32 {
	return sealOf(int64(r.id), int64(r.mode), r.links, r.uid, r.gid, r.rdev, r.generation, r.size,
		blocks, r.atime, r.mtime, r.ctime)
}

func entrySeal(place entryName, found entry) int64 {
	return int64(sealOf(int64(place.Dir), int64(xxh3.HashString(place.Name)), int64(found.ino), found.writer))
}

func extentSeal(ino Ino, found extent) int64 {
	return int64(sealOf(int64(ino), found.position, found.chunk))
}

func failInode(ino Ino) {
	panic(storageFailure{damaged("inode %d fails its checksum", ino)})
}

// scanEntry returns the entry whose inode, writer and seal are a row's first columns.
func scanEntry(row *sqlite.Stmt, place entryName) entry { return scanEntryAt(row, 0, place) }

func scanEntryAt(row *sqlite.Stmt, column int, place entryName) entry {
	found := entry{Ino(row.ColumnInt64(column)), row.ColumnInt64(column + 1)}
	if entrySeal(place, found) != row.ColumnInt64(column+2) {
		panic(storageFailure{damaged("entry %q of directory %d fails its checksum", place.Name, place.Dir)})
	}
	return found
}

// scanExtent returns the extent whose position, chunk and seal are a row's columns.
func scanExtent(row *sqlite.Stmt, ino Ino) extent {
	found, sound := readExtent(row, ino)
	if !sound {
		panic(storageFailure{damaged("block %d of inode %d fails its checksum", found.position, ino)})
	}
	return found
}

func readExtent(row *sqlite.Stmt, ino Ino) (found extent, sound bool) {
	found = extent{row.ColumnInt64(0), row.ColumnInt64(1)}
	return found, extentSeal(ino, found) == row.ColumnInt64(2)
}

// sealedTable is a table whose rows have seals.
type sealedTable struct {
	name string
	// seal computes a row's seal, with the functions of [transaction.defineSeals].
	seal string
	// subject says which row it is, for a person.
	subject string
}

const (
	sqlInodeSeal  = "inode_seal(" + inodeValues + ")"
	sqlEntrySeal  = "entry_seal(parent, name, inode, writer)"
	sqlExtentSeal = "extent_seal(inode, position, chunk)"

	sqlInodeSubject  = "printf('inode %d', id)"
	sqlEntrySubject  = "printf('entry %Q of directory %d', name, parent)"
	sqlExtentSubject = "printf('block %d of inode %d', position, inode)"
)

var sealedTables = []sealedTable{
	{"inodes", sqlInodeSeal, sqlInodeSubject},
	{"entries", sqlEntrySeal, sqlEntrySubject},
	{"extents", sqlExtentSeal, sqlExtentSubject},
	{"saved_inodes", sqlInodeSeal, "'in history, ' || " + sqlInodeSubject},
	{"saved_entries", sqlEntrySeal, "'in history, ' || " + sqlEntrySubject},
	{"saved_extents", sqlExtentSeal, "'in history, ' || " + sqlExtentSubject},
}

// defineSeals lets the connection's SQL compute seals.
func (t *transaction) defineSeals() {
	t.defineFunction("inode_seal", func(args []sqlite.Value) int64 {
		number := func(column int) int64 { return args[column].Int64() }
		row := inodeRowOf(number, args[inodeDataColumn].Blob(), args[inodeXattrsColumn].Blob())
		return row.seal()
	})
	t.defineFunction("entry_seal", func(args []sqlite.Value) int64 {
		place := entryName{Ino(args[0].Int64()), string(args[1].Blob())}
		return entrySeal(place, entry{Ino(args[2].Int64()), args[3].Int64()})
	})
	t.defineFunction("extent_seal", func(args []sqlite.Value) int64 {
		return extentSeal(Ino(args[0].Int64()), extent{args[1].Int64(), args[2].Int64()})
	})
}

func (t *transaction) defineFunction(name string, compute func([]sqlite.Value) int64) {
	must(t.conn.CreateFunction(name, &sqlite.FunctionImpl{
		NArgs:         -1,
		Deterministic: true,
		AllowIndirect: true,
		Scalar: func(_ sqlite.Context, args []sqlite.Value) (sqlite.Value, error) {
			return sqlite.IntegerValue(compute(args)), nil
		},
	}))
}

// checkSeals reports each row that fails its seal.
func (t *transaction) checkSeals(report func(string) bool) {
	t.defineSeals()
	for _, table := range sealedTables {
		query := fmt.Sprintf("SELECT %s FROM %s WHERE seal IS NOT %s", table.subject, table.name, table.seal)
		for row := range t.rows(query) {
			if !report(row.ColumnText(0) + " fails its checksum") {
				return
			}
		}
	}
}
