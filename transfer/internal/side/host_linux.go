package side

import (
	"errors"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// A process with no privileges can link an unnamed file only through /proc.
const descriptors = "/proc/self/fd/"

var hasProc = sync.OnceValue(func() bool { return unix.Access(descriptors, unix.X_OK) == nil })

// createUnnamed makes a file in the target's directory that goes with the process, unless it is linked.
func createUnnamed(target place) (*os.File, error) {
	if !hasProc() {
		return nil, errors.ErrUnsupported
	}
	fd, err := unix.Openat(target.fd(), ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), target.path()), nil
}

func descriptorPath(file *os.File) string { return descriptors + strconv.Itoa(int(file.Fd())) }

func setUnnamedTimes(file *os.File, times []unix.Timespec) error {
	return unix.UtimesNanoAt(unix.AT_FDCWD, descriptorPath(file), times, 0)
}

func linkUnnamed(file *os.File, at place) error {
	return unix.Linkat(unix.AT_FDCWD, descriptorPath(file), at.fd(), at.name, unix.AT_SYMLINK_FOLLOW)
}

func syncFilesystem(dir *os.File) error { return unix.Syncfs(int(dir.Fd())) }
