package sqlfs

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// walLimit is the size past which the WAL is folded into the file and started over. SQLite then
	// cuts it back to this size, so a longer one is one that is in use past it.
	walLimit = 64 << 20
	// New content has to be copied once whenever that is done, so it is copied as it comes, in steps
	// of this size. The disk then works beside the writer, and little is left for a sync or a close.
	contentStep = 2 << 20
)

// checkpointIfDue starts a checkpoint in the background. The caller holds the store's lock.
func (s *Store) checkpointIfDue() {
	if s.closed || s.checkpointing.Load() {
		return
	}
	var wal unix.Stat_t
	long := unix.Stat(s.path+"-wal", &wal) == nil && wal.Size > walLimit
	if !long && s.newContent < contentStep || s.side.CheckpointsTaken() {
		return
	}
	s.newContent = 0
	s.checkpointing.Store(true)
	s.background.Go(func() {
		if long && s.checkpoint("RESTART") || !long && s.copyWAL() == nil {
			s.checkpointing.Store(false)
		} else { // a long read, such as a backup, is in the way
			time.AfterFunc(time.Second, func() { s.checkpointing.Store(false) })
		}
	})
}

// copyWAL copies what it can of the WAL into the file, and holds up nobody.
func (s *Store) copyWAL() error {
	return s.direct(func(t *transaction) error {
		t.pragma("wal_checkpoint(PASSIVE)")
		return nil
	})
}

// checkpoint copies most of the WAL while others write, then the rest while they wait.
// It reports whether the WAL can start over.
func (s *Store) checkpoint(mode string) (done bool) {
	if s.copyWAL() != nil {
		return false
	}
	err := s.maintain(context.Background(), func(t *transaction) error {
		t.conn.SetBusyTimeout(200 * time.Millisecond)
		defer t.conn.SetBusyTimeout(busyTimeout)
		done = t.number("PRAGMA wal_checkpoint("+mode+")") == 0
		return nil
	})
	return done && err == nil
}

// syncWAL makes what is committed survive a power cut. SQLite holds no lock on the WAL itself,
// and has synced whatever it moved out of it.
func (s *Store) syncWAL() error {
	if err := syncPath(s.path + "-wal"); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
