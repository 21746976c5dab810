package sqlfs

// History is the old values of rows, each saved under an owner on its first change.
//
// A snapshot's owner is its negated id, and only the latest snapshot gathers rows. A command has
// two owners: one for the rows as it found them, and one for the files as it left them.

func snapshotOwner(id int64) int64 { return -id }
func beforeOwner(id int64) int64   { return 2 * id }
func afterOwner(id int64) int64    { return 2*id + 1 }

// A command's claim on a row that it saved.
const (
	// claimTimes is on a directory whose times alone it changed. It never conflicts.
	claimTimes int64 = iota
	claimFull
	// claimContested says that another writer changed the row between two of its changes.
	claimContested
)

// stampGone is the stamp of a row that a command left deleted. Any other saved row's stamp is the
// writer that the live row must still have for undo to go ahead.
const stampGone int64 = 0

// stamp returns the number that marks the rows which this writer changes. A writer that is not
// a command gets a negative one, which differs from any given before the latest command.
func (t *transaction) stamp() int64 {
	if recording := t.writer.recording; recording != nil && !recording.finished {
		return t.register(recording)
	}
	return -t.batch.state.nextCommand
}

// historyOwner returns the owner under which this writer saves rows, or 0 if it saves none.
func (t *transaction) historyOwner() int64 {
	id := t.stamp()
	if id < 0 {
		return 0
	}
	kept, known := t.batch.state.kept[id]
	if !known {
		kept = t.number("SELECT kept FROM commands WHERE id = ?", id) == 1
		t.batch.state.kept[id] = kept
	}
	if !kept {
		return 0
	}
	return beforeOwner(id)
}

// saveInode saves a row unless the owner has it, and reports whether it did.
func (t *transaction) saveInode(owner int64, row *inodeRow, claim, stamp int64) bool {
	values := savedInodeValues(owner, row, claim, stamp)
	saved := t.insertNow(savedInodeInsertion, values[:]...)
	if saved {
		t.charge(row.cost())
	}
	return saved
}

// savedInodeValues returns a row of saved_inodes, whose seal is its last column.
func savedInodeValues(owner int64, row *inodeRow, claim, stamp int64) (saved [savedInodeColumnCount]value) {
	live := row.values()
	saved[0] = numberValue(owner)
	copied := copy(saved[1:], live[:inodeSealColumn])
	copy(saved[1+copied:], []value{numberValue(claim), numberValue(stamp), live[inodeSealColumn]})
	return saved
}

// savedInode is a row of history.
type savedInode struct {
	inodeRow
	claim, stamp int64
}

const savedInodeColumnCount = inodeColumnCount + 3

const selectSavedInodes = "SELECT " + inodeColumns + ", claim, stamp FROM saved_inodes WHERE owner = ?"

func (t *transaction) savedInodes(sql string, args ...any) (rows []savedInode) {
	for row := range t.rows(sql, args...) {
		rows = append(rows,
			savedInode{scanInode(row), row.ColumnInt64(inodeColumnCount), row.ColumnInt64(inodeColumnCount + 1)})
	}
	return rows
}

func (t *transaction) savedInode(owner int64, ino Ino) (savedInode, bool) {
	for _, row := range t.savedInodes(selectSavedInodes+" AND id = ?", owner, ino) {
		return row, true
	}
	return savedInode{}, false
}

func (t *transaction) saveInodeForSnapshot(node *inode) {
	if state := t.batch.state; node.id < state.snapshotLimit && node.savedForSnapshot != state.snapshot {
		t.saveInode(snapshotOwner(state.snapshot), &node.inodeRow, claimFull, stampGone)
		node.savedForSnapshot = state.snapshot
	}
}

// touchTimes comes before a change to a directory's entries or times.
func (t *transaction) touchTimes(dir *inode) {
	owner, stamp := t.historyOwner(), t.stamp()
	if owner != 0 && dir.creator != stamp && dir.writer != stamp && dir.savedForCommand != stamp {
		t.saveInode(owner, &dir.inodeRow, claimTimes, stamp)
		dir.savedForCommand = stamp
	}
	t.touch(dir)
}

// claim comes before a change to a file, and makes this writer its last.
func (t *transaction) claim(node *inode) { t.claimAs(node, t.stamp()) }

// claimRemoval is claim for a file that has lost its last name.
func (t *transaction) claimRemoval(node *inode) { t.claimAs(node, stampGone) }

func (t *transaction) claimAs(node *inode, left int64) {
	t.touch(node)
	owner, stamp := t.historyOwner(), t.stamp()
	switch {
	case owner == 0 || node.writer == stamp && (left == stamp || node.creator == stamp):
	case node.links == 0 && left != stampGone: // an orphan is no part of any tree
		return
	case node.writer == stamp:
		t.restamp(owner, node.id, left)
	case node.creator == stamp:
		// What a command made needs no saved row, until another writer has a hand in it.
		t.saveInode(owner, &inodeRow{id: node.id}, claimContested, left)
	case !t.saveInode(owner, &node.inodeRow, claimFull, left):
		t.claimAgain(owner, node, left)
	}
	node.writer = stamp
}

func (t *transaction) restamp(owner int64, ino Ino, stamp int64) {
	t.exec("UPDATE saved_inodes SET stamp = ? WHERE owner = ? AND id = ?", stamp, owner, ino)
}

