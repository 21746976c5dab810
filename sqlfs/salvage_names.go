package sqlfs

import (
	"maps"
	"slices"
	"strings"
)

// foundName is a name in a directory that may be damaged.
type foundName struct {
	entryName
	ino Ino
	// inTable says that a sound row of entries has the name, and not just the index.
	inTable bool
	// failure is set if the name is known, but not which file it leads to.
	failure error
}

// nameFinder lists the directories of a damaged workspace. Each name is stored twice, in entries
// and in the index entries_by_inode. The index has no seals and is not ordered by directory, so it
// is read only where the table fails.
type nameFinder struct {
	counted bool
	// rowsMissing says that the table has fewer rows than the index, though no page of it fails.
	rowsMissing bool
	index       *nameIndex // nil until it is needed
}

// in returns the names in a directory in order, and whether they are surely all.
func (f *nameFinder) in(t *transaction, dir Ino) (names []foundName, complete bool) {
	if !f.counted {
		f.counted = true
		t.survives(func() {
			f.rowsMissing = t.number("SELECT count(*) FROM entries NOT INDEXED") <
				t.number("SELECT count(*) FROM entries INDEXED BY entries_by_inode")
		})
	}
	table := &tableScan{dir: dir}
	finished := t.survives(func() {
		table.read(t, "parent >= ? ORDER BY parent, name", dir)
		table.read(t, "parent < ? ORDER BY parent DESC, name DESC", dir)
	})
	if finished && len(table.unsound) == 0 && !f.rowsMissing {
		return table.sound, true
	}
	// The rows after a bad page are reached from the other end.
	t.survives(func() { table.read(t, "parent <= ? ORDER BY parent DESC, name DESC", dir) })
	if f.index == nil {
		f.index = t.readNameIndex()
	}
	return table.merge(f.index.names[dir]), f.index.complete
}

// tableScan holds what the entries table says of one directory.
type tableScan struct {
	dir            Ino
	sound, unsound []foundName
}

// read gathers rows until it meets a sound one of another directory. A row with a changed key can
// end a range early, or misdirect the search for its start. So a range is known to be whole only
// when the rows on both sides of it are sound.
func (s *tableScan) read(t *transaction, condition string, dir Ino) {
	for row := range t.rows("SELECT parent, name, inode, writer, seal FROM entries WHERE "+condition, dir) {
		at := entryName{Ino(row.ColumnInt64(0)), row.ColumnText(1)}
		name := foundName{entryName: at, ino: Ino(row.ColumnInt64(2))}
		if entrySeal(name.entryName, entry{name.ino, row.ColumnInt64(3)}) != row.ColumnInt64(4) || !name.isValid() {
			s.unsound = append(s.unsound, name)
			continue
		}
		if name.Dir != s.dir {
			return
		}
		name.inTable = true
		s.sound = append(s.sound, name)
	}
}

// merge adds the index's names to the table's.
func (s *tableScan) merge(indexed []foundName) []foundName {
	merged := map[string]foundName{}
	for _, name := range indexed {
		// Where the index repeats a row that fails its seal, it may repeat the fault.
		if slices.Contains(s.unsound, name) {
			name.failure = damaged("its directory entry fails its checksum")
		}
		merged[name.Name] = name
	}
	for _, name := range s.sound {
		merged[name.Name] = name
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b foundName) int {
		return strings.Compare(a.Name, b.Name)
	})
}

func (n entryName) isValid() bool {
	return n.Name != "" && n.Name != "." && n.Name != ".." &&
		len(n.Name) <= MaxName && !strings.ContainsAny(n.Name, "/\x00")
}

// nameIndex holds what can be read of entries_by_inode, by directory.
type nameIndex struct {
	names    map[Ino][]foundName
	complete bool
}

// readNameIndex reads the index from its start. After a bad page it tries ever higher inodes until
// one is on a page that reads, and goes on in both directions from there.
func (t *transaction) readNameIndex() *nameIndex {
	index := &nameIndex{names: map[Ino][]foundName{}, complete: true}
	var reached Ino
	for from := Ino(0); from < unstoredBit; from += 1 + (from-reached)/16 {
		var last Ino
		finished := t.survives(func() { index.read(t, "inode >= ? ORDER BY inode", from, &last) })
		if from > 0 && (finished || last != 0) {
			t.survives(func() { index.read(t, "inode < ? ORDER BY inode DESC", from, new(Ino)) })
		}
		if finished {
			break
		}
		index.complete = false
		if last >= from {
			from = last
			reached = last
		}
	}
	return index
}

// read gathers rows, and leaves the inode of the latest in last.
func (x *nameIndex) read(t *transaction, condition string, from Ino, last *Ino) {
	for row := range t.rows("SELECT parent, name, inode FROM entries WHERE "+condition, from) {
		at := entryName{Ino(row.ColumnInt64(0)), row.ColumnText(1)}
		name := foundName{entryName: at, ino: Ino(row.ColumnInt64(2))}
		if !name.isValid() {
			x.complete = false
			continue
		}
		x.names[name.Dir] = append(x.names[name.Dir], name)
		*last = name.ino
	}
}
