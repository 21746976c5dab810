package sqlfs

import (
	"io/fs"
	"time"
)

// Ino is an inode number. A number never passes to another file.
type Ino uint64

const rootIno Ino = 1

// RootIno returns the inode of "/".
func (internals) RootIno() Ino { return rootIno }

// The limits on names.
const (
	MaxName     = 255
	MaxPath     = 4096
	MaxSymlinks = 40
)

// Mode is a POSIX st_mode: a file type and twelve permission bits.
type Mode uint32

// The file types, and the bits above rwx.
const (
	TypeMask    Mode = 0o170000
	TypeSocket  Mode = 0o140000
	TypeSymlink Mode = 0o120000
	TypeRegular Mode = 0o100000
	TypeBlock   Mode = 0o060000
	TypeDir     Mode = 0o040000
	TypeChar    Mode = 0o020000
	TypeFIFO    Mode = 0o010000

	SetUID Mode = 0o4000
	SetGID Mode = 0o2000
	Sticky Mode = 0o1000
)

// Type returns the file type alone.
func (m Mode) Type() Mode { return m & TypeMask }

// Perm returns the permissions, with the set-id and sticky bits.
func (m Mode) Perm() Mode { return m & 0o7777 }

// IsDir reports whether m describes a directory.
func (m Mode) IsDir() bool { return m.Type() == TypeDir }

// IsRegular reports whether m describes a regular file.
func (m Mode) IsRegular() bool { return m.Type() == TypeRegular }

// IsSymlink reports whether m describes a symbolic link.
func (m Mode) IsSymlink() bool { return m.Type() == TypeSymlink }

var goModes = []struct {
	mask, posix Mode
	mode        fs.FileMode
}{
	{TypeMask, TypeSocket, fs.ModeSocket},
	{TypeMask, TypeSymlink, fs.ModeSymlink},
	{TypeMask, TypeBlock, fs.ModeDevice},
	{TypeMask, TypeDir, fs.ModeDir},
	{TypeMask, TypeChar, fs.ModeDevice | fs.ModeCharDevice},
	{TypeMask, TypeFIFO, fs.ModeNamedPipe},
	{SetUID, SetUID, fs.ModeSetuid},
	{SetGID, SetGID, fs.ModeSetgid},
	{Sticky, Sticky, fs.ModeSticky},
}

// FileMode returns m as package io/fs spells it.
func (m Mode) FileMode() fs.FileMode {
	mode := fs.FileMode(m & 0o777)
	for _, bit := range goModes {
		if m&bit.mask == bit.posix {
			mode |= bit.mode
		}
	}
	return mode
}

// Attr is what stat tells about a file.
type Attr struct {
	Ino   Ino
	Mode  Mode
	Links uint32
	// UID and GID are 0 for the workspace's own user.
	UID, GID uint32
	Rdev     uint32
	// Generation grows when undo or restore brings a removed file back.
	Generation uint32
	Size       int64
	// Blocks counts the 512-byte blocks that are not holes, in steps of 4 KiB.
	Blocks int64
	// Reading a file does not change Atime.
	Atime, Mtime, Ctime time.Time

	// These are a lower layer's. See lower.go.
	marks  marks
	serial uint64
}

// Entry is a name in a directory, and the file that it names.
type Entry struct {
	Name string
	Attr
}

// AttrChange lists the attributes to set. Nil fields are left alone.
type AttrChange struct {
	Perm         *Mode
	UID, GID     *uint32
	Size         *int64
	Atime, Mtime *time.Time
}
