// Package draft writes a file so that a failure or an interrupt leaves what had its name.
package draft

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
)

// File is a file being written. Unless it is kept, it leaves no trace.
type File struct {
	*sqlfs.File
	files *sqlfs.FS
	// name is where it belongs, and is its own name if that was free.
	name string
	kept bool
}

// Create never writes through a link: it replaces one. The caller defers [File.Discard].
func Create(files *sqlfs.FS, name string, perm sqlfs.Mode) (*File, error) {
	file, err := files.OpenFile(name, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, perm)
	if errors.Is(err, fs.ErrExist) {
		dir, _ := path.Split(name)
		file, err = files.CreateTemp(dir+".", ".draft*", perm)
	}
	return &File{File: file, files: files, name: name}, err
}

// Keep gives the file its attributes and its name, and closes it.
func (f *File) Keep(change sqlfs.AttrChange) error {
	if err := cmp.Or(f.Setattr(change), f.Close()); err != nil {
		return err
	}
	if f.Name() != f.name {
		if err := f.files.Rename(f.Name(), f.name); err != nil {
			return err
		}
	}
	f.kept = true
	return nil
}

// Discard removes the file unless it was kept, even after an interrupt.
func (f *File) Discard() {
	if !f.kept {
		// The failure that led here is the one to report.
		_ = f.Close()
		_ = f.files.WithContext(context.Background()).Unlink(f.Name())
	}
}
