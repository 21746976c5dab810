// Package sidefile is where the processes that use a workspace meet: a file beside it, which holds
// nothing that need last. It has locks, which the kernel drops when a process dies, and one page
// of counters, which each process maps.
package sidefile

import (
	"errors"
	"os"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Suffix is added to the workspace's path to name the side file.
const Suffix = "-lock"

// RemoveWorkspace removes a workspace that nobody has open, with its WAL, the WAL's index and its side file.
func RemoveWorkspace(path string) error {
	// The workspace's file goes first, since without its WAL it would be an older workspace.
	for _, suffix := range []string{"", "-wal", "-shm", Suffix} {
		if err := os.RemoveAll(path + suffix); err != nil {
			return err
		}
	}
	return nil
}

const pageSize = 4096

// page is the content of the file. Two releases may share one, so its layout, like the bytes that are
// locked, only grows at the end.
type page struct {
	// Version is odd during a commit, and new after it.
	Version atomic.Uint64
	// NextInode outlives a rollback, so that no number is given twice.
	NextInode atomic.Uint64
	// Progress moves while the holder of the write lock works.
	Progress atomic.Uint32

	mountBatch atomic.Uint32
	wake       atomic.Uint32 // watchers sleep on it
	slotsInUse atomic.Uint32 // no slot from here on has ever been active
	slots      [MaxWatchers]slot

	// TornCommits counts the writers that were found to have died as they committed. The WAL may
	// then have shown a replicator a whole commit that never took effect.
	TornCommits atomic.Uint32

	Users Users

	// These move when a lease is lowered, when the mounts are asked for theirs, and when one answers.
	leaseReleases, leaseQuestions, leaseAnswers atomic.Uint32
}

// File is one user's opening of the side file. Two in one process meet as two processes do.
type File struct {
	*page
	workspace, path string
	// Locks on one descriptor never conflict, so this user probes and takes exclusive
	// inode locks on a second one, and meets its own openers as it does others'. Both are nil in a private file.
	holder, prober *os.File
	opened         openings
	leases         leaseTable
}

// Open joins the users of the workspace at a path that has no symlinks.
func Open(workspace string) (*File, error) {
	f := &File{workspace: workspace, path: workspace + Suffix, opened: openings{counts: map[uint64]int{}}}
	for {
		current, err := f.join()
		if err == nil && current {
			if err = f.mapPage(); err == nil {
				return f, nil
			}
			f.Close()
			return nil, err
		}
		f.Close()
		if err != nil {
			return nil, err
		}
	}
}

// Private returns a side file for a user that meets no other. It lies in memory, and every lock is free.
func Private() *File {
	return &File{page: &page{}, opened: openings{counts: map[uint64]int{}}}
}

// HasItsName reports whether a new user would open this same file.
func (f *File) HasItsName() bool {
	named, namedErr := os.Stat(f.path)
	held, heldErr := f.holder.Stat()
	return namedErr == nil && heldErr == nil && os.SameFile(held, named)
}

// join takes the presence lock, and reports whether the last user left the file in place.
func (f *File) join() (current bool, err error) {
	if f.holder, err = os.OpenFile(f.path, os.O_CREATE|os.O_RDWR, 0o600); err != nil {
		return false, err
	}
	if err := setLock(f.holder, lockWait, unix.F_RDLCK, presenceByte, 1); err != nil {
		return false, err
	}
	if f.prober, err = os.OpenFile(f.path, os.O_RDWR, 0); errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	held, heldErr := f.holder.Stat()
	named, namedErr := f.prober.Stat()
	if err := errors.Join(heldErr, namedErr); err != nil || !os.SameFile(held, named) {
		return false, err
	}
	if held.Size() <= pageSize {
		err = f.prepare()
	}
	return true, err
}

// prepare gives a new side file its block, since a mapped hole faults on a full disk, and the
// workspace's owner and mode. Appending cannot disturb a process that is already using the page.
func (f *File) prepare() error {
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	var workspace unix.Stat_t
	if unix.Stat(f.workspace, &workspace) == nil {
		// Only root may give a file away, and only root needs to.
		_ = file.Chown(int(workspace.Uid), int(workspace.Gid))
		_ = file.Chmod(os.FileMode(workspace.Mode & 0o666))
	}
	_, err = file.Write(make([]byte, pageSize+1))
	return errors.Join(err, file.Close())
}

func (f *File) mapPage() error {
	mapping, err := unix.Mmap(int(f.holder.Fd()), 0, pageSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	f.page = (*page)(unsafe.Pointer(&mapping[0]))
	// A call that races with Close gets an error, not a fault.
	runtime.AddCleanup(f, func(mapping []byte) { _ = unix.Munmap(mapping) }, mapping)
	return nil
}

// Close releases every lock. The last user to leave removes the file.
func (f *File) Close() {
	// Of two that leave at once, the later must find the file free.
	unlock(f.holder, 0, 0)
	if tryLock(f.holder, unix.F_WRLCK, presenceByte, 1) {
		if f.HasItsName() {
			_ = os.Remove(f.path) // a leftover is harmless
		}
		unlock(f.holder, 0, 0)
	}
	_, _ = f.holder.Close(), f.prober.Close() // either may be nil
}
