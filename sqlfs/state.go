package sqlfs

// state is the workspace's one row of counters, and what else every write needs to know.
type state struct {
	counters
	stored counters // as the row has them

	// The latest snapshot, or 0, and the first inode made after it.
	snapshot      int64
	snapshotLimit Ino
	// kept remembers whether each running command still has its history.
	kept map[int64]bool
}

type counters struct {
	quota, used, inodes       int64
	nextInode                 Ino
	nextCommand, nextSnapshot int64
}

func (t *transaction) loadCounters() counters {
	for row := range t.rows("SELECT quota, used, inodes, next_inode, next_command, next_snapshot FROM workspace") {
		return counters{
			quota: row.ColumnInt64(0), used: row.ColumnInt64(1), inodes: row.ColumnInt64(2),
			nextInode: Ino(row.ColumnInt64(3)), nextCommand: row.ColumnInt64(4), nextSnapshot: row.ColumnInt64(5),
		}
	}
	panic(storageFailure{damaged("its counters are missing")})
}

func (t *transaction) loadState() *state {
	loaded := t.loadCounters()
	current := &state{counters: loaded, stored: loaded, kept: map[int64]bool{}}
	t.findLatestSnapshot(current)
	return current
}

func (t *transaction) findLatestSnapshot(current *state) {
	current.snapshot, current.snapshotLimit = 0, 0
	for row := range t.rows("SELECT id, next_inode FROM snapshots ORDER BY id DESC LIMIT 1") {
		current.snapshot, current.snapshotLimit = row.ColumnInt64(0), Ino(row.ColumnInt64(1))
	}
}

func (t *transaction) saveState() {
	if s := t.batch.state; s.counters != s.stored {
		t.exec(`UPDATE workspace SET quota = ?, used = ?, inodes = ?, next_inode = ?, next_command = ?,
			next_snapshot = ? WHERE id = 1`, s.quota, s.used, s.inodes, s.nextInode, s.nextCommand, s.nextSnapshot)
		s.stored = s.counters
	}
}
