package sqlfs

import (
	"context"
	"io/fs"
)

// read runs a short operation that changes nothing. It may run more than once.
func (f *FS) read(do func(*transaction) error) error {
	if !f.batched {
		f.store.awaitMounts()
	}
	return f.attempt(func(t *transaction) error {
		return t.readLatest(func(t *transaction) (err error) {
			if f.snapshot != 0 {
				t.past, err = t.snapshotPast(f.snapshot)
			}
			if err != nil {
				return err
			}
			return do(t)
		})
	})
}

// readLatest reads in the open batch if there is one, since only it has this process's latest writes.
func (t *transaction) readLatest(do func(*transaction) error) error {
	s := t.store
	s.lock.RLock()
	if s.batch == nil {
		defer s.lock.RUnlock()
		return t.readCommitted(do)
	}
	s.lock.RUnlock()

	s.lock.Lock()
	defer s.lock.Unlock()
	if s.batch == nil {
		return t.readCommitted(do)
	}
	t.batch, t.conn = s.batch, s.batch.conn
	err := t.run(do)
	if t.hasFailedForGood() {
		s.abandon(err)
	}
	return err
}

// hasFailedForGood reports whether a failure of storage has ended SQLite's transaction, or spoilt its connection.
func (t *transaction) hasFailedForGood() bool {
	return t.broken && (t.conn.AutocommitEnabled() || t.store.pool.isSpoilt(t.conn))
}

// readCommitted uses the cache if no process has committed since it was filled.
func (t *transaction) readCommitted(do func(*transaction) error) error {
	s := t.store
	if s.closed {
		return fs.ErrClosed
	}
	defer t.release()
	t.version = s.side.Version.Load()
	if t.version%2 == 0 {
		t.cached = true
		s.cache.enter(t.version)
	}
	err := t.run(do)
	if t.conn == nil { // the cache had it all
		return err
	}
	if t.usedCache && !t.hasFailedForGood() && s.side.Version.Load() != t.version {
		// The queries may have seen a later commit than the cached rows did, which may even look like damage.
		t.cached = false
		err = t.run(do)
	}
	if foreign := s.file.VerifyContent(); foreign != nil {
		s.cache.reset(0)
		return asFailure(foreign)
	}
	return err
}

// scan runs a long read of committed rows. It holds up no other operation, and ends with ctx.
func (s *Store) scan(ctx context.Context, do func(*transaction) error) error {
	if err := s.flush(); err != nil {
		return err
	}
	err := s.direct(func(t *transaction) error {
		t.exec("BEGIN")
		if ctx.Done() != nil {
			t.conn.SetInterrupt(ctx.Done())
			defer t.conn.SetInterrupt(nil)
		}
		return do(t)
	})
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if foreign := s.file.VerifyContent(); foreign != nil {
		return asFailure(foreign)
	}
	return err
}
