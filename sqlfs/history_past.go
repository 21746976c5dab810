package sqlfs

import (
	"maps"
	"math"
	"slices"
)

// past is an earlier state of the files. A row is as the first of the owners saved it, or else
// as it is now.
type past struct {
	owners []int64
	// limit is the first inode that did not exist yet.
	limit Ino
	// names holds the saved entries by inode. It is filled when first needed.
	names map[Ino][]entryName
}

func pastOf(owners ...int64) *past { return &past{owners: owners, limit: math.MaxInt64} }

// in runs do as if at another time. A nil past is the present.
func (t *transaction) in(other *past, do func()) {
	defer func(current *past) { t.past = current }(t.past)
	t.past = other
	do()
}

func (t *transaction) pastInode(ino Ino) (node *inode, saved bool) {
	if ino >= t.past.limit {
		return nil, true
	}
	for _, owner := range t.past.owners {
		row, ok := t.savedInode(owner, ino)
		if ok && row.mode != 0 {
			return &inode{inodeRow: row.inodeRow}, true
		}
		if ok {
			return nil, true
		}
	}
	return nil, false
}

func (t *transaction) pastEntry(name entryName) (entry, bool) {
	for _, owner := range t.past.owners {
		for row := range t.rows("SELECT inode, writer, seal FROM saved_entries WHERE owner = ? AND parent = ? AND name = ?",
			owner, name.Dir, name.Name) {
			return scanEntry(row, name), true
		}
	}
	return entry{}, false
}

func (t *transaction) pastChunk(ino Ino, position int64) (chunk int64, saved bool) {
	for _, owner := range t.past.owners {
		for row := range t.rows(`SELECT position, chunk, seal FROM saved_extents
			WHERE owner = ? AND inode = ? AND position = ?`, owner, ino, position) {
			return scanExtent(row, ino).chunk, true
		}
	}
	return 0, false
}

// pastList merges the live and the saved names, a page at a time.
func (t *transaction) pastList(dir Ino, after string, limit int) (entries []Entry) {
	const pageLength = 1024
	for len(entries) < limit {
		candidates := map[string]bool{}
		gather := func(sql string, args ...any) {
			count := 0
			for row := range t.rows(sql, args...) {
				candidates[row.ColumnText(0)] = true
				if count++; count == pageLength {
					break
				}
			}
		}
		gather("SELECT name FROM entries WHERE parent = ? AND name > ? ORDER BY name", dir, after)
		for _, owner := range t.past.owners {
			gather("SELECT name FROM saved_entries WHERE owner = ? AND parent = ? AND name > ? ORDER BY name",
				owner, dir, after)
		}
		names := slices.Sorted(maps.Keys(candidates))
		for _, after = range names[:min(len(names), pageLength)] {
			if ino := t.entry(entryName{dir, after}).ino; ino != 0 && len(entries) < limit {
				if node := t.storedInode(ino); node != nil {
					entries = append(entries, Entry{after, node.attr()})
				}
			}
		}
		if len(names) < pageLength {
			break
		}
	}
	return entries
}

// pastNames returns the places that named a file, given those that name it now.
func (t *transaction) pastNames(ino Ino, live []entryName) []entryName {
	if t.past.names == nil {
		t.past.names = map[Ino][]entryName{}
		for _, saved := range t.savedEntries(t.past.owners...) {
			t.past.names[saved.ino] = append(t.past.names[saved.ino], saved.entryName)
		}
	}
	return append(slices.DeleteFunc(live, func(name entryName) bool {
		_, saved := t.pastEntry(name)
		return saved
	}), t.past.names[ino]...)
}

// savedEntry is a row of history.
type savedEntry struct {
	entryName
	entry
	claim, stamp int64
}

// savedEntries returns the entries that the owners saved, each as the first of them did.
func (t *transaction) savedEntries(owners ...int64) (entries []savedEntry) {
	seen := map[entryName]bool{}
	for _, owner := range owners {
		for row := range t.rows(
			"SELECT inode, writer, seal, parent, name, claim, stamp FROM saved_entries WHERE owner = ?", owner) {
			at := row.ColumnInt64
			name := entryName{Ino(at(3)), row.ColumnText(4)}
			if !seen[name] {
				entries = append(entries, savedEntry{name, scanEntry(row, name), at(5), at(6)})
			}
			if len(owners) > 1 {
				seen[name] = true
			}
		}
	}
	return entries
}

// allSavedInodes is savedEntries for inodes.
func (t *transaction) allSavedInodes(owners ...int64) (inodes []savedInode) {
	seen := map[Ino]bool{}
	for _, owner := range owners {
		for _, row := range t.savedInodes(selectSavedInodes, owner) {
			if !seen[row.id] {
				seen[row.id] = true
				inodes = append(inodes, row)
			}
		}
	}
	return inodes
}

// savedPositions returns the blocks of a file that any of the owners saved.
func (t *transaction) savedPositions(ino Ino, owners []int64) (positions []int64) {
	for _, owner := range owners {
		for row := range t.rows("SELECT position, chunk, seal FROM saved_extents WHERE owner = ? AND inode = ?", owner, ino) {
			positions = append(positions, scanExtent(row, ino).position)
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}
