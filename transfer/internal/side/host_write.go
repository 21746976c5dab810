package side

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/sqlfs"
)

// hostWrites is the state of the calls that change the host.
type hostWrites struct {
	// top is the directory that no symlink may lead a write out of, and root opens it at the first.
	top  string
	root *os.Root
	// dir is the open directory of the latest write.
	dir   *os.File
	stage stage
	// opened holds the modes of read-only directories that were made writable.
	opened map[string]fs.FileMode
	// unsynced holds the paths to sync, up to one more than mostSyncs.
	unsynced map[string]bool
}

// Past mostSyncs paths, it is quicker to sync their whole filesystem.
const mostSyncs = 200

// Confine names the directory that is written in, and makes it at the first write if it is missing.
// Only a repository's own files, which may be elsewhere, are written outside it.
func (h *Host) Confine(top string) { h.top = top }

// Close ends the writes.
func (h *Host) Close() {
	h.stage.close()
	for name, mode := range h.opened {
		_ = os.Chmod(name, mode) // it may have been removed since
	}
	if h.dir != nil {
		_ = h.dir.Close() // it was opened for reading
	}
	if h.root != nil {
		_ = h.root.Close() // likewise
	}
}

// placeOf returns the place of a path that is to be changed. It is good until the next call.
func (h *Host) placeOf(name string) (place, error) {
	dirName := path.Dir(name)
	h.noteUnsynced(dirName)
	if h.dir != nil && h.dir.Name() == dirName {
		return place{h.dir, path.Base(name)}, nil
	}
	dir, err := h.openDir(dirName)
	if err != nil {
		return place{}, err
	}
	if h.dir != nil {
		_ = h.dir.Close() // it was opened for reading
	}
	h.dir = dir
	info, err := dir.Stat()
	if err == nil && info.Mode()&0o200 == 0 && h.holds(dirName) && dir.Chmod(info.Mode()|0o200) == nil {
		if h.opened == nil {
			h.opened = map[string]fs.FileMode{}
		}
		h.opened[dirName] = info.Mode()
	}
	return place{dir, path.Base(name)}, err
}

func (h *Host) holds(name string) bool {
	return name == h.top || strings.HasPrefix(name, Join(h.top, ""))
}

func (h *Host) openDir(name string) (dir *os.File, err error) {
	if !h.holds(name) || name == h.top {
		if err := os.MkdirAll(name, 0o777); err != nil {
			return nil, err
		}
		return os.Open(name)
	}
	if h.root == nil {
		if h.root, err = os.OpenRoot(h.top); err != nil {
			return nil, err
		}
	}
	return h.root.Open(strings.TrimPrefix(name, Join(h.top, "")))
}

// change runs a call on a path's place, and names the path in its error.
func (h *Host) change(name string, call func(at place) error) error {
	at, err := h.placeOf(name)
	if err != nil {
		return err
	}
	err = call(at)
	if _, unread := errors.AsType[ReadError](err); err == nil || unread {
		return err
	}
	return command.Errorf("%s: %w", name, err)
}

// Mkdir is that of a [Writer].
func (h *Host) Mkdir(dir *File) error {
	return h.change(dir.Path, func(at place) error { return unix.Mkdirat(at.fd(), at.name, uint32(dir.Mode&0o777|0o700)) })
}

// SetAttributes is that of a [Writer].
func (h *Host) SetAttributes(dir *File) error {
	timesErr := h.change(dir.Path, func(at place) error { return setTimes(at, dir) })
	return cmp.Or(timesErr, h.Chmod(dir.Path, dir.Mode.Perm()))
}

// Chmod is that of a [Writer].
func (h *Host) Chmod(name string, perm sqlfs.Mode) error {
	delete(h.opened, name)
	return h.change(name, func(at place) error { return unix.Fchmodat(at.fd(), at.name, uint32(perm), 0) })
}

// Rename is that of a [Writer].
func (h *Host) Rename(from, to string) error {
	return h.withSecondDir(from, to, func(from, to place) error {
		return unix.Renameat(from.fd(), from.name, to.fd(), to.name)
	})
}

// Link is that of a [Writer].
func (h *Host) Link(existing string, file *File, replace bool) error {
	return h.withSecondDir(existing, file.Path, func(from, to place) error {
		return h.stage.put(to, replace, func(at place) error {
			return unix.Linkat(from.fd(), from.name, at.fd(), at.name, 0)
		})
	})
}

