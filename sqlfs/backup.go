package sqlfs

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// Backup writes a copy of the workspace as it is now, history included, while others use it.
// The file at path must not exist, and appears only when it is whole.
func (s *Store) Backup(ctx context.Context, path string) error {
	return s.copyTo(ctx, path, func(*Store) error { return nil })
}

// Fork is Backup without the history and the snapshots. Given the name of a snapshot, the new
// workspace holds that one's files.
func (s *Store) Fork(ctx context.Context, path, snapshot string) error {
	if snapshot != "" {
		if _, err := s.SnapshotFS(snapshot); err != nil {
			return err
		}
	}
	return s.copyTo(ctx, path, func(fork *Store) error {
		err := fork.FS().WithContext(ctx).alone(func(t *transaction) error {
			if snapshot != "" {
				if err := t.restore(snapshot); err != nil {
					return err
				}
			}
			for _, id := range t.numbers("SELECT id FROM snapshots ORDER BY id") {
				t.deleteSnapshot(id)
			}
			return nil
		})
		if err != nil {
			return err
		}
		return fork.DropHistory(ctx)
	})
}

func (s *Store) copyTo(ctx context.Context, path string, prepare func(*Store) error) error {
	if _, err := os.Lstat(path); err == nil {
		return pathError("create", path, syscall.EEXIST)
	}
	partial, err := os.CreateTemp(filepath.Dir(path), ".computerfs-*.partial")
	if err != nil {
		return pathError("create", path, withoutPath(err))
	}
	defer os.Remove(partial.Name())
	if err := partial.Close(); err != nil {
		return err
	}
	s.awaitMounts()
	if err := s.vacuumInto(ctx, partial.Name()); err != nil {
		return err
	}
	copied, err := Open(partial.Name(), Options{private: true})
	if err != nil {
		return err
	}
	if copied.unwritable != nil {
		return errors.Join(copied.unwritable, copied.Close())
	}
	if err := errors.Join(prepare(copied), copied.Close()); err != nil {
		return err
	}
	if err := syncPath(partial.Name()); err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return pathError("create", path, syscall.EEXIST)
	}
	return cmp.Or(os.Rename(partial.Name(), path), syncPath(filepath.Dir(path)))
}

func (s *Store) vacuumInto(ctx context.Context, path string) error {
	path, err := filepath.Abs(path) // SQLite would read "file:" as a URI
	if err == nil {
		err = s.flush()
	}
	if err != nil {
		return err
	}
	err = s.direct(func(t *transaction) error {
		if t.number("PRAGMA user_version") < FormatVersion {
			t.showAsStored()
			defer t.showAsUpgraded()
		}
		t.conn.SetInterrupt(ctx.Done())
		defer t.conn.SetInterrupt(nil)
		t.exec("VACUUM INTO ?", path)
		return nil
	})
	return cmp.Or(context.Cause(ctx), err)
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
