package sqlfs

import (
	"errors"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const sideSuffix = "-lock"

// The bytes of the side file that are locked. The kernel drops a dead process's locks.
const (
	presenceByte    = 0 // shared by every user; the last to leave removes the file
	gateByte        = 1 // held while waiting for writerByte, so that writers take turns
	writerByte      = 2
	checkpointsByte = 3       // held by a process that does the checkpoints itself
	watcherBytes    = 1 << 10 // plus a slot: held by its watcher
	inodeBytes      = 1 << 20 // plus an inode number: shared by those who have it open
	commandBytes    = 1 << 62 // plus a command's id: held while it runs
)

const (
	maxWatchers = 480
	sideSize    = 4096
)

// sharedPage is the content of the side file, mapped into each process.
type sharedPage struct {
	// version is odd during a commit, and new after it.
	version   atomic.Uint64
	nextInode atomic.Uint64 // outlives a rollback, so that no number is given twice
	progress  atomic.Uint32 // moves while the holder of the write lock works
	// mountBatch is 1 while a mount has changes that are not committed.
	mountBatch atomic.Uint32
	wake       atomic.Uint32 // watchers sleep on it
	slotsInUse atomic.Uint32 // no slot from here on has ever been active
	slots      [maxWatchers]watcherSlot
	// tornCommits counts the writers that were found to have died as they committed.
	tornCommits atomic.Uint32
}

type watcherSlot struct {
	active atomic.Uint32
	seen   atomic.Uint32 // the low half of the last journal row that it has acted on
}

// sideFile is where the processes that use a workspace meet. It holds nothing that need last.
type sideFile struct {
	path string
	// Locks on one descriptor never conflict, so this process probes and takes exclusive
	// inode locks on a second one, and meets its own openers as it does others'.
	holder, prober *os.File
	page           *sharedPage
}

func openSideFile(path string) (*sideFile, error) {
	side := &sideFile{path: path}
	for {
		current, err := side.join()
		if err == nil && current {
			if err = side.mapPage(); err == nil {
				return side, nil
			}
			side.close()
			return nil, err
		}
		_, _ = side.holder.Close(), side.prober.Close() // either may be nil
		if err != nil {
			return nil, err
		}
	}
}

// join takes the presence lock, and reports whether the last user left the file in place.
func (s *sideFile) join() (current bool, err error) {
	if s.holder, err = os.OpenFile(s.path, os.O_CREATE|os.O_RDWR, 0o600); err != nil {
		return false, err
	}
	if err := setLock(s.holder, lockWait, unix.F_RDLCK, presenceByte, 1); err != nil {
		return false, err
	}
	if s.prober, err = os.OpenFile(s.path, os.O_RDWR, 0); errors.Is(err, os.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	held, heldErr := s.holder.Stat()
	named, namedErr := s.prober.Stat()
	if err := errors.Join(heldErr, namedErr); err != nil || !os.SameFile(held, named) {
		return false, err
	}
	if held.Size() <= sideSize {
		err = s.prepare()
	}
	return true, err
}

// prepare gives a new side file its block, since a mapped hole faults on a full disk, and the
// workspace's owner and mode. Appending cannot disturb a process that is already using the page.
func (s *sideFile) prepare() error {
	file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	var workspace unix.Stat_t
	if unix.Stat(s.path[:len(s.path)-len(sideSuffix)], &workspace) == nil {
		// Only root may give a file away, and only root needs to.
		_ = file.Chown(int(workspace.Uid), int(workspace.Gid))
		_ = file.Chmod(os.FileMode(workspace.Mode & 0o666))
	}
	_, err = file.Write(make([]byte, sideSize+1))
	return errors.Join(err, file.Close())
}

func (s *sideFile) mapPage() error {
	mapping, err := unix.Mmap(int(s.holder.Fd()), 0, sideSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	s.page = (*sharedPage)(unsafe.Pointer(&mapping[0]))
	// A call that races with Close gets an error, not a fault.
	runtime.AddCleanup(s, func(mapping []byte) { _ = unix.Munmap(mapping) }, mapping)
	return nil
}

func (s *sideFile) close() {
	// Of two that leave at once, the later must find the file free.
	unlock(s.holder, 0, 0)
	if tryLock(s.holder, unix.F_WRLCK, presenceByte, 1) {
		named, namedErr := os.Stat(s.path)
		if held, err := s.holder.Stat(); err == nil && namedErr == nil && os.SameFile(held, named) {
			_ = os.Remove(s.path) // a leftover is harmless
		}
		unlock(s.holder, 0, 0)
	}
	_, _ = s.holder.Close(), s.prober.Close()
}

func (s *sideFile) version() *atomic.Uint64   { return &s.page.version }
func (s *sideFile) nextInode() *atomic.Uint64 { return &s.page.nextInode }
func (s *sideFile) progress() *atomic.Uint32  { return &s.page.progress }

// isHeld reports whether any process, this one included, holds a lock on the byte.
func (s *sideFile) isHeld(offset int64) bool {
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: offset, Len: 1}
	return unix.FcntlFlock(s.prober.Fd(), lockGet, &lock) != nil || lock.Type != unix.F_UNLCK
}

func setLock(file *os.File, command int, kind int16, start, length int64) error {
	for {
		err := unix.FcntlFlock(file.Fd(), command, &unix.Flock_t{Type: kind, Start: start, Len: length})
		if !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

func tryLock(file *os.File, kind int16, start, length int64) bool {
	return setLock(file, lockTry, kind, start, length) == nil
}

// unlock releases a range, which runs to the end if length is 0.
func unlock(file *os.File, start, length int64) {
	_ = setLock(file, lockTry, unix.F_UNLCK, start, length) // it fails only once the file is closed
}
