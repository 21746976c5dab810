package dbfile

import (
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/sidefile"
)

// The bytes of the database file that are locked.
const (
	// SQLite's connections share these, and the one that can lock them alone removes the WAL.
	sqliteSharedBytes = 0x40000002
	sqliteSharedCount = 510

	writersByte = 1 << 62
	readersByte = writersByte + 2
)

// descriptor is an opening of a database file, beside SQLite's own.
type descriptor struct {
	*os.File
	identity
	writable bool
}

type identity struct{ device, inode uint64 }

// Closing any descriptor of a file drops the process's POSIX locks on it, which SQLite relies on.
// So a file's descriptors stay open, and are lent again, until its last user has gone.
var (
	openingsLock sync.Mutex
	openings     = map[identity]*opening{}
)

type opening struct {
	users int
	spare []*descriptor
}

func openDescriptor(path string, flag int) (*descriptor, error) {
	writable := flag&os.O_RDWR != 0
	if info, err := os.Stat(path); err == nil {
		if info.IsDir() {
			return nil, syscall.EISDIR
		}
		if !info.Mode().IsRegular() {
			return nil, ErrNotWorkspace
		}
		if spare := takeSpare(identityOf(info), writable); spare != nil {
			return spare, nil
		}
	}
	file, err := os.OpenFile(path, flag, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close() // the first error is the one to tell
		return nil, err
	}
	opened := &descriptor{file, identityOf(info), writable}
	openingsLock.Lock()
	defer openingsLock.Unlock()
	if openings[opened.identity] == nil {
		openings[opened.identity] = &opening{}
	}
	openings[opened.identity].users++
	return opened, nil
}

func takeSpare(file identity, writable bool) *descriptor {
	openingsLock.Lock()
	defer openingsLock.Unlock()
	current := openings[file]
	if current == nil {
		return nil
	}
	found := slices.IndexFunc(current.spare, func(spare *descriptor) bool { return spare.writable == writable })
	if found < 0 {
		return nil
	}
	spare := current.spare[found]
	current.spare = slices.Delete(current.spare, found, found+1)
	current.users++
	return spare
}

func (d *descriptor) release() {
	d.unlockAll()
	openingsLock.Lock()
	defer openingsLock.Unlock()
	current := openings[d.identity]
	current.spare = append(current.spare, d)
	current.users--
	if current.users > 0 {
		return
	}
	for _, spare := range current.spare {
		_ = spare.Close() // nothing was written through it
	}
	delete(openings, d.identity)
}

func (d *descriptor) lockShared(start, length int64) error {
	return sidefile.Lock(d.File, unix.F_RDLCK, start, length)
}

// lockAlone takes a shared lock on a byte, unless another descriptor has one.
func (d *descriptor) lockAlone(offset int64) bool {
	return sidefile.Lock(d.File, unix.F_WRLCK, offset, 1) == nil && d.lockShared(offset, 1) == nil
}

// keepWAL stops every connection, in any process, from folding the WAL in and removing it as it
// closes. Unlike SQLite's own lock, this one is not lost when the program opens the file itself.
func (d *descriptor) keepWAL() error { return d.lockShared(sqliteSharedBytes, sqliteSharedCount) }

func (d *descriptor) isLockedByOthers(offset int64) bool { return sidefile.IsLocked(d.File, offset) }

func (d *descriptor) unlockAll() {
	_ = sidefile.Lock(d.File, unix.F_UNLCK, 0, 0) // it fails only where there are no locks
}

func (d *descriptor) stat() (stat unix.Stat_t, err error) {
	err = unix.Fstat(int(d.Fd()), &stat)
	return stat, err
}

func identityOf(info fs.FileInfo) identity {
	stat := info.Sys().(*syscall.Stat_t)
	return identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // its type differs on macOS
}

func inodeOf(info fs.FileInfo) uint64 { return identityOf(info).inode }

// leadsTo reports whether a path names the file that has a number, on the workspace's filesystem.
func leadsTo(path string, inode uint64) bool {
	var stat unix.Stat_t
	return unix.Stat(path, &stat) == nil && stat.Ino == inode
}
