package sqlfs

import (
	"context"
	"syscall"
	"time"
)

// write runs a short operation that may change something. Until it does, it may run more than once.
func (f *FS) write(do func(*transaction) error) error {
	if f.snapshot != 0 {
		return syscall.EROFS
	}
	// Goroutines may share the view, so each minds the batch that it was in.
	var joined *fate
	err := f.attempt(func(t *transaction) (err error) {
		joined, err = t.writeInBatch(do)
		return err
	})
	if err != nil || f.batched {
		return err
	}
	defer f.store.settle()
	_ = f.store.flush() // it may be a later batch
	return joined.failure
}

func (t *transaction) writeInBatch(do func(*transaction) error) (joined *fate, err error) {
	s := t.store
	if err := s.lockBatch(t.view.ctx); err != nil {
		return nil, err
	}
	defer s.lock.Unlock()
	joined = s.batch.fate
	if t.writer.failure != nil && t.writer.recording != nil {
		do = func(*transaction) error { return t.writer.failure }
	}
	now := time.Now()
	err = t.apply(do, now)
	if s.batch != nil && (!s.batch.changed || now.Sub(s.batch.started) > longBatchTime) {
		commitErr := s.commit()
		if err == nil {
			err = commitErr
		}
	}
	return joined, err
}

// apply runs an operation in the open batch, and abandons the batch if storage fails.
func (t *transaction) apply(do func(*transaction) error, now time.Time) (err error) {
	s := t.store
	t.batch, t.conn, t.now = s.batch, s.batch.conn, now.UnixNano()
	defer func() {
		if t.broken {
			s.abandon(err)
		}
	}()
	err = t.run(do)
	if !t.broken && t.batch.changed {
		t.join()
	}
	return err
}

// alone runs an operation in a batch of its own, which is rolled back if it returns an error.
// It returns once the change is on the disk and every mount shows it.
func (f *FS) alone(do func(*transaction) error) error {
	s := f.store
	err := f.attempt(func(t *transaction) error {
		if err := s.startBatch(f.ctx, true); err != nil {
			return err
		}
		defer s.lock.Unlock()
		defer s.side.ShowProgress()()
		if err := t.apply(do, time.Now()); err != nil {
			s.rollback()
			return err
		}
		return s.commit()
	})
	if err != nil {
		return err
	}
	defer s.settle()
	return f.Sync()
}

// holdWriters commits this process's batch, and keeps every process from writing until release.
func (s *Store) holdWriters(ctx context.Context) (release func(), err error) {
	s.starting <- struct{}{}
	var unlock func()
	err = s.flush()
	if err == nil {
		unlock, err = s.lockWriter(ctx)
	}
	if err != nil {
		<-s.starting
		return nil, err
	}
	stopProgress := s.side.ShowProgress()
	return func() {
		stopProgress()
		unlock()
		<-s.starting
	}, nil
}
