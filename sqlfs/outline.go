// Package sqlfs is a POSIX filesystem in one SQLite file. This file outlines its API.
//
// Errors of the path API are *fs.PathError around a syscall.Errno (or around the context's
// error, or a storage failure that also unwraps to an errno). Everything is safe for concurrent
// use. The caller is root: no permission is checked.
package sqlfs

import (
	"context"
	"io"
	"io/fs"
	"time"
)

// Store is an open workspace file.
type Store struct{}

// Options say how to open a store.
type Options struct {
	Create bool                 // make the file if it is missing
	Warn   func(message string) // told of a mount that does not answer
}

func Open(path string, options Options) (*Store, error) { panic("outline") }
func (s *Store) Close() error                           { panic("outline") }
func (s *Store) Path() string                           { panic("outline") }

// FS returns a view in /workspace with umask 022. Each call on it is committed, and shown by
// every mount, before it returns.
func (s *Store) FS() *FS                                                  { panic("outline") }
func (s *Store) SnapshotFS(name string) (*FS, error)                      { panic("outline") } // read-only: EROFS
func (s *Store) SetQuota(bytes int64) error                               { panic("outline") }
func (s *Store) Check(ctx context.Context) (problems []string, err error) { panic("outline") }

// FS is an immutable view of a store. The With methods are cheap copies.
type FS struct{}

// Batched returns a view whose calls return before they are committed (within 5 ms, or at Flush).
func (f *FS) Batched() *FS                        { panic("outline") }
func (f *FS) WithContext(ctx context.Context) *FS { panic("outline") } // calls fail once ctx ends
func (f *FS) WithUmask(mask Mode) *FS             { panic("outline") }
func (f *FS) Umask() Mode                         { panic("outline") }

// Chdir returns a view whose relative paths start at dir. It follows the directory through renames.
func (f *FS) Chdir(dir string) (*FS, error) { panic("outline") }
func (f *FS) Getwd() (string, error)        { panic("outline") } // physical path

// Flush commits (safe from kill -9). Sync also waits for the disk. Neither waits for a mount.
func (f *FS) Flush() error { panic("outline") }
func (f *FS) Sync() error  { panic("outline") }

// Special opens FIFOs and device nodes, whose behaviour lives outside the store.
// Without one, opening them gives ENXIO.
type Special interface {
	OpenSpecial(attr Attr, flag int) (io.ReadWriteCloser, error)
}

func (f *FS) WithSpecial(special Special) *FS { panic("outline") }

// Source is a read-only tree that is not stored. Paths are relative to its root, which is "".
// It has no symlinks. Entries need Name, Mode, and perhaps Size, Rdev and Mtime.
type Source interface {
	Stat(ctx context.Context, path string) (Attr, error)
	List(ctx context.Context, path string) ([]Entry, error)    // sorted by name
	Open(ctx context.Context, path string) (SourceFile, error) // regular files only
}

// SourceFile is an open regular file of a Source.
type SourceFile interface {
	io.ReaderAt
	io.Closer
}

// WithSystem shows dev at /dev, and bin at /bin and /usr/bin. Device nodes in them open through
// Special, for writing too. All else that would change them gives EROFS.
func (f *FS) WithSystem(dev, bin Source) *FS { panic("outline") }

// The path API. Flags are syscall.O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND,
// O_NOFOLLOW and O_DIRECTORY. The umask applies to perm.

