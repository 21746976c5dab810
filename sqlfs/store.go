package sqlfs

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/host/sidefile"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs/internal/dbfile"
)

// Options say how to open a store.
type Options struct {
	// Create makes the file if it is missing or empty.
	Create bool
	// ReadOnly writes nothing, in the file or beside it. No process that writes may have it open.
	ReadOnly bool
	// Warn is told of what is amiss but is no error, such as a mount that does not answer.
	Warn func(message string)

	// attach and equivalence come from [internals.Open], and may be nil.
	attach      func(attachment wiring.Attachment) source
	equivalence wiring.Equivalence
	// private says that no other process knows of the file.
	private bool
}

// Store is an open workspace file.
type Store struct {
	path    string
	options Options
	created bool
	file    *dbfile.File
	side    *sidefile.File
	pool    pool
	cache   cache
	sources sources
	// unwritable says why the store only reads, or is nil.
	unwritable *Failure

	// lock guards batch, closed and newContent. An operation that can see the batch holds it alone;
	// reads of committed rows share it.
	lock   sync.RWMutex
	batch  *batch
	closed bool
	// newContent counts the bytes of the chunks stored since the last checkpoint began.
	newContent int
	// starting is held by the one goroutine that waits for the write lock.
	starting chan struct{}
	// homeRecorded is guarded by starting. See [Store.recordHome].
	homeRecorded bool

	// announced is the last row that this store added to the journal, and settled the last
	// that it has waited for. lostBatches counts the batches that were abandoned.
	announced, settled, lostBatches atomic.Int64

	history       atomic.Pointer[estimate]
	quotaAtCommit atomic.Int64
	localWatchers atomic.Int32
	checkpointing atomic.Bool
	// displaced says that a commit has found the file moved, deleted or overwritten.
	displaced atomic.Bool

	// lifetime ends as the store starts to close, which then waits for the background work.
	lifetime    context.Context
	endLifetime context.CancelFunc
	background  sync.WaitGroup
}

// Path returns the file's absolute path, with no symlinks.
func (s *Store) Path() string { return s.path }

// Created reports whether Open made the workspace.
func (s *Store) Created() bool { return s.created }

// OwnFiles returns the host files that make up the workspace while it is open.
// Its process must never open them by another way.
func (internals) OwnFiles(f *FS) []string { return f.store.file.Paths() }

// Displaced returns an error if the file has been moved, deleted or overwritten since it was
// opened. Every write then fails with that error, and what was written before is kept.
func (internals) Displaced(f *FS) error {
	s := f.store
	if s.unwritable == nil {
		return asFailure(s.file.VerifyAllNames())
	}
	if s.unwritable.Code == syscall.ENOSPC { // another opening may find room
		return s.unwritable
	}
	return nil
}

// Close commits and closes. Watches must have been stopped. When the last process has closed
// a workspace, it is one file.
func (s *Store) Close() error {
	err := s.flush()
	ctx, cancel := context.WithTimeout(s.lifetime, time.Second)
	defer cancel()
	s.shrinkToQuota(ctx)

	s.lock.Lock()
	err = errors.Join(err, s.commit())
	wasClosed := s.closed
	s.closed = true
	s.lock.Unlock()
	if wasClosed {
		return nil
	}
	s.endLifetime()
	s.background.Wait()
	s.saveIfDisplaced()
	s.cache.reset(0)
	cachedContent.forget(s)

	s.starting <- struct{}{}
	defer func() { <-s.starting }()
	return errors.Join(err, s.file.Close(s.pool.close))
}

func (s *Store) warn(message string) { s.options.Warn(message) }
