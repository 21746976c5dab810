package sidefile

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"
)

// openings counts this process's openings of each file. While it has any, it holds a shared
// lock on the file's byte, and no process deletes the file.
type openings struct {
	mutex  sync.Mutex // guards counts, and orders it with the locks
	counts map[uint64]int
}

// ErrBeingRemoved says that another process is about to commit the file's deletion.
var ErrBeingRemoved = errors.New("the file is being removed")

// Hold keeps a file from deletion. Unless it holds the write lock, the caller then checks that
// the file is still there.
func (f *File) Hold(ino uint64) error {
	f.opened.mutex.Lock()
	defer f.opened.mutex.Unlock()
	if f.opened.counts[ino] == 0 {
		err := setLock(f.holder, lockTry, unix.F_RDLCK, inodeBytes+int64(ino), 1)
		if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
			return ErrBeingRemoved
		}
		if err != nil {
			return err
		}
	}
	f.opened.counts[ino]++
	return nil
}

// LetGo undoes Hold, and reports whether it was the process's last.
func (f *File) LetGo(ino uint64) bool {
	f.opened.mutex.Lock()
	defer f.opened.mutex.Unlock()
	if f.opened.counts[ino]--; f.opened.counts[ino] > 0 {
		return false
	}
	delete(f.opened.counts, ino)
	unlock(f.holder, inodeBytes+int64(ino), 1)
	return true
}

// IsOpen reports whether any process holds a file.
func (f *File) IsOpen(ino uint64) bool { return f.isHeld(inodeBytes + int64(ino)) }

// Condemn keeps new openers away from count files in a row, unless one of them is open.
func (f *File) Condemn(first, count uint64) bool {
	return tryLock(f.prober, unix.F_WRLCK, inodeBytes+int64(first), int64(count))
}

// ReleaseCondemned undoes every Condemn, once the deletions are committed or abandoned.
func (f *File) ReleaseCondemned() { unlock(f.prober, inodeBytes, 0) }
