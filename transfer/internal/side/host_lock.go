package side

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"time"
)

// ErrLocked says that another git holds a file's lock.
var ErrLocked = errors.New("another git process holds its lock")

const lockSuffix = ".lock"

// EditLocked is that of a [Side]. If this process dies, its janitor removes the lock.
func (h *Host) EditLocked(name string, edit func() ([]byte, error)) error {
	if err := os.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	lockName := name + lockSuffix
	// The janitor must hear first, and must not be told of another's lock.
	if !awaitAbsence(lockName) {
		return ErrLocked
	}
	h.stage.open()
	h.stage.janitor.watch(lockName)
	defer h.stage.janitor.watch("")
	lock, err := os.OpenFile(lockName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return ErrLocked
	}
	if err != nil {
		return err
	}
	content, err := edit()
	if err == nil {
		_, err = lock.Write(content)
	}
	err = cmp.Or(err, lock.Sync(), lock.Close())
	if err == nil && content != nil {
		h.noteUnsynced(path.Dir(name))
		return os.Rename(lockName, name)
	}
	if err == nil {
		err = os.RemoveAll(name)
	}
	return cmp.Or(err, os.Remove(lockName))
}

// awaitAbsence waits a little for a lock to go. A shell's prompt or an editor takes the index's unasked.
func awaitAbsence(name string) bool {
	for range 50 {
		if _, err := os.Lstat(name); err != nil {
			return true
		}
		time.Sleep(20 * time.Millisecond)
	}
	return false
}

// Append is that of a [Side].
func (h *Host) Append(name string, data []byte) error {
	if err := os.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}