func (h *Host) withSecondDir(from, to string, call func(from, to place) error) error {
	dir, err := h.openDir(path.Dir(from))
	if err != nil {
		return err
	}
	defer dir.Close()
	return h.change(to, func(at place) error { return call(place{dir, path.Base(from)}, at) })
}

// Remove is that of a [Writer].
func (h *Host) Remove(file *File) error {
	flags := 0
	if file.IsDir() {
		flags = unix.AT_REMOVEDIR
	}
	return h.change(file.Path, func(at place) error { return unix.Unlinkat(at.fd(), at.name, flags) })
}

// Put is that of a [Writer]. It makes no device or socket, and no file that is set-id.
func (h *Host) Put(file *File, content Content, replace bool) error {
	return h.change(file.Path, func(target place) error {
		if file.Mode.IsRegular() {
			h.noteUnsynced(file.Path)
			return h.putRegular(file, content, target, replace)
		}
		return h.stage.put(target, replace, func(at place) error {
			if err := makeSpecial(at, file, content); err != nil {
				return err
			}
			return setTimes(at, file)
		})
	})
}

func makeSpecial(at place, file *File, content Content) error {
	if file.Mode.IsSymlink() {
		return unix.Symlinkat(string(content.Data), at.fd(), at.name)
	}
	// macOS has no mkfifoat. Each directory on the way was just seen to be one.
	if err := syscall.Mkfifo(at.path(), 0o600); err != nil {
		return err
	}
	return unix.Fchmodat(at.fd(), at.name, uint32(file.Mode&0o777), 0)
}

// putRegular writes a file that has no name until it is whole, where the host can make one.
func (h *Host) putRegular(file *File, content Content, target place, replace bool) error {
	made, err := createUnnamed(target)
	if err != nil {
		return h.putRegularByRename(file, content, target, replace)
	}
	defer made.Close()
	if err := fill(made, file, content); err != nil {
		return err
	}
	if err := setUnnamedTimes(made, timesOf(file)); err != nil {
		return err
	}
	return h.stage.put(target, replace, func(at place) error { return linkUnnamed(made, at) })
}

func (h *Host) putRegularByRename(file *File, content Content, target place, replace bool) error {
	// On a filesystem that ignores case, another of the transfer's names may have taken the place.
	if !replace && unix.Fstatat(target.fd(), target.name, &unix.Stat_t{}, unix.AT_SYMLINK_NOFOLLOW) == nil {
		return unix.EEXIST
	}
	return h.stage.putFromBeside(target, func(at place) error {
		fd, err := unix.Openat(at.fd(), at.name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
		if err != nil {
			return err
		}
		made := os.NewFile(uintptr(fd), target.path())
		if err := cmp.Or(fill(made, file, content), made.Close()); err != nil {
			return err
		}
		return setTimes(at, file)
	})
}

// fill gives a new file its content and its mode.
func fill(made *os.File, file *File, content Content) error {
	size, err := content.writeTo(made.WriteAt)
	if err != nil {
		return err
	}
	if err := made.Truncate(size); err != nil {
		return err
	}
	return made.Chmod(file.Mode.FileMode() &^ (fs.ModeSetuid | fs.ModeSetgid))
}

func timesOf(file *File) []unix.Timespec {
	return []unix.Timespec{unix.NsecToTimespec(file.Atime.UnixNano()), unix.NsecToTimespec(file.Mtime.UnixNano())}
}

func setTimes(at place, file *File) error {
	return unix.UtimesNanoAt(at.fd(), at.name, timesOf(file), unix.AT_SYMLINK_NOFOLLOW)
}

func (h *Host) noteUnsynced(name string) {
	if h.unsynced == nil {
		h.unsynced = map[string]bool{}
	}
	if len(h.unsynced) <= mostSyncs {
		h.unsynced[name] = true
	}
}

// Sync is that of a [Writer].
func (h *Host) Sync() error {
	defer clear(h.unsynced)
	if len(h.unsynced) > mostSyncs {
		return syncFilesystem(h.dir)
	}
	for name := range h.unsynced {
		file, err := os.Open(name)
		if err != nil {
			continue // it has been removed, or its mode forbids reading
		}
		err = file.Sync()
		_ = file.Close() // it was opened for reading
		if err != nil && !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return nil
}
