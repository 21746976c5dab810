package transfer

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// readError is a failure on the workspace's side, which costs one file and not the whole export.
type readError struct{ error }

// makeFile gives a name its new file in one step, or leaves the name as it was.
func (e *exporter) makeFile(file *storedFile, name string) error {
	target, err := e.placeOf(name)
	if err != nil {
		return err
	}
	if first, ok := e.linked[file.Ino]; ok {
		return e.makeLink(first, target)
	}
	switch {
	case file.Mode.IsRegular():
		return e.makeRegular(file, target)
	case file.Mode.IsSymlink():
		return e.makeSymlink(file, target)
	}
	return e.makeFIFO(file, target)
}

// placeOf returns the place of a name in the root. It is good until the next call.
func (e *exporter) placeOf(name string) (place, error) {
	if e.dir != nil && e.dirName == path.Dir(name) {
		return place{e.dir, path.Base(name)}, nil
	}
	dir, err := e.root.Open(path.Dir(name))
	if err != nil {
		return place{}, err
	}
	if e.dir != nil {
		_ = e.dir.Close() // it was opened for reading
	}
	e.dir = dir
	e.dirName = path.Dir(name)
	return place{dir, path.Base(name)}, nil
}

func (e *exporter) makeLink(first string, target place) error {
	dir, err := e.root.Open(path.Dir(first))
	if err != nil {
		return err
	}
	defer dir.Close()
	from := place{dir, path.Base(first)}
	return e.stage.put(target, func(at place) error { return unix.Linkat(from.fd(), from.name, at.fd(), at.name, 0) })
}

func (e *exporter) makeSymlink(file *storedFile, target place) error {
	text, err := lowlevel.FS.Inodes(e.files).Readlink(file.Ino)
	if err != nil {
		return readError{err}
	}
	return e.stage.put(target, func(at place) error {
		if err := unix.Symlinkat(text, at.fd(), at.name); err != nil {
			return err
		}
		return setTimes(at, file)
	})
}

func (e *exporter) makeFIFO(file *storedFile, target place) error {
	return e.stage.put(target, func(at place) error {
		// macOS has no mkfifoat. Each directory on the way was just seen to be one.
		if err := syscall.Mkfifo(at.path(), 0o600); err != nil {
			return err
		}
		if err := unix.Fchmodat(at.fd(), at.name, uint32(file.Mode&0o777), 0); err != nil {
			return err
		}
		return setTimes(at, file)
	})
}

// makeRegular writes a file that has no name until it is whole, where the host can make one.
func (e *exporter) makeRegular(file *storedFile, target place) error {
	source, err := lowlevel.FS.OpenSalvaged(e.files, file.Ino)
	if err != nil {
		return readError{err}
	}
	defer source.Close()
	made, err := createUnnamed(target)
	if err != nil {
		return e.makeRegularByRename(file, source, target)
	}
	defer made.Close()
	if err := e.fill(made, file, source); err != nil {
		return err
	}
	if err := setUnnamedTimes(made, timesOf(file)); err != nil {
		return err
	}
	return e.stage.put(target, func(at place) error { return linkUnnamed(made, at) })
}

func (e *exporter) makeRegularByRename(file *storedFile, source *sqlfs.File, target place) error {
	return e.stage.putFromBeside(target, func(at place) error {
		fd, err := unix.Openat(at.fd(), at.name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
		if err != nil {
			return err
		}
		made := os.NewFile(uintptr(fd), target.path())
		if err := cmp.Or(e.fill(made, file, source), made.Close()); err != nil {
			return err
		}
		return setTimes(at, file)
	})
}

// fill gives a new file its content and its mode.
func (e *exporter) fill(made *os.File, file *storedFile, source *sqlfs.File) error {
	const sectorSize = 512
	size, err := e.copyContent(made, source, file.Blocks*sectorSize < file.Size)
	if err != nil {
		return err
	}
	if err := made.Truncate(size); err != nil {
		return err
	}
	return made.Chmod(file.Mode.FileMode() &^ (fs.ModeSetuid | fs.ModeSetgid))
}

// copyContent copies all but the holes, and returns the file's size.
func (e *exporter) copyContent(made *os.File, source *sqlfs.File, hasHoles bool) (size int64, err error) {
	for offset := int64(0); ; {
		if hasHoles {
			offset, err = source.Seek(offset, sqlfs.SeekData)
			if errors.Is(err, syscall.ENXIO) {
				return sizeOf(source)
			}
			if err != nil {
				return 0, readError{err}
			}
		}
		count, err := source.ReadAt(e.buffer, offset)
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			return 0, readError{err}
		}
		if err := writeSparse(made.WriteAt, e.buffer[:count], offset); err != nil {
			return 0, err
		}
		offset += int64(count)
		e.count(0, int64(count))
		if atEnd {
			return offset, nil
		}
	}
}

func sizeOf(source *sqlfs.File) (int64, error) {
	attr, err := source.Stat()
	if err != nil {
		return 0, readError{err}
	}
	return attr.Size, nil
}

func timesOf(file *storedFile) []unix.Timespec {
	return []unix.Timespec{unix.NsecToTimespec(file.Atime.UnixNano()), unix.NsecToTimespec(file.Mtime.UnixNano())}
}

func setTimes(at place, file *storedFile) error {
	return unix.UtimesNanoAt(at.fd(), at.name, timesOf(file), unix.AT_SYMLINK_NOFOLLOW)
}
