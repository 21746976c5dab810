package sqlfs

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/computerfs/computerfs/internal/host/hostfile"
)

// Backup writes a copy of the workspace as it is now, history included, while others use it.
// The file at path must not exist, and appears only when it is whole.
func (s *Store) Backup(ctx context.Context, path string) error {
	return createWhole(path, func(partial string) error {
		if err := s.vacuumInto(ctx, partial); err != nil {
			return err
		}
		return withPrivate(partial, func(*Store) error { return nil }) // opening gives it a label of its own
	})
}

// createWhole has fill write a temporary file, which takes the free name path once it is synced.
func createWhole(path string, fill func(partial string) error) error {
	if _, err := os.Lstat(path); err == nil {
		return pathError("create", path, syscall.EEXIST)
	}
	return withPartial(path, func(partial string) error {
		if err := fill(partial); err != nil {
			return err
		}
		if err := hostfile.Sync(partial); err != nil {
			return err
		}
		if _, err := os.Lstat(path); err == nil {
			return pathError("create", path, syscall.EEXIST)
		}
		return cmp.Or(os.Rename(partial, path), hostfile.Sync(filepath.Dir(path)))
	})
}

// withPartial lends use an empty temporary file beside path.
func withPartial(path string, use func(partial string) error) error {
	partial, err := os.CreateTemp(filepath.Dir(path), ".computerfs-*.partial")
	if err != nil {
		return pathError("create", path, withoutPath(err))
	}
	defer os.Remove(partial.Name())
	if err := partial.Close(); err != nil {
		return err
	}
	return use(partial.Name())
}

// withPrivate opens a workspace that no other process knows of.
func withPrivate(path string, use func(*Store) error) error {
	store, err := Open(path, Options{private: true})
	if err != nil {
		return err
	}
	if store.unwritable != nil {
		return errors.Join(store.unwritable, store.Close())
	}
	return errors.Join(use(store), store.Close())
}

func (s *Store) vacuumInto(ctx context.Context, path string) error {
	s.awaitMounts()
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
