package sqlfs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/computerfs/computerfs/internal/host/hostfile"
)

// saveIfDisplaced does for a file that has lost its name what SQLite does for others at the close.
func (s *Store) saveIfDisplaced() {
	if s.unwritable != nil || s.file.IsFirst() {
		return
	}
	if _, err := s.file.Verify(); err == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	s.emptyWAL(ctx, time.Second) // if it fails, the file fetches its WAL when it is next opened
	s.rescueIfDue(ctx)
}

// rescueIfDue saves the whole workspace from a file that was deleted just after a checkpoint wrote
// to it. If that was a move to another disk, the copy was made of a changing file and is not whole.
func (s *Store) rescueIfDue(ctx context.Context) {
	if _, _, due := s.file.RescueDue(); !due {
		return
	}
	release, err := s.holdWriters(ctx)
	if err != nil {
		return // the process that holds the lock will see to it
	}
	defer release()
	path, deleted, due := s.file.RescueDue()
	if !due {
		return
	}
	if err := s.rescue(path, deleted); err != nil {
		s.warn(fmt.Sprintf("%s was deleted while it was being written, and cannot be saved: %v", s.path, err))
		return
	}
	s.warn(fmt.Sprintf("%s was deleted or moved to another disk while it was being written, "+
		"so all of it has been saved as %s", s.path, path))
}

// rescue dates the copy at the deletion, by which the torn file knows it.
func (s *Store) rescue(path string, deleted time.Time) error {
	partial := path + ".partial"
	if err := os.WriteFile(partial, nil, 0o600); err != nil {
		return err
	}
	defer os.Remove(partial)
	if err := s.vacuumInto(context.Background(), partial); err != nil {
		return err
	}
	if err := errors.Join(os.Chtimes(partial, deleted, deleted), hostfile.Sync(partial)); err != nil {
		return err
	}
	return os.Rename(partial, path)
}