func (f *FS) Stat(name string) (Attr, error)                           { panic("outline") }
func (f *FS) Lstat(name string) (Attr, error)                          { panic("outline") }
func (f *FS) ReadDir(name string) ([]Entry, error)                     { panic("outline") } // sorted by bytes, with attributes, one query
func (f *FS) Readlink(name string) (string, error)                     { panic("outline") }
func (f *FS) Open(name string) (*File, error)                          { panic("outline") } // a directory opens; reading it is EISDIR
func (f *FS) Create(name string) (*File, error)                        { panic("outline") }
func (f *FS) OpenFile(name string, flag int, perm Mode) (*File, error) { panic("outline") }
func (f *FS) ReadFile(name string) ([]byte, error)                     { panic("outline") }
func (f *FS) WriteFile(name string, data []byte, perm Mode) error      { panic("outline") } // all or nothing; keeps the inode
func (f *FS) CreateTemp(dir, pattern string, perm Mode) (*File, error) { panic("outline") } // "*" becomes random; see File.Name
func (f *FS) Mkdir(name string, perm Mode) error                       { panic("outline") }
func (f *FS) MkdirAll(name string, perm Mode) error                    { panic("outline") }
func (f *FS) Mknod(name string, mode Mode, rdev uint32) error          { panic("outline") }
func (f *FS) Symlink(target, name string) error                        { panic("outline") }
func (f *FS) Link(existing, name string) error                         { panic("outline") }
func (f *FS) Unlink(name string) error                                 { panic("outline") }
func (f *FS) Rmdir(name string) error                                  { panic("outline") }
func (f *FS) Remove(name string) error                                 { panic("outline") }
func (f *FS) RemoveAll(name string) error                              { panic("outline") } // nil if missing
func (f *FS) Rename(from, to string) error                             { panic("outline") }
func (f *FS) RenameWith(from, to string, how RenameMode) error         { panic("outline") }
func (f *FS) Chmod(name string, perm Mode) error                       { panic("outline") }
func (f *FS) Chtimes(name string, atime, mtime time.Time) error        { panic("outline") }
func (f *FS) Truncate(name string, size int64) error                   { panic("outline") }
func (f *FS) Setattr(name string, change AttrChange) error             { panic("outline") }
func (f *FS) Lsetattr(name string, change AttrChange) error            { panic("outline") }

// CopyFile gives to (made with perm if missing) the content of the regular file from, by sharing chunks.
func (f *FS) CopyFile(from, to string, perm Mode) error { panic("outline") }

// Missing says which parts of a path RealPath lets be absent.
type Missing int

const (
	MissingNone Missing = iota // realpath -e
	MissingLast                // realpath
	MissingAny                 // realpath -m
)

func (f *FS) RealPath(name string, missing Missing) (string, error) { panic("outline") }
func (f *FS) DirFS(dir string) fs.FS                                { panic("outline") }

// Usage is what statfs tells.
type Usage struct {
	Quota, Used int64
	Reclaimable int64 // the part of Used that is automatic history, and gives way
	Inodes      int64
}

func (f *FS) Usage() (Usage, error) { panic("outline") }

// RenameMode has the values of renameat2's flags.
type RenameMode uint32

const (
	RenameReplace RenameMode = iota
	RenameNoReplace
	RenameExchange
)

// File is an open file. It outlives its name. It has no buffer of its own; small reads and
// writes are cheap (the store caches the current chunk), large ones (64 KiB or more) cheaper.
type File struct{}

func (f *File) Name() string                                                  { panic("outline") }
func (f *File) Read(p []byte) (int, error)                                    { panic("outline") }
func (f *File) ReadAt(p []byte, offset int64) (int, error)                    { panic("outline") }
func (f *File) Write(p []byte) (int, error)                                   { panic("outline") } // with O_APPEND, whole and at the end
func (f *File) WriteString(s string) (int, error)                             { panic("outline") }
func (f *File) WriteAt(p []byte, offset int64) (int, error)                   { panic("outline") } // at offset, even with O_APPEND
func (f *File) Append(p []byte) (int, error)                                  { panic("outline") } // at the end, even without O_APPEND
func (f *File) Seek(offset int64, whence int) (int64, error)                  { panic("outline") } // also SeekData, SeekHole; ESPIPE on special files
func (f *File) Stat() (Attr, error)                                           { panic("outline") }
func (f *File) Truncate(size int64) error                                     { panic("outline") }
func (f *File) Setattr(change AttrChange) error                               { panic("outline") }
func (f *File) Allocate(offset, length int64, keepSize bool) error            { panic("outline") }
func (f *File) PunchHole(offset, length int64) error                          { panic("outline") }
func (f *File) CopyRange(source *File, from, to, length int64) (int64, error) { panic("outline") } // shares chunks
func (f *File) Close() error                                                  { panic("outline") }

