// Package hostfile has the operations on the host's files that package os lacks.
package hostfile

import (
	"errors"
	"os"
	"syscall"
)

// Exists reports whether a path can be seen to name something, which may be a dangling symlink.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Sync makes a file's content, or a directory's names, survive a power cut.
//
// It closes a descriptor, which drops this process's POSIX locks on the file. So it must not be given
// a workspace's file that is open.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// LockDir takes a lock on a directory, as flock does with how, and changes nothing in the directory.
// Closing the result releases the lock.
func LockDir(path string, how int) (*os.File, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	for {
		err = syscall.Flock(int(dir.Fd()), how)
		if !errors.Is(err, syscall.EINTR) {
			break
		}
	}
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}
