package sqlfs

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"zombiezen.com/go/sqlite"
)

// Fork is Backup without the history and the snapshots. Given the name of a snapshot, the new
// workspace holds that one's files. prepare may add to it before it appears. Before that, if the
// workspace has had a lower layer, prune may remove files, of which no trace is then left.
func (internals) Fork(ctx context.Context, f *FS, path, snapshot string, prune, prepare func(fork *FS) error) error {
	s := f.store
	if snapshot != "" {
		if _, err := s.SnapshotFS(snapshot); err != nil {
			return err
		}
	}
	lowerRoot, _, err := internals{}.LowerPaths(f)
	if err != nil {
		return err
	}
	return createWhole(path, func(partial string) error {
		var err error
		if lowerRoot == "" {
			err = s.copyFiles(ctx, partial, snapshot)
		} else {
			err = s.copyPruned(ctx, partial, snapshot, prune)
		}
		if err != nil {
			return err
		}
		return withPrivate(partial, func(fork *Store) error { return prepare(fork.FS()) })
	})
}

// copyFiles makes a workspace of the empty file at path, with the files of a snapshot, or else the present ones.
func (s *Store) copyFiles(ctx context.Context, path, snapshot string) error {
	if snapshot == "" && s.unwritable == nil {
		return s.copyLiveRows(ctx, path)
	}
	return s.copyByWayOfBackup(ctx, path, snapshot)
}

// copyPruned is copyFiles by way of another copy, whose freed pages keep what prune removes.
func (s *Store) copyPruned(ctx context.Context, path, snapshot string, prune func(*FS) error) error {
	return withPartial(path, func(whole string) error {
		if err := s.copyFiles(ctx, whole, snapshot); err != nil {
			return err
		}
		return withPrivate(whole, func(copied *Store) error {
			view := copied.FS().WithContext(ctx)
			if err := prune(view); err != nil {
				return err
			}
			if err := view.alone((*transaction).forgetLower); err != nil {
				return err
			}
			return copied.copyLiveRows(ctx, path)
		})
	})
}

// copyByWayOfBackup is copyLiveRows for a snapshot, and for a file that is open only for reading,
// whose connections cannot write another.
func (s *Store) copyByWayOfBackup(ctx context.Context, path, snapshot string) error {
	return withPartial(path, func(backup string) error {
		if err := s.vacuumInto(ctx, backup); err != nil {
			return err
		}
		return withPrivate(backup, func(copied *Store) error {
			if snapshot != "" {
				err := copied.FS().WithContext(ctx).alone(func(t *transaction) error { return t.restore(snapshot) })
				if err != nil {
					return err
				}
			}
			return copied.copyLiveRows(ctx, path)
		})
	})
}

// liveRows fills the attached database. No other row is ever written to it, so none of its pages can
// keep a trace of one.
const liveRows = `
	INSERT INTO fork.settings SELECT * FROM main.settings;
	INSERT INTO fork.inodes SELECT * FROM main.inodes WHERE +links > 0;
	INSERT INTO fork.entries SELECT * FROM main.entries;
	INSERT INTO fork.extents SELECT * FROM main.extents
		WHERE inode NOT IN (SELECT id FROM main.inodes WHERE links = 0);
	INSERT INTO fork.chunks SELECT id, checksum, size, uses
		FROM (SELECT chunk, count(*) AS uses FROM fork.extents GROUP BY chunk) CROSS JOIN main.chunks ON id = chunk;
	INSERT INTO fork.contents SELECT id, data FROM fork.chunks CROSS JOIN main.contents USING (id) ORDER BY id;
	INSERT INTO fork.workspace SELECT * FROM main.workspace;`

// copyLiveRows makes a workspace of the empty file at path, with the files as they are now.
func (s *Store) copyLiveRows(ctx context.Context, path string) error {
	s.awaitMounts()
	path, err := filepath.Abs(path) // SQLite would read "file:" as a URI
	if err == nil {
		err = cmp.Or(s.flush(), s.makeTables(path))
	}
	if err != nil {
		return err
	}
	// The connection is not the pool's, so that no other use meets the attached database.
	conn, err := s.connect()
	if err != nil {
		return err
	}
	conn.SetInterrupt(ctx.Done())
	err = (&transaction{store: s, conn: conn}).run(func(t *transaction) error {
		t.exec("ATTACH ? AS fork", path)
		// The file has no name that anyone uses until it is whole, and has been synced.
		t.pragma("fork.journal_mode=OFF", "fork.synchronous=OFF")
		t.exec("BEGIN")
		t.script(liveRows)
		t.exec("UPDATE fork.workspace SET used = ?, inodes = (SELECT count(*) FROM fork.inodes)", t.liveBytes("fork"))
		t.exec("COMMIT")
		return nil
	})
	return errors.Join(cmp.Or(context.Cause(ctx), err), conn.Close())
}

func (s *Store) makeTables(path string) error {
	conn, err := sqlite.OpenConn(path, sqlite.OpenReadWrite)
	if err != nil {
		return explain(err)
	}
	err = (&transaction{store: s, conn: conn}).run(func(t *transaction) error {
		t.beginWithSchema()
		t.exec("COMMIT")
		return nil
	})
	return errors.Join(err, conn.Close())
}
