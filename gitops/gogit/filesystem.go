package gogit

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"syscall"
	"time"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/helper/chroot"

	"github.com/computerfs/computerfs/sqlfs"
)

// Filesystem returns a directory of the workspace, which need not exist yet, as a billy.Filesystem.
//
// A file's Lock makes NAME.lock beside it, as git does, and waits up to a second for another's.
func Filesystem(files *sqlfs.FS, dir string) (billy.Filesystem, error) {
	root, err := files.RealPath(dir, sqlfs.MissingAny)
	if err != nil {
		return nil, err
	}
	return rootedAt(files, root), nil
}

func rootedAt(files *sqlfs.FS, root string) billy.Filesystem { return chroot.New(whole{files}, root) }

// whole is all of a workspace, by absolute paths. As billy asks, what makes a file makes its directory.
type whole struct{ files *sqlfs.FS }

func (w whole) Create(name string) (billy.File, error) {
	return w.OpenFile(name, syscall.O_RDWR|syscall.O_CREAT|syscall.O_TRUNC, 0o666)
}

func (w whole) Open(name string) (billy.File, error) { return w.OpenFile(name, syscall.O_RDONLY, 0) }

func (w whole) OpenFile(name string, flag int, perm fs.FileMode) (billy.File, error) {
	if flag&syscall.O_CREAT != 0 {
		if err := w.MkdirAll(path.Dir(name), 0o777); err != nil {
			return nil, err
		}
	}
	return w.wrap(w.files.OpenFile(name, flag, sqlfs.Mode(perm.Perm())))
}

func (w whole) TempFile(dir, prefix string) (billy.File, error) {
	if err := w.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return w.wrap(w.files.CreateTemp(dir, prefix+"*", 0o600))
}

func (w whole) wrap(opened *sqlfs.File, err error) (billy.File, error) {
	if err != nil {
		return nil, err
	}
	return &file{File: opened, files: w.files}, nil
}

func (w whole) Rename(from, to string) error {
	if err := w.MkdirAll(path.Dir(to), 0o777); err != nil {
		return err
	}
	return w.files.Rename(from, to)
}

func (w whole) Symlink(target, name string) error {
	if err := w.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return w.files.Symlink(target, name)
}

func (w whole) MkdirAll(name string, perm fs.FileMode) error {
	// go-git asks for a directory with a file's mode at times.
	return w.files.MkdirAll(name, sqlfs.Mode(perm.Perm()|0o700))
}

func (w whole) Chmod(name string, mode fs.FileMode) error {
	return w.files.Chmod(name, sqlfs.Mode(mode.Perm()))
}

func (w whole) Remove(name string) error             { return w.files.Remove(name) }
func (w whole) Readlink(name string) (string, error) { return w.files.Readlink(name) }
func (w whole) Join(parts ...string) string          { return path.Join(parts...) }

func (w whole) Stat(name string) (fs.FileInfo, error) {
	attr, err := w.files.Stat(name)
	if err != nil {
		return nil, err
	}
	return info{path.Base(name), attr}, nil
}

func (w whole) Lstat(name string) (fs.FileInfo, error) {
	attr, err := w.files.Lstat(name)
	if err != nil {
		return nil, err
	}
	return info{path.Base(name), attr}, nil
}

func (w whole) ReadDir(name string) (all []fs.FileInfo, err error) {
	entries, err := w.files.ReadDir(name)
	for _, entry := range entries {
		all = append(all, info{entry.Name, entry.Attr})
	}
	return all, err
}

type info struct {
	name string
	attr sqlfs.Attr
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.attr.Size }
func (i info) Mode() fs.FileMode  { return i.attr.Mode.FileMode() }
func (i info) ModTime() time.Time { return i.attr.Mtime }
func (i info) IsDir() bool        { return i.attr.Mode.IsDir() }
func (i info) Sys() any           { return i.attr }

const lockPatience = time.Second

type file struct {
	*sqlfs.File
	files  *sqlfs.FS
	locked bool
}

func (f *file) Lock() error {
	for deadline := time.Now().Add(lockPatience); !f.locked; time.Sleep(5 * time.Millisecond) {
		lock, err := f.files.OpenFile(f.Name()+".lock", syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, 0o666)
		if err == nil {
			f.locked = true
			return lock.Close()
		}
		if !errors.Is(err, fs.ErrExist) || time.Now().After(deadline) {
			return err
		}
	}
	return nil
}

func (f *file) Unlock() error {
	if !f.locked {
		return nil
	}
	f.locked = false
	// An interruption must not leave the lock behind.
	return f.files.WithContext(context.Background()).Unlink(f.Name() + ".lock")
}

func (f *file) Close() error { return errors.Join(f.File.Close(), f.Unlock()) }