// claimAgain claims a row that the command has saved, though it is not the last writer.
func (t *transaction) claimAgain(owner int64, node *inode, left int64) {
	saved, _ := t.savedInode(owner, node.id)
	if saved.claim != claimTimes {
		t.exec("UPDATE saved_inodes SET claim = ?, stamp = ? WHERE owner = ? AND id = ?",
			claimContested, left, owner, node.id)
		return
	}
	t.exec("DELETE FROM saved_inodes WHERE owner = ? AND id = ?", owner, node.id)
	t.charge(-saved.cost())
	row := node.inodeRow
	row.atime, row.mtime = saved.atime, saved.mtime
	t.saveInode(owner, &row, claimFull, left)
}

func (t *transaction) insertSavedEntry(owner int64, place entryName, old entry, stamp int64) bool {
	saved := t.insertNow(savedEntryInsertion, savedEntryValues(owner, place, old, stamp)...)
	if saved {
		t.charge(entryCost(place.Name))
	}
	return saved
}

func savedEntryValues(owner int64, place entryName, old entry, stamp int64) []value {
	return []value{
		numberValue(owner), numberValue(place.Dir), textValue(place.Name), numberValue(old.ino),
		numberValue(old.writer), numberValue(claimFull), numberValue(stamp), numberValue(entrySeal(place, old)),
	}
}

// saveEntry comes before a change to an entry.
func (t *transaction) saveEntry(dir *inode, place entryName, before, after entry) {
	if snapshot := t.batch.state.snapshot; snapshot != 0 {
		t.saveEntryAs(snapshotOwner(snapshot), place, before, after, false)
	}
	owner := t.historyOwner()
	if owner == 0 {
		return
	}
	if before.ino == 0 && after.ino != 0 && t.hasNamedAlone(dir) {
		t.insert(savedEntryInsertion, savedEntryValues(owner, place, before, after.writer)...)
		t.charge(entryCost(place.Name))
		return
	}
	t.saveEntryAs(owner, place, before, after, true)
}

// noteNamer comes before a writer makes a file, or changes an entry.
func (t *transaction) noteNamer() {
	if state := t.batch.state; state.namer != t.stamp() {
		state.namer = t.stamp()
		state.namerSince = state.nextInode
	}
}

// hasNamedAlone reports whether this command made a directory, and nobody else has changed an entry
// since. It then has no saved row for any name that is free there.
func (t *transaction) hasNamedAlone(dir *inode) bool {
	state := t.batch.state
	return state.namer == t.stamp() && dir.creator == t.stamp() && dir.id >= state.namerSince
}

func (t *transaction) saveEntryAs(owner int64, place entryName, before, after entry, forCommand bool) {
	// A name that came and went, as a lock file's does, leaves no trace.
	if after.ino == 0 && (!forCommand || before.writer == t.stamp()) &&
		t.exec("DELETE FROM saved_entries WHERE owner = ? AND parent = ? AND name = ? AND inode = 0 AND claim = ?",
			owner, place.Dir, place.Name, claimFull) {
		t.charge(-entryCost(place.Name))
	} else if !t.insertSavedEntry(owner, place, before, after.writer) && forCommand {
		t.exec(`UPDATE saved_entries SET claim = iif(stamp = ?, claim, ?), stamp = ?
			WHERE owner = ? AND parent = ? AND name = ?`,
			before.writer, claimContested, after.writer, owner, place.Dir, place.Name)
	}
}

// saveExtent comes before a change to an extent. It returns how many references to the old chunk
// history has gained, which the caller adds.
func (t *transaction) saveExtent(node *inode, old extent) (saves int64) {
	if state := t.batch.state; node.id < state.snapshotLimit {
		saves += t.insertSavedExtent(snapshotOwner(state.snapshot), node.id, old)
	}
	if owner := t.historyOwner(); owner != 0 && node.creator != t.stamp() && node.writer == t.stamp() {
		saves += t.insertSavedExtent(owner, node.id, old)
	}
	return saves
}

func (t *transaction) insertSavedExtent(owner int64, ino Ino, old extent) int64 {
	if !t.insertNow(savedExtentInsertion, savedExtentValues(owner, ino, old)...) {
		return 0
	}
	t.charge(extentCost)
	return 1
}

func savedExtentValues(owner int64, ino Ino, old extent) []value {
	return []value{
		numberValue(owner), numberValue(ino), numberValue(old.position), numberValue(old.chunk),
		numberValue(extentSeal(ino, old)),
	}
}

// dropSaved deletes an owner's rows.
func (t *transaction) dropSaved(owner int64) {
	for row := range t.rows("SELECT position, chunk, seal, inode FROM saved_extents WHERE owner = ?", owner) {
		// A damaged row may name a live file's chunk. Its own is better left behind.
		if saved, sound := readExtent(row, Ino(row.ColumnInt64(3))); sound {
			t.referChunk(saved.chunk, -1)
		}
		t.charge(-extentCost)
	}
	t.charge(-t.savedNameAndInodeBytes(owner))
	t.exec("DELETE FROM saved_extents WHERE owner = ?", owner)
	t.exec("DELETE FROM saved_inodes WHERE owner = ?", owner)
	t.exec("DELETE FROM saved_entries WHERE owner = ?", owner)
}
