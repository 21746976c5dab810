package sqlfs

import (
	"context"
	"errors"
	"time"
)

// upkeepPatience is how long upkeep waits to empty the WAL.
const upkeepPatience = 5 * time.Second

// GC gives free pages back to the host, in steps that let writers in.
func (s *Store) GC(ctx context.Context) error {
	view := s.FS().WithContext(ctx)
	err := view.alone(func(t *transaction) error { t.reclaimOrphans(); return nil })
	for more := true; more && err == nil; {
		err = view.write(func(t *transaction) error {
			if more = t.number("PRAGMA freelist_count") > 0; more {
				t.pragma("incremental_vacuum(2048)")
				t.batch.changed = true
			}
			return nil
		})
	}
	if err == nil {
		s.emptyWAL(ctx, upkeepPatience) // if a reader is in the way, the file shrinks at the next checkpoint
	}
	return err
}

// DropHistory drops automatic history and the log for good. It rebuilds the file, so that no page
// keeps a trace of them; writers wait meanwhile. Snapshots stay.
func (s *Store) DropHistory(ctx context.Context) error {
	if err := s.concludeKilled(ctx); err != nil {
		return err
	}
	err := s.FS().WithContext(ctx).alone(func(t *transaction) error {
		t.reclaimOrphans()
		t.dropAllHistory()
		t.dropIdleMirrors()
		return nil
	})
	if err == nil {
		err = s.rebuild(ctx)
	}
	if err == nil && !s.emptyWAL(ctx, upkeepPatience) {
		err = errors.New("history is deleted, but a long-running reader prevents erasing it from the file: try again")
	}
	return err
}

func (s *Store) rebuild(ctx context.Context) error {
	release, err := s.holdWriters(ctx)
	if err != nil {
		return err
	}
	err = s.direct(func(t *transaction) error {
		if _, err := s.verifyFile(); err != nil {
			return err
		}
		// The copy is as large as the workspace, so it goes on the disk.
		t.pragma("temp_store=FILE")
		defer t.pragma("temp_store=MEMORY")
		t.exec("VACUUM")
		return nil
	})
	release()
	if err != nil {
		return err
	}
	// The pages have moved, so this is a new state.
	return s.FS().alone(func(t *transaction) error {
		t.batch.changed = true
		return nil
	})
}
