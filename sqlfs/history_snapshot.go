package sqlfs

import (
	"context"
	"io/fs"
	"strings"
	"syscall"
	"time"
	"unicode"
)

// Snapshot is a named moment of the files.
type Snapshot struct {
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
}

// CreateSnapshot names the present. It takes the same time and space at any size.
func (s *Store) CreateSnapshot(ctx context.Context, name string) error {
	if name == "" || len(name) > MaxName || strings.ContainsFunc(name, unicode.IsControl) {
		return refuse(fs.ErrInvalid,
			"a snapshot's name cannot be empty or have control characters, and its limit is %d bytes", MaxName)
	}
	return s.FS().WithContext(ctx).alone(func(t *transaction) error {
		if _, err := t.snapshotID(name); err == nil {
			return refuse(fs.ErrExist, "snapshot %q exists already", name)
		}
		state := t.batch.state
		t.exec("INSERT INTO snapshots VALUES(?, ?, ?, ?)", state.nextSnapshot, name, t.now, state.nextInode)
		state.nextSnapshot++
		t.findLatestSnapshot(state)
		return nil
	})
}

// Snapshots lists the snapshots, the oldest first.
func (s *Store) Snapshots(ctx context.Context) (snapshots []Snapshot, err error) {
	snapshots = []Snapshot{}
	err = s.scan(ctx, func(t *transaction) error {
		for row := range t.rows("SELECT name, created FROM snapshots ORDER BY id") {
			snapshots = append(snapshots, Snapshot{row.ColumnText(0), time.Unix(0, row.ColumnInt64(1))})
		}
		return nil
	})
	return snapshots, err
}

func (t *transaction) snapshotID(name string) (int64, error) {
	if id := t.number("SELECT id FROM snapshots WHERE name = ?", name); id != 0 {
		return id, nil
	}
	return 0, refuse(fs.ErrNotExist, "snapshot %q does not exist", name)
}

func (t *transaction) snapshotPast(id int64) (*past, error) {
	limit := t.number("SELECT next_inode FROM snapshots WHERE id = ?", id)
	if limit == 0 {
		return nil, &Failure{syscall.ESTALE, "the snapshot has been deleted"}
	}
	return &past{owners: t.numbers("SELECT -id FROM snapshots WHERE id >= ? ORDER BY id", id), limit: Ino(limit)}, nil
}

func (t *transaction) namedPast(name string) (*past, error) {
	id, err := t.snapshotID(name)
	if err != nil {
		return nil, err
	}
	return t.snapshotPast(id)
}

// SnapshotFS returns a read-only view of a snapshot.
func (s *Store) SnapshotFS(name string) (*FS, error) {
	view := s.FS()
	err := s.FS().read(func(t *transaction) (err error) {
		view.snapshot, err = t.snapshotID(name)
		return err
	})
	return view, err
}

// DeleteSnapshot drops a snapshot, and frees what only it kept.
func (s *Store) DeleteSnapshot(ctx context.Context, name string) error {
	return s.FS().WithContext(ctx).alone(func(t *transaction) error {
		id, err := t.snapshotID(name)
		if err == nil {
			t.deleteSnapshot(id)
		}
		return err
	})
}

// deleteSnapshot hands the snapshot before it the rows that it relied on this one for.
func (t *transaction) deleteSnapshot(id int64) {
	owner := snapshotOwner(id)
	if earlier := t.number("SELECT max(id) FROM snapshots WHERE id < ?", id); earlier != 0 {
		heir, limit := snapshotOwner(earlier), t.number("SELECT next_inode FROM snapshots WHERE id = ?", earlier)
		t.exec("UPDATE OR IGNORE saved_inodes SET owner = ? WHERE owner = ? AND id < ?", heir, owner, limit)
		t.exec("UPDATE OR IGNORE saved_extents SET owner = ? WHERE owner = ? AND inode < ?", heir, owner, limit)
		t.exec("UPDATE OR IGNORE saved_entries SET owner = ? WHERE owner = ?", heir, owner)
	}
	t.dropSaved(owner)
	t.exec("DELETE FROM snapshots WHERE id = ?", id)
	t.findLatestSnapshot(t.batch.state)
}

// RestoreSnapshot makes the files what they were, all at once. It is logged as a command, which
// can be undone, and it keeps every snapshot.
func (s *Store) RestoreSnapshot(ctx context.Context, name string) (Command, error) {
	return s.recordAlone(ctx, "restore", func(t *transaction, r *recording) error {
		r.invocation.Script = "snapshot restore " + name
		return t.restore(name)
	})
}

func (t *transaction) restore(name string) error {
	then, err := t.namedPast(name)
	if err != nil {
		return err
	}
	r := &reversal{t: t, past: then, entries: t.savedEntries(then.owners...)}
	// A row that is the same again is left alone, so that the restore is in no undo's way there.
	same := &comparison{before: t.tree(then), after: t.tree(nil), owners: then.owners}
	for _, saved := range t.allSavedInodes(then.owners...) {
		if saved.id >= then.limit || saved.links == 0 {
			continue
		}
		if node := t.storedInode(saved.id); node != nil && node.links > 0 && node.rdev == saved.rdev &&
			!same.differ(saved.id, saved.id) {
			if node.mtime == saved.mtime && !node.mode.IsDir() {
				continue
			}
			saved.claim = claimTimes
		}
		r.inodes = append(r.inodes, saved)
	}
	r.restoreInodes()
	if failed := r.restoreEntries(); len(failed) > 0 {
		return damaged("snapshot %q lacks the file of %q", name, failed[0].Name)
	}
	r.restoreTimes(func(savedInode) bool { return true })
	r.retireLoose()
	return nil
}
