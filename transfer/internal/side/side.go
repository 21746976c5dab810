// Package side gives one face to the places that a transfer reads and writes: the host, a workspace
// and a tar stream. Paths are absolute.
package side

import (
	"context"
	"path"
	"time"

	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
)

// ID tells the names of one file from those of another.
type ID struct{ Device, Inode uint64 }

// File is what a side has at a path. A nil File is nothing.
type File struct {
	Path                string
	ID                  ID
	Mode                sqlfs.Mode
	Size                int64
	Links, Rdev         uint32
	Atime, Mtime, Ctime time.Time
	HasHoles            bool
	Stamp               base.Stamp
	// AttributesLost marks a directory of a damaged workspace, of which only the type is known.
	AttributesLost bool
	// IgnoredOnHost marks a workspace's file that was given its name where the host's git ignored it.
	IgnoredOnHost bool
}

// Name returns the last name of the path.
func (f *File) Name() string { return path.Base(f.Path) }

// IsDir reports whether there is a directory.
func (f *File) IsDir() bool { return f != nil && f.Mode.IsDir() }

// IsRegular reports whether there is a regular file.
func (f *File) IsRegular() bool { return f != nil && f.Mode.IsRegular() }

// IsStill reports whether two looks at a path found the same, unchanged.
func (f *File) IsStill(later *File) bool {
	if f == nil || later == nil {
		return f == later
	}
	// Replacing one name of a file moves the change time of its others.
	sameCtime := f.Ctime.Equal(later.Ctime) || f.Links > 1
	return f.ID == later.ID && f.Mode == later.Mode && f.Size == later.Size && f.Mtime.Equal(later.Mtime) && sameCtime
}

// Listing is a directory's files, in name order.
type Listing struct {
	Files []*File
	// Losses says what a damaged workspace could not list. With any, a missing name is no deletion.
	Losses []sqlfs.Loss
}

// NameSum returns the part that the names have in their directory's stamp.
func (l Listing) NameSum() (sum uint64) {
	for _, file := range l.Files {
		sum += base.NameSum(file.Name())
	}
	return sum
}

// Side is a tree that can be read and changed.
type Side interface {
	Writer
	// Stat returns the file that a path leads to, through symlinks, or nil.
	Stat(name string) (*File, error)
	// LookUp returns the file of that name in a directory, or nil. It follows no symlink.
	LookUp(dir *File, name string) (*File, error)
	List(dir *File) (Listing, error)
	// MarkQuiet sets Quiet on each node below a directory whose stamps show no change on this side.
	MarkQuiet(ctx context.Context, dir *File, node *base.Node, slot base.Slot) error
	ReadFile(name string) ([]byte, error)
	// Append adds to a file, which it makes if need be.
	Append(name string, data []byte) error
	// EditLocked replaces a file with what edit returns, or removes it for nil, under git's kind of lock.
	EditLocked(name string, edit func() ([]byte, error)) error

	open(file *File) (openFile, error)
	readlink(file *File) (string, error)
}

// Writer changes a tree. Each call makes or replaces a name in one step.
type Writer interface {
	// Mkdir makes a directory that can be written in, and SetAttributes later gives it its mode and times.
	Mkdir(dir *File) error
	SetAttributes(dir *File) error
	// Put makes a file with the given attributes. Unless replace is set, its name is free.
	Put(file *File, content Content, replace bool) error
	// Link is Put for another name of a file that was just put.
	Link(existing string, file *File, replace bool) error
	Chmod(name string, perm sqlfs.Mode) error
	Rename(from, to string) error
	// Remove removes a file or an empty directory.
	Remove(file *File) error
	// Sync makes what was written survive a power cut.
	Sync() error
}

// Join returns the path of a name in a directory.
func Join(dir, name string) string {
	if dir == "/" {
		return dir + name
	}
	return dir + "/" + name
}
