package sqlfs

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// walLimit is the size past which the WAL is folded into the file. SQLite cuts the WAL back to
// this size when it starts over, so a longer one is one that is in use past it.
const walLimit = 64 << 20

// checkpointIfDue starts a checkpoint when the WAL is long. The caller holds the store's lock.
func (s *Store) checkpointIfDue() {
	var wal unix.Stat_t
	if s.closed || unix.Stat(s.path+"-wal", &wal) != nil || wal.Size <= walLimit ||
		s.side.isHeld(checkpointsByte) || !s.checkpointing.CompareAndSwap(false, true) {
		return
	}
	s.background.Go(func() {
		if s.checkpoint("RESTART") {
			s.checkpointing.Store(false)
		} else { // a long read, such as a backup, is in the way
			time.AfterFunc(time.Second, func() { s.checkpointing.Store(false) })
		}
	})
}

// checkpoint copies most of the WAL while others write, then the rest while they wait.
// It reports whether the WAL can start over.
func (s *Store) checkpoint(mode string) (done bool) {
	err := s.direct(func(t *transaction) error {
		t.pragma("wal_checkpoint(PASSIVE)")
		return nil
	})
	if err != nil {
		return false
	}
	err = s.maintain(context.Background(), func(t *transaction) error {
		t.conn.SetBusyTimeout(200 * time.Millisecond)
		defer t.conn.SetBusyTimeout(busyTimeout)
		done = t.number("PRAGMA wal_checkpoint("+mode+")") == 0
		return nil
	})
	return done && err == nil
}

// LeaveCheckpoints stops every process from checkpointing until the store is closed, for a
// replicator that must be the only one to do so.
func (s *Store) LeaveCheckpoints() error {
	return setLock(s.side.holder, lockTry, unix.F_RDLCK, checkpointsByte, 1)
}

// HoldWriters runs work while every process's writes wait, for a replicator's checkpoint.
func (s *Store) HoldWriters(ctx context.Context, work func() error) error {
	return s.maintain(ctx, func(*transaction) error {
		defer s.side.showProgress()()
		return work()
	})
}

// TornCommits changes at the first write after a process has died as it committed. The WAL may
// then have shown a replicator a whole commit that never took effect.
func (s *Store) TornCommits() uint32 { return s.side.page.tornCommits.Load() }

// syncWAL makes what is committed survive a power cut. SQLite holds no lock on the WAL itself,
// and has synced whatever it moved out of it.
func (s *Store) syncWAL() error {
	wal, err := os.Open(s.path + "-wal")
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(wal.Sync(), wal.Close())
}
