package sqlfs

import (
	"context"
	"errors"
	"io/fs"
	"syscall"
	"time"

	"zombiezen.com/go/sqlite"
)

// transaction is one operation's consistent sight of the workspace. It never spans a call that
// can block.
type transaction struct {
	store *Store
	view  *FS
	conn  *sqlite.Conn // nil until a read needs more than the cache
	batch *batch       // nil when only committed rows are read

	// cached lets a read of committed rows use the cache, which must be of this version.
	cached, usedCache bool
	version           uint64

	past    *past // set to see the files as they were
	answers answers

	writer    *writer
	now       int64
	appending bool // the operation is a write with O_APPEND
	broken    bool // storage failed
}

// run calls do, and turns a failure of storage into an error.
func (t *transaction) run(do func(*transaction) error) (err error) {
	t.broken = true // until do returns
	defer func() {
		if cause := recover(); cause != nil {
			failure, ok := cause.(storageFailure)
			if !ok {
				panic(cause)
			}
			err = failure.err
		}
	}()
	err = do(t)
	t.broken = false
	return err
}

func (t *transaction) beginRead() {
	conn, err := t.store.pool.get()
	if err != nil {
		panic(storageFailure{err})
	}
	t.conn = conn
	t.exec("BEGIN")
}

// release ends whatever is open on the connection, and returns it to the pool.
func (t *transaction) release() {
	if t.conn == nil {
		return
	}
	if !t.conn.AutocommitEnabled() {
		// The pool closes a connection on which this fails.
		_ = t.run(func(t *transaction) error { t.exec("ROLLBACK"); return nil })
	}
	t.store.pool.put(t.conn)
	t.conn = nil
}

// read runs an operation that changes nothing. It may run more than once.
func (f *FS) read(do func(*transaction) error) error {
	if !f.batched {
		f.store.awaitMounts()
	}
	if f.snapshot != 0 {
		live := do
		do = func(t *transaction) (err error) {
			if t.past, err = t.snapshotPast(f.snapshot); err != nil {
				return err
			}
			return live(t)
		}
	}
	return f.attempt(do, (*transaction).read)
}

// write runs an operation that may change something. Until it does, it may run more than once.
func (f *FS) write(do func(*transaction) error) error {
	if f.snapshot != 0 {
		return syscall.EROFS
	}
	if f.batched {
		return f.attempt(do, (*transaction).write)
	}
	// Goroutines may share the view, so each minds the batch that it was in.
	var joined *fate
	err := f.attempt(func(t *transaction) error {
		joined = t.batch.fate
		return do(t)
	}, (*transaction).write)
	if err != nil {
		return err
	}
	defer f.store.settle()
	_ = f.store.flush() // it may be a later batch
	return joined.failure
}

// attempt runs an operation again whenever it stops to ask a Source something.
func (f *FS) attempt(do func(*transaction) error, how func(*transaction, func(*transaction) error) error) error {
	var known answers
	for {
		if err := f.ctx.Err(); err != nil {
			return err
		}
		err := how(&transaction{store: f.store, view: f, answers: known, writer: f.writer}, do)
		asked, ok := err.(*question) //nolint:errorlint // it is never wrapped
		if !ok {
			return err
		}
		known = append(known, f.ask(asked))
	}
}

func (t *transaction) read(do func(*transaction) error) error {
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
	if t.broken && t.conn.AutocommitEnabled() {
		s.abandon(err)
	}
	return err
}

// readCommitted uses the cache if no process has committed since it was filled.
func (t *transaction) readCommitted(do func(*transaction) error) error {
	s := t.store
	if s.closed {
		return fs.ErrClosed
	}
	defer t.release()
	if t.version = s.side.Version.Load(); t.version%2 == 0 {
		t.cached = true
		s.cache.enter(t.version)
	}
	err := t.run(do)
	if t.usedCache && t.conn != nil && s.side.Version.Load() != t.version {
		// The queries may have seen a later commit than the cached rows did.
		t.cached = false
		err = t.run(do)
	}
	return err
}

func (t *transaction) write(do func(*transaction) error) error {
	s := t.store
	if err := s.lockBatch(t.view.ctx); err != nil {
		return err
	}
	defer s.lock.Unlock()
	if t.writer.failure != nil && t.writer.recording != nil {
		do = func(*transaction) error { return t.writer.failure }
	}
	now := time.Now()
	err := t.apply(do, now)
	if s.batch != nil && (!s.batch.changed || now.Sub(s.batch.started) > longBatchTime) {
		commitErr := s.commit()
		if err == nil {
			err = commitErr
		}
	}
	return err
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
	err := f.attempt(do, func(t *transaction, do func(*transaction) error) error {
		s := t.store
		if err := s.startBatch(f.ctx, true); err != nil {
			return err
		}
		defer s.lock.Unlock()
		defer s.side.ShowProgress()()
		err := t.apply(do, time.Now())
		if err == nil {
			return s.commit()
		}
		s.rollback()
		return err
	})
	if err != nil {
		return err
	}
	defer f.store.settle()
	return f.Sync()
}

// scan runs a long read of committed rows. It holds up no other operation.
func (s *Store) scan(ctx context.Context, do func(*transaction) error) error {
	if err := s.flush(); err != nil {
		return err
	}
	t := &transaction{store: s, view: s.FS()}
	defer t.release()
	err := t.run(func(t *transaction) error {
		t.beginRead()
		if ctx.Done() != nil {
			t.conn.SetInterrupt(ctx.Done())
			defer t.conn.SetInterrupt(nil)
		}
		return do(t)
	})
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// maintain runs statements outside any transaction, while no process writes.
func (s *Store) maintain(ctx context.Context, do func(*transaction) error) error {
	s.starting <- struct{}{}
	defer func() { <-s.starting }()
	if err := s.flush(); err != nil {
		return err
	}
	unlock, err := s.lockWriter(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	defer s.side.ShowProgress()()
	return s.direct(do)
}

// direct runs statements on a connection with no transaction open.
func (s *Store) direct(do func(*transaction) error) error {
	conn, err := s.pool.get()
	if err != nil {
		return err
	}
	t := &transaction{store: s, view: s.FS(), conn: conn}
	defer t.release()
	return t.run(do)
}

var errPanicked = errors.New("an operation on the workspace panicked")
