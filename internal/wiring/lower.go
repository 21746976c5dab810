package wiring

import (
	"io"
	"time"
)

// Lower is a directory of the host, of which a view shows some files beneath its own. Nothing writes to
// it. Paths start at its top, which is "", and no symlink on their way is followed.
type Lower interface {
	// Names returns the served names in a directory, in order, and none if there is no such directory.
	// Unless fresh is set they may be a second old. The caller does not change the slice.
	Names(dir string, fresh bool) ([]string, error)
	// Look describes some names in a directory. One that is missing gives nil.
	Look(dir string, names ...string) ([]*LowerFile, error)
	// Open opens a regular file for reading.
	Open(path string) (LowerContent, error)
	// Ignores reports whether the host's git ignores a path, which need not exist.
	Ignores(path string, isDir bool) bool
}

// LowerFile describes a file of a [Lower].
type LowerFile struct {
	// Mode is st_mode.
	Mode                uint32
	Inode               uint64
	Size                int64
	Atime, Mtime, Ctime time.Time
	// Target is that of a symlink.
	Target string
	// Served is set if the view is to show the file. Any other is the workspace's to have, or not.
	Served bool
}

// LowerContent is an open file of a [Lower].
type LowerContent interface {
	io.ReaderAt
	io.Closer
	Stat() (*LowerFile, error)
}
