package sqlfs

import "github.com/computerfs/computerfs/sqlfs/internal/dbfile"

// state is the workspace's one row of counters, and what else every write needs to know.
type state struct {
	counters
	label dbfile.Label

	// The latest snapshot, or 0, and the first inode made after it.
	snapshot      int64
	snapshotLimit Ino
	// kept remembers whether each running command still has its history.
	kept map[int64]bool
	// namer is the stamp of the only writer that has changed an entry since the inode namerSince was made.
	namer      int64
	namerSince Ino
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
	current := &state{counters: t.loadCounters(), label: t.loadLabel(), kept: map[int64]bool{}}
	t.findLatestSnapshot(current)
	return current
}

func (t *transaction) findLatestSnapshot(current *state) {
	current.snapshot, current.snapshotLimit = 0, 0
	for row := range t.rows("SELECT id, next_inode FROM snapshots ORDER BY id DESC LIMIT 1") {
		current.snapshot, current.snapshotLimit = row.ColumnInt64(0), Ino(row.ColumnInt64(1))
	}
}

// saveState is a part of every commit, which it gives a label of its own.
func (t *transaction) saveState() {
	s := t.batch.state
	s.label = t.store.file.NextLabel(s.label)
	t.exec(`UPDATE workspace SET quota = ?, used = ?, inodes = ?, next_inode = ?, next_command = ?,
		next_snapshot = ?, label = ? WHERE id = 1`,
		s.quota, s.used, s.inodes, s.nextInode, s.nextCommand, s.nextSnapshot, s.label.Encode())
}

func (t *transaction) loadLabel() dbfile.Label {
	for row := range t.rows("SELECT label FROM workspace") {
		return dbfile.DecodeLabel(columnBytes(row, 0))
	}
	panic(storageFailure{damaged("its counters are missing")})
}

// saveFirstLabel makes the database a workspace of its own, which no other's WAL continues.
func (t *transaction) saveFirstLabel() {
	t.exec("UPDATE workspace SET label = ? WHERE id = 1", t.store.file.NextLabel(dbfile.Label{}).Encode())
}
