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
	// New content must be copied out of the WAL once in any case, so it is copied as it comes, in steps
	// of this size. The disk then works beside the writer, and little is left for a sync or a close.
	contentStep = 2 << 20
	// readerPatience is how long a checkpoint holds up writers for the sake of a read.
	readerPatience = 200 * time.Millisecond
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
		if long && s.checkpoint("RESTART", readerPatience) || !long && s.copyWAL() == nil {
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

// emptyWAL reports whether the WAL now has no bytes, or is a replicator's to empty.
func (s *Store) emptyWAL() bool {
	return s.side.CheckpointsTaken() || s.checkpoint("TRUNCATE", 5*time.Second)
}

// checkpoint copies most of the WAL while others write, then the rest while they wait.
// It reports whether the WAL can start over.
func (s *Store) checkpoint(mode string, patience time.Duration) (done bool) {
	if s.copyWAL() != nil {
		return false
	}
	err := s.maintain(context.Background(), func(t *transaction) error {
		t.conn.SetBusyTimeout(readerPatience)
		defer t.conn.SetBusyTimeout(busyTimeout)
		done = t.checkpointInTurn(mode, patience)
		return nil
	})
	return done && err == nil
}

// checkpointInTurn waits for a checkpoint that is under way, which SQLite does not. The caller
// holds the write lock, so no commit starts another.
func (t *transaction) checkpointInTurn(mode string, patience time.Duration) (done bool) {
	const noFramesCounted = -1
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		for row := range t.rows("PRAGMA wal_checkpoint(" + mode + ")") {
			if done = row.ColumnInt64(0) == 0; done || row.ColumnInt64(1) != noFramesCounted {
				return done
			}
		}
	}
	return false
}

// syncWAL makes what is committed survive a power cut. SQLite holds no lock on the WAL itself,
// and has synced whatever it moved out of it.
func (s *Store) syncWAL() error {
	if err := syncPath(s.path + "-wal"); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
