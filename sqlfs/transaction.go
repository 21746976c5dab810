package sqlfs

import (
	"errors"
	"runtime/debug"
	"slices"

	"zombiezen.com/go/sqlite"
)

// transaction is one operation's consistent sight of the workspace. It never spans a call that
// can block.
type transaction struct {
	store *Store
	view  *FS
	conn  *sqlite.Conn // nil until a read needs more than the cache
	batch *batch       // nil when only committed rows are read
	// unsynced says that the connection's syncs are turned off until its release.
	unsynced bool

	// cached lets a read of committed rows use the cache, which must be of this version.
	cached, usedCache bool
	version           uint64

	past    *past // set to see the files as they were
	answers answers
	// fallback is the unstored file of /etc that was last looked up.
	fallback *sourceNode

	// condemned lists, in order, the files that this operation has locked for deletion in advance.
	condemned []Ino

	writer    *writer
	now       int64
	appending bool // the operation is a write with O_APPEND
	broken    bool // storage failed
}

// run calls do, and turns a failure of storage into an error.
func (t *transaction) run(do func(*transaction) error) (err error) {
	t.broken = true // until do returns
	// SQLite maps the file, so one that is cut short under it, or a bad sector, is a memory fault.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case storageFailure:
			err = cause.err
		case memoryFault:
			t.store.pool.spoil(t.conn)
			err = damaged("part of it is missing, or the disk cannot read it")
		default:
			panic(cause)
		}
	}()
	err = do(t)
	t.broken = false
	return err
}

// memoryFault is the runtime's panic for an address that is not nil.
type memoryFault interface{ Addr() uintptr }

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
	if t.unsynced && t.run(func(t *transaction) error { t.pragma("synchronous=NORMAL"); return nil }) != nil {
		t.store.pool.spoil(t.conn)
	}
	t.store.pool.put(t.conn)
	t.conn = nil
}

// attempt runs an operation on a new transaction, and again whenever it stops to ask a source something.
func (f *FS) attempt(try func(*transaction) error) error {
	var known answers
	var stored []string
	for {
		if err := f.ctx.Err(); err != nil {
			return err
		}
		t := &transaction{store: f.store, view: f, answers: known, writer: f.writer}
		err := try(t)
		if t.needsStoring(err) && !slices.Contains(stored, t.fallback.path) {
			if err := f.storeFallback(t.fallback); err != nil {
				return err
			}
			stored = append(stored, t.fallback.path)
			continue
		}
		asked, ok := err.(*question) //nolint:errorlint // it is never wrapped
		if !ok {
			return err
		}
		known = append(known, f.ask(asked))
	}
}

// direct runs statements on a connection of their own, with no transaction open.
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
