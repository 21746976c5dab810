package sqlfs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/sidefile"
)

// Options say how to open a store.
type Options struct {
	// Create makes the file if it is missing or empty.
	Create bool
	// Warn is told of a mount that does not answer.
	Warn func(message string)
	// Attach returns the tree that an attached directory shows. It must not block.
	Attach func(attachment Attachment) Source
}

// Store is an open workspace file.
type Store struct {
	path    string
	options Options
	created bool
	side    *sidefile.File
	pool    pool
	cache   cache
	sources sources

	// lock guards batch, closed and newContent. An operation that can see the batch holds it alone;
	// reads of committed rows share it.
	lock   sync.RWMutex
	batch  *batch
	closed bool
	// newContent counts the bytes of the chunks stored since the last checkpoint began.
	newContent int
	// starting is held by the one goroutine that waits for the write lock.
	starting chan struct{}

	// announced is the last row that this store added to the journal, and settled the last
	// that it has waited for. lostBatches counts the batches that were abandoned.
	announced, settled, lostBatches atomic.Int64

	history       atomic.Pointer[estimate]
	localWatchers atomic.Int32
	checkpointing atomic.Bool
	background    sync.WaitGroup
}

// Open opens the workspace file at path. A file that is not a workspace, or has a newer format,
// is left as it is.
func Open(path string, options Options) (*Store, error) {
	store, err := open(path, options)
	return store, pathError("open", path, withoutPath(err))
}

func open(path string, options Options) (*Store, error) {
	path, err := locate(path, options.Create)
	if err != nil {
		return nil, err
	}
	side, err := sidefile.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, options: options, side: side, starting: make(chan struct{}, 1)}
	s.pool.path = path
	s.cache.reset(side.Version.Load())
	if err := s.start(); err != nil {
		_ = s.pool.close() // the first error is the one to tell
		side.Close()
		return nil, err
	}
	return s, nil
}

// creating keeps goroutines apart while one has a new file open: closing any descriptor of a
// file drops the process's POSIX locks on it, which SQLite relies on.
var creating sync.Mutex

// locate returns the one name by which every process knows the file.
func locate(path string, create bool) (string, error) {
	creating.Lock()
	defer creating.Unlock()
	info, err := os.Stat(path)
	if create && errors.Is(err, fs.ErrNotExist) {
		var file *os.File
		if file, err = os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
			err = file.Close()
		}
	} else if err == nil && info.IsDir() {
		err = syscall.EISDIR
	} else if err == nil && !info.Mode().IsRegular() {
		err = errNotWorkspace
	}
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func (s *Store) start() error {
	var orphans, killed, inWAL bool
	err := s.scan(context.Background(), func(t *transaction) error {
		if err := t.verifyFormat(); err != nil {
			return err
		}
		for row := range t.rows("PRAGMA journal_mode") {
			inWAL = row.ColumnText(0) == "wal"
		}
		orphans = len(t.unopenedOrphans()) > 0
		killed = len(t.killedCommands("SELECT id FROM commands WHERE kept = 1 AND changes IS NULL")) > 0
		return nil
	})
	if errors.Is(err, errBlank) && s.options.Create || err == nil && !inWAL {
		err = s.prepare()
	}
	// With a full host disk these fail, and the files must still be readable.
	if err == nil && killed { // before later work can pass for theirs
		_ = s.concludeKilled(context.Background())
	}
	if err == nil && orphans {
		_ = s.FS().write(func(t *transaction) error { t.reclaimOrphans(); return nil })
	}
	return err
}

// prepare formats a blank file, unless another process just has, and turns on WAL mode.
func (s *Store) prepare() error {
	return s.maintain(context.Background(), func(t *transaction) error {
		if err := t.verifyFormat(); errors.Is(err, errBlank) {
			t.format()
			s.created = true
		} else if err != nil {
			return err
		}
		t.pragma("synchronous=NORMAL", "journal_mode=WAL")
		return nil
	})
}

// Path returns the file's absolute path, with no symlinks.
func (s *Store) Path() string { return s.path }

// Created reports whether Open made the workspace.
func (s *Store) Created() bool { return s.created }

// OwnFiles returns the host files that make up the workspace while it is open.
// Its process must never open them by another way.
func (s *Store) OwnFiles() []string {
	return []string{s.path, s.path + "-wal", s.path + "-shm", s.path + sidefile.Suffix}
}

// Close commits and closes. Watches must have been stopped. When the last process has closed
// a workspace, it is one file.
func (s *Store) Close() error {
	s.lock.Lock()
	err := s.commit()
	wasClosed := s.closed
	s.closed = true
	s.lock.Unlock()
	if wasClosed {
		return nil
	}
	s.background.Wait()
	// SQLite folds the WAL in only if it finds no other user, so two must not close at once.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	s.starting <- struct{}{}
	unlock, lockErr := s.lockWriter(ctx)
	if lockErr == nil {
		s.shrinkToQuota()
	}
	err = errors.Join(err, s.pool.close())
	if lockErr == nil {
		unlock()
	}
	s.side.Close()
	<-s.starting
	return err
}

func (s *Store) warn(message string) {
	if s.options.Warn != nil {
		s.options.Warn(message)
	}
}
