package sqlfs

import (
	"context"
	"time"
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

	// The WAL is emptied when a whole idleTime has passed with no commit, so within twice that.
	idleTime = 300 * time.Millisecond
	// idlePatience is short, since there will soon be another try.
	idlePatience = 20 * time.Millisecond
	// firstCheckpointTime is how soon after a workspace's first commit its WAL is emptied, idle or not.
	// Until then, a copy that was made at rest is the very state that the WAL continues, and would take
	// the WAL in if it were put back after a crash. A short exec has closed by then, and pays nothing.
	firstCheckpointTime = 100 * time.Millisecond
)

// checkpointIfDue starts a checkpoint in the background. The caller holds the store's lock.
func (s *Store) checkpointIfDue(walSize int64) {
	if s.closed {
		return
	}
	if s.side.Users.Written.CompareAndSwap(false, true) {
		s.background.Go(s.checkpointSoon)
	}
	long := walSize > walLimit
	if !long && s.newContent < contentStep || s.checkpointing.Load() || s.side.CheckpointsTaken() {
		return
	}
	s.newContent = 0
	s.checkpointing.Store(true)
	s.background.Go(func() {
		if long && s.checkpoint(s.lifetime, "RESTART", readerPatience) || !long && s.copyWAL() {
			s.checkpointing.Store(false)
		} else { // a long read, such as a backup, is in the way
			time.AfterFunc(time.Second, func() { s.checkpointing.Store(false) })
		}
	})
}

func (s *Store) checkpointSoon() {
	select {
	case <-time.After(firstCheckpointTime):
		s.emptyWAL(s.lifetime, readerPatience)
	case <-s.lifetime.Done():
	}
}

// checkpointWhenIdle keeps the file itself current, so that a plain copy of it misses nothing. Each
// store watches for all, since the one that wrote may have closed or been killed.
func (s *Store) checkpointWhenIdle() {
	users := &s.side.Users
	s.background.Go(func() {
		ticker := time.NewTicker(idleTime)
		defer ticker.Stop()
		for {
			before := users.Latest.Load()
			select {
			case <-ticker.C:
			case <-s.lifetime.Done():
				return
			}
			if users.Latest.Load() != before || users.Emptied.Load() == before {
				continue
			}
			if !s.emptyWAL(s.lifetime, idlePatience) {
				s.rescueIfDue(s.lifetime)
			}
		}
	})
}

// copyWAL copies what it can of the WAL into the file, and holds up nobody. It reports whether it could.
func (s *Store) copyWAL() bool {
	return s.file.MayCheckpoint() && s.direct(func(t *transaction) error {
		t.pragma("wal_checkpoint(PASSIVE)")
		return nil
	}) == nil
}

// emptyWAL reports whether the WAL now has no bytes, or is a replicator's to empty.
func (s *Store) emptyWAL(ctx context.Context, patience time.Duration) bool {
	latest := s.side.Users.Latest.Load()
	done := s.side.CheckpointsTaken() || s.checkpoint(ctx, "TRUNCATE", patience)
	if done {
		s.side.Users.Emptied.Store(latest)
	}
	return done
}

// checkpoint copies most of the WAL while others write, then the rest while they wait.
// It reports whether the WAL can start over.
func (s *Store) checkpoint(ctx context.Context, mode string, patience time.Duration) (done bool) {
	if !s.copyWAL() {
		return false
	}
	release, err := s.holdWriters(ctx)
	if err != nil {
		return false
	}
	defer release()
	err = s.direct(func(t *transaction) error {
		t.conn.SetBusyTimeout(min(patience, readerPatience))
		defer t.conn.SetBusyTimeout(busyTimeout)
		// Each look at the file also notes how far it has come, which is how an older copy is told from it.
		done = s.file.MayCheckpoint() && t.checkpointInTurn(mode, patience) && s.file.MayCheckpoint()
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

// recordHome comes before a store's first write. If the file has been moved or copied, it has the
// file itself say where its WAL now is, so that no commit is ever in a WAL that cannot be found.
// The caller holds [Store.starting].
func (s *Store) recordHome(ctx context.Context) error {
	if s.homeRecorded {
		return nil
	}
	if !s.file.IsHome() && !s.side.CheckpointsTaken() {
		if err := s.commitLabel(ctx); err != nil {
			return err
		}
		err := s.direct(func(t *transaction) error {
			t.checkpointInTurn("PASSIVE", time.Second)
			return nil
		})
		if err != nil {
			return err
		}
	}
	s.homeRecorded = true
	return nil
}

// commitLabel makes a commit that changes only the label. The caller holds [Store.starting].
func (s *Store) commitLabel(ctx context.Context) error {
	if err := s.openBatch(ctx); err != nil {
		return err
	}
	defer s.lock.Unlock()
	s.batch.changed = true
	return s.commit()
}
