package dbfile

import (
	"strings"

	"golang.org/x/sys/unix"
)

// sharedFilesystem returns the kind of the file's filesystem, or "" if it is a local one.
func (f *File) sharedFilesystem() string {
	var filesystem unix.Statfs_t
	if unix.Fstatfs(int(f.descriptor.Fd()), &filesystem) != nil {
		return ""
	}
	kind := unix.ByteSliceToString(filesystem.Fstypename[:])
	// A FUSE filesystem may call itself local only to show in the Finder.
	if filesystem.Flags&unix.MNT_LOCAL != 0 && !strings.Contains(kind, "fuse") {
		return ""
	}
	return kind
}

// isMountPoint is never true here: macOS mounts only directories.
func isMountPoint(string) bool { return false }
