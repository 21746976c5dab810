package sqlfs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs/internal/dbfile"
)

// Open opens the workspace file at path. It upgrades one of an older format. A file that is not a
// workspace, or has a newer format, is left as it is.
//
// A file that cannot be written, or that is too damaged to write to, is opened for reading alone,
// so that it can be checked and its files saved. Each write then fails, and says why.
func Open(path string, options Options) (*Store, error) {
	store, err := open(path, options)
	return store, pathError("open", path, withoutPath(asFailure(err)))
}

func open(path string, options Options) (*Store, error) {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	if options.ReadOnly {
		return openReadOnly(path, options, &Failure{syscall.EROFS, "the workspace was opened for reading only"})
	}
	store, err := openWritable(path, options)
	obstacle := obstacleToWriting(err)
	if obstacle == nil {
		return store, err
	}
	if _, statErr := os.Stat(path); statErr != nil { // it could not be made
		return nil, err
	}
	store, err = openReadOnly(path, options, obstacle)
	if errors.Is(err, errBlank) && options.Create {
		return nil, obstacle
	}
	if refusal, ok := errors.AsType[*dbfile.Refusal](err); ok {
		return nil, &Failure{refusal.Code, obstacle.Reason + "; " + refusal.Reason}
	}
	return store, err
}

// obstacleToWriting returns what to tell writers, if opening failed in a way that a reader might not.
func obstacleToWriting(err error) *Failure {
	if isDamage(err) {
		return &Failure{Errno(err), err.Error()}
	}
	if errors.Is(err, syscall.ENOSPC) {
		return &Failure{syscall.ENOSPC, hostDiskFull}
	}
	if errors.Is(err, syscall.EROFS) {
		return &Failure{syscall.EROFS, "the workspace file is on a read-only disk"}
	}
	if errors.Is(err, fs.ErrPermission) {
		return &Failure{syscall.EROFS, "to change a workspace, you must be able to write to its file and its directory"}
	}
	return nil
}

func newStore(file *dbfile.File, options Options) *Store {
	s := &Store{file: file, path: file.Path(), side: file.Side, options: options, starting: make(chan struct{}, 1)}
	s.lifetime, s.endLifetime = context.WithCancel(context.Background())
	s.pool.connect = s.connect
	s.cache.reset(s.side.Version.Load())
	return s
}

func openWritable(path string, options Options) (*Store, error) {
	file, err := dbfile.Open(path, dbfile.Options{Create: options.Create, Private: options.private, Warn: options.Warn})
	if err != nil {
		return nil, err
	}
	s := newStore(file, options)
	if err := s.start(); err != nil {
		_ = s.Close() // the first error is the one to tell
		return nil, err
	}
	s.checkpointWhenIdle()
	return s, nil
}

func openReadOnly(path string, options Options, obstacle *Failure) (*Store, error) {
	file, err := dbfile.OpenReadOnly(path, options.Warn)
	if err != nil {
		return nil, err
	}
	s := newStore(file, options)
	s.unwritable = obstacle
	if err := s.direct((*transaction).verifyFormat); err != nil {
		_ = s.Close() // the first error is the one to tell
		return nil, err
	}
	return s, nil
}

func (s *Store) start() error {
	if s.file.IsFirst() {
		if err := s.startAsFirst(); err != nil {
			return err
		}
	}
	var orphans, killed bool
	err := s.scan(context.Background(), func(t *transaction) error {
		if err := t.verifyFormat(); err != nil {
			return err
		}
		orphans = len(t.unopenedOrphans()) > 0
		killed = len(t.killedCommands("SELECT id FROM commands WHERE changes IS NULL")) > 0
		return nil
	})
	if err != nil {
		return err
	}
	// With a full host disk these fail, and the files must still be readable.
	if s.file.FetchedWAL() {
		s.settleInNewHome()
	}
	if killed { // before later work can pass for theirs
		_ = s.concludeKilled(context.Background())
	}
	if orphans {
		_ = s.FS().write(func(t *transaction) error {
			t.reclaimOrphans()
			return nil
		})
	}
	return nil
}

// startAsFirst brings the file to the current format, while no other process can open it.
func (s *Store) startAsFirst() error {
	var latest dbfile.Label
	err := s.direct(func(t *transaction) error {
		if err := t.prepareFile(); err != nil {
			return err
		}
		latest = t.loadLabel()
		return nil
	})
	if err != nil {
		return err
	}
	return s.file.Ready(latest)
}

// settleInNewHome finishes the recovery of a file that was moved after a crash.
func (s *Store) settleInNewHome() {
	s.starting <- struct{}{}
	defer func() { <-s.starting }()
	if s.recordHome(context.Background()) == nil && s.file.IsHome() {
		s.file.ForgetFormerName()
	}
}