const (
	SeekData = 3
	SeekHole = 4
)

// Inodes is the inode API of a view. Its errors unwrap to a syscall.Errno; see Errno.
// It applies no umask. It does inherit a set-gid directory's group.
type Inodes struct{}

func (f *FS) Inodes() Inodes { panic("outline") }

// Errno returns the POSIX code of err: 0 for nil, EIO if it has none.
// (The real signature returns syscall.Errno.)

// Node describes a file to make.
type Node struct {
	Mode     Mode // type and permissions
	UID, GID uint32
	Rdev     uint32
	Target   string // of a symlink
}

func (n Inodes) Lookup(dir Ino, name string) (Attr, error)        { panic("outline") } // also "." and ".."
func (n Inodes) Stat(ino Ino) (Attr, error)                       { panic("outline") } // ENOENT once it is gone
func (n Inodes) Setattr(ino Ino, change AttrChange) (Attr, error) { panic("outline") } // chown clears set-id bits as Linux does, unless Perm is given
func (n Inodes) Readlink(ino Ino) (string, error)                 { panic("outline") }

// List returns up to limit entries whose names sort after the given one ("" to start; limit 0 for all).
func (n Inodes) List(dir Ino, after string, limit int) ([]Entry, error) { panic("outline") }
func (n Inodes) Make(dir Ino, name string, node Node) (Attr, error)     { panic("outline") }

// Create makes and opens a regular file. Without O_EXCL it opens one that exists (honouring O_TRUNC).
func (n Inodes) Create(dir Ino, name string, node Node, flag int) (*File, error) { panic("outline") }
func (n Inodes) Open(ino Ino, flag int) (*File, error)                           { panic("outline") } // honours O_TRUNC
func (n Inodes) Link(ino, dir Ino, name string) (Attr, error)                    { panic("outline") }
func (n Inodes) Unlink(dir Ino, name string) error                               { panic("outline") }
func (n Inodes) Rmdir(dir Ino, name string) error                                { panic("outline") }
func (n Inodes) Rename(fromDir Ino, from string, toDir Ino, to string, how RenameMode) error {
	panic("outline")
}
func (n Inodes) Xattr(ino Ino, name string) ([]byte, error)                       { panic("outline") }
func (n Inodes) XattrNames(ino Ino) ([]string, error)                             { panic("outline") }
func (n Inodes) SetXattr(ino Ino, name string, value []byte, how XattrMode) error { panic("outline") }
func (n Inodes) RemoveXattr(ino Ino, name string) error                           { panic("outline") }

// XattrMode has the values of Linux's setxattr flags.
type XattrMode uint32

const (
	XattrAny XattrMode = iota
	XattrCreate
	XattrReplace
)

// Unstored reports whether the file belongs to a Source. No Stale ever names such a file, but for
// the attached directory itself, and its own number has Unstored false.
func (i Ino) Unstored() bool { panic("outline") }

// Stale tells a watcher what other writers have committed.
type Stale struct {
	All     bool  // there was a gap in the change log: drop everything
	Inodes  []Ino // attributes, content or listing changed; includes the parents of Entries
	Entries []Name
}

// Name is a place in a directory.
type Name struct {
	Dir  Ino
	Name string
}

// Watch calls drop, from one goroutine and outside any transaction, with what is committed through
// any view but the returned one, in this process or another. A writer that waits for mounts goes
// on when drop returns. The returned view is batched; other processes that start a command wait
// for its open batch. stop ends the watch.
func (f *FS) Watch(drop func(Stale)) (view *FS, stop func(), err error) { panic("outline") }

// IsSpecial reports whether the file is a FIFO or a device.
func (f *File) IsSpecial() bool { panic("outline") }
