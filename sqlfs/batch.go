package sqlfs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"syscall"
	"time"

	"zombiezen.com/go/sqlite"

	"github.com/computerfs/computerfs/internal/host/sidefile"
)

const (
	// batchTime is how long a change waits to be committed.
	batchTime = 5 * time.Millisecond
	// A batch that keeps growing, and that nobody is waiting for, may last until longBatchTime.
	// Each commit writes the same inner pages again, so bulk work gains by fewer.
	longBatchTime = 50 * time.Millisecond
)

// batch is the open write transaction, which all of a process's writers share.
type batch struct {
	conn    *sqlite.Conn
	unlock  func()
	started time.Time
	timer   *time.Timer
	state   *state
	// unsynced is that of the transaction which began it.
	unsynced bool

	changed bool
	// grew says that an operation has joined since the timer last looked.
	grew    bool
	writers []*writer
	fate    *fate
	// registered holds the commands that got their ids in this batch.
	registered []*recording
	// Inodes, and the block that each is filling, are written once, at the commit.
	dirty []*inode
	// waiting holds new rows, which are inserted several at a time. See sql_insert.go.
	waiting []*waitingRows
	// references holds those that chunks have gained, by chunk. They too are written at the commit.
	references map[int64]int64
	// pending is the space promised to those blocks.
	pending int64
	// headroom is how far the file may surely still grow. See [transaction.fits].
	headroom int64
	// reclaimed says that exclusive inode locks are held.
	reclaimed bool

	// firstNew is the first inode made in this batch, which no mount can know of.
	firstNew Ino
	watched  bool
	journal  journal
}

// fate outlives a batch, for those who wrote in it. It is guarded by [Store.lock].
type fate struct{ failure error }

// writer is who a view's changes are by. Its fields are guarded by [Store.lock].
type writer struct {
	recording *recording
	watcher   uint16 // its slot plus one, if it is a mount
	failure   error  // why changes of its own were lost
}

// lockBatch returns with the store locked and a batch open.
func (s *Store) lockBatch(ctx context.Context) error {
	s.lock.Lock()
	if s.batch != nil {
		return nil
	}
	s.lock.Unlock()
	return s.startBatch(ctx, false)
}

// startBatch is lockBatch's slow path. A fresh batch holds nothing yet.
func (s *Store) startBatch(ctx context.Context, fresh bool) error {
	select {
	case s.starting <- struct{}{}:
		defer func() { <-s.starting }()
	case <-ctx.Done():
		return ctx.Err()
	}
	s.lock.Lock()
	if s.batch != nil && !fresh {
		return nil
	}
	_ = s.commit() // its own writers are told of a failure
	closed := s.closed
	s.lock.Unlock()
	if closed {
		return fs.ErrClosed
	}
	if s.unwritable != nil {
		return s.unwritable
	}
	if s.displaced.Load() { // it may have been moved back
		if _, err := s.verifyFile(); err != nil {
			return err
		}
	}
	if err := s.recordHome(ctx); err != nil {
		return err
	}
	return s.openBatch(ctx)
}

// verifyFile makes sure that a commit would end up in the file, and returns the WAL's size.
func (s *Store) verifyFile() (walSize int64, err error) {
	walSize, err = s.file.Verify()
	if wasDisplaced := s.displaced.Swap(err != nil); err != nil && !wasDisplaced {
		s.warn(err.Error()) // a program on a mount sees only the error's number
	}
	return walSize, asFailure(err)
}

// openBatch returns with the store locked and a new batch open. The caller holds [Store.starting].
func (s *Store) openBatch(ctx context.Context) error {
	unlock, err := s.lockWriter(ctx)
	if err != nil {
		return err
	}
	s.lock.Lock()
	if err := s.begin(unlock); err != nil {
		unlock()
		s.lock.Unlock()
		return err
	}
	return nil
}

var errStuckWriter = &Failure{syscall.EBUSY, sidefile.ErrStuck.Error()}

// lockWriter takes the lock that lets one process write. The caller holds [Store.starting].
func (s *Store) lockWriter(ctx context.Context) (unlock func(), err error) {
	if unlock, err = s.side.LockWriter(ctx); errors.Is(err, sidefile.ErrStuck) {
		err = errStuckWriter
	}
	return unlock, err
}

