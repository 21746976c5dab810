package namespace

import (
	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/wiring"
)

// RaiseEvents has inotify report paths that were changed from outside the namespace, and changes nothing.
// A path that has gone since needs no event, so no failure matters.
func RaiseEvents(paths [][]byte) {
	// Setting the time of modification alone gives IN_MODIFY.
	times := []unix.Timespec{{Nsec: unix.UTIME_OMIT}, unix.NsecToTimespec(wiring.NoticeTime)}
	for _, path := range paths {
		name := string(path)
		_ = unix.UtimesNanoAt(unix.AT_FDCWD, name, times, unix.AT_SYMLINK_NOFOLLOW)
		// Some watchers wait for IN_CLOSE_WRITE. A program that is open for writing could not be run meanwhile.
		var stat unix.Stat_t
		if unix.Lstat(name, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG || stat.Mode&0o111 != 0 {
			continue
		}
		if file, err := unix.Open(name, unix.O_WRONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
			_ = unix.Close(file)
		}
	}
}