func (s *Store) begin(unlock func()) error {
	if s.closed {
		return fs.ErrClosed
	}
	conn, err := s.pool.get()
	if err != nil {
		return err
	}
	version := &s.side.Version
	if version.Load()%2 == 1 { // a writer died as it committed
		s.side.TornCommits.Add(1)
		version.Add(1)
	}
	s.side.EndMountBatch()
	s.cache.enter(version.Load())
	// SQLite syncs a WAL's header, lest a power cut bring back the frames of its last use. A new one has none.
	t := &transaction{store: s, conn: conn, unsynced: s.file.HasBlankWAL()}
	err = t.run(func(t *transaction) error {
		if t.unsynced {
			t.pragma("synchronous=OFF")
		}
		t.exec("BEGIN IMMEDIATE")
		if s.cache.state == nil {
			s.cache.state = t.loadState()
		}
		return nil
	})
	if err != nil {
		t.release()
		return err
	}
	s.batch = &batch{
		conn: conn, unsynced: t.unsynced, unlock: unlock, started: time.Now(), state: s.cache.state, fate: &fate{},
		firstNew: s.cache.state.nextInode, watched: len(s.side.ActiveSlots()) > 0,
	}
	return nil
}

// join notes that the writer has changes in the batch, and sees that they are committed in time.
func (t *transaction) join() {
	s, current := t.store, t.batch
	if !slices.Contains(current.writers, t.writer) {
		current.writers = append(current.writers, t.writer)
		if t.writer.watcher != 0 {
			s.side.StartMountBatch()
		}
	}
	if current.grew = current.timer != nil; !current.grew {
		current.timer = time.AfterFunc(batchTime, func() { s.commitIfDue(current) })
	}
}

func (s *Store) commitIfDue(current *batch) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.batch != current {
		return
	}
	if current.grew && !s.side.MountBatchAwaited() && !s.side.WriterWaits() {
		current.grew = false
		current.timer.Reset(batchTime)
		return
	}
	_ = s.commit() // its writers are told of a failure
}

func (s *Store) flush() error {
	s.lock.RLock()
	open := s.batch != nil
	s.lock.RUnlock()
	if !open {
		return nil
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.commit()
}

// commit ends the open batch, if there is one. The caller holds the store's lock.
func (s *Store) commit() error {
	current := s.batch
	if current == nil {
		return nil
	}
	if !current.changed {
		s.endBatch()
		return nil
	}
	walSize, err := s.verifyFile()
	if err != nil {
		s.abandon(err)
		return err
	}
	var announced int64
	t := &transaction{store: s, conn: current.conn, batch: current, writer: &writer{}}
	err = t.run(func(t *transaction) error {
		t.flushRows()
		t.trimToQuota()
		t.saveState()
		announced = t.writeJournal()
		t.insertAllWaiting()
		s.side.Version.Add(1)
		defer func() { s.cache.version = s.side.Version.Add(1) }()
		t.exec("COMMIT")
		return nil
	})
	if err != nil {
		s.abandon(err)
		return err
	}
	if announced != 0 {
		s.announced.Store(announced)
	}
	s.quotaAtCommit.Store(current.state.quota)
	s.endBatch()
	s.checkpointIfDue(walSize)
	return nil
}

// abandon rolls the batch back, and tells those whose changes it held.
func (s *Store) abandon(cause error) {
	if s.batch == nil {
		return
	}
	s.batch.fate.failure = cmp.Or(cause, errPanicked)
	for _, w := range s.batch.writers {
		w.failure = s.batch.fate.failure
		if w.recording != nil && w.recording.onFailure != nil {
			w.recording.onFailure(w.failure)
		}
	}
	s.lostBatches.Add(1)
	s.rollback()
}

func (s *Store) rollback() {
	if s.batch == nil {
		return
	}
	for _, r := range s.batch.registered { // the id will be given again
		s.side.EndCommand(r.id)
		r.id = 0
	}
	s.cache.reset(s.side.Version.Load())
	s.endBatch()
}

func (s *Store) endBatch() {
	current := s.batch
	s.batch = nil
	if current.timer != nil {
		current.timer.Stop()
	}
	(&transaction{store: s, conn: current.conn, unsynced: current.unsynced}).release()
	if current.reclaimed {
		s.side.ReleaseCondemned()
	}
	s.side.EndMountBatch()
	current.unlock()
}
