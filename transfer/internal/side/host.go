package side

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
)

// Host is the host's files. Its reads may run on several goroutines, and its writes on one.
type Host struct {
	// ownFiles are the open workspace's. Closing one would drop SQLite's locks, so none is ever opened.
	ownFiles map[ID]bool
	hostWrites
}

// NewHost returns the host, as a workspace with those files sees it.
func NewHost(ownPaths []string) *Host {
	h := &Host{ownFiles: map[ID]bool{}}
	for _, name := range ownPaths {
		if file, _ := h.Stat(name); file != nil {
			h.ownFiles[file.ID] = true
		}
	}
	return h
}

// IsOwn reports whether a path is one of the open workspace's files, or has the name of its rollback
// journal, which SQLite would play back.
func (h *Host) IsOwn(name string, file *File) bool {
	if file != nil && h.ownFiles[file.ID] {
		return true
	}
	name, isJournal := strings.CutSuffix(name, "-journal")
	if !isJournal {
		return false
	}
	database, _ := h.Stat(name)
	return database != nil && h.ownFiles[database.ID]
}

func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) }

// Stat is that of a [Side].
func (h *Host) Stat(name string) (*File, error) { return statHost(name, unix.Stat) }

// LookUp is that of a [Side].
func (h *Host) LookUp(dir *File, name string) (*File, error) {
	return statHost(Join(dir.Path, name), unix.Lstat)
}

func statHost(name string, call func(string, *unix.Stat_t) error) (*File, error) {
	var stat unix.Stat_t
	err := call(name, &stat)
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	const sectorSize = 512
	file := &File{
		Path: name, ID: ID{uint64(stat.Dev), stat.Ino}, //nolint:unconvert // its type differs on macOS
		Mode: sqlfs.Mode(stat.Mode), Size: stat.Size, Links: uint32(stat.Nlink), Rdev: uint32(stat.Rdev),
		Atime: time.Unix(stat.Atim.Unix()), Mtime: time.Unix(stat.Mtim.Unix()), Ctime: time.Unix(stat.Ctim.Unix()),
		HasHoles: stat.Blocks*sectorSize < stat.Size, Stamp: hostStamp(&stat),
	}
	if isTooFresh(file.Mtime) {
		file.Stamp.Check = 0
	}
	return file, nil
}

func hostStamp(stat *unix.Stat_t) base.Stamp {
	check := base.Mix(uint64(stat.Ctim.Nano()), uint64(stat.Mtim.Nano()), uint64(stat.Size), uint64(stat.Mode))
	return base.Stamp{Inode: stat.Ino, Check: check}
}

// isTooFresh reports whether a file could be written again with no change to its times, since the
// clock that sets them has not ticked.
func isTooFresh(mtime time.Time) bool {
	tick := 25 * time.Millisecond
	if mtime.Nanosecond() == 0 {
		tick = 3 * time.Second // some filesystems count in ones or twos of seconds
	}
	return time.Since(mtime).Abs() < tick
}

// List is that of a [Side]. It leaves out the open workspace's own files.
func (h *Host) List(dir *File) (Listing, error) {
	opened, err := os.Open(dir.Path)
	if err != nil {
		return Listing{}, err
	}
	defer opened.Close()
	names, err := opened.Readdirnames(0)
	if err != nil {
		return Listing{}, err
	}
	slices.Sort(names)
	listing := Listing{Files: make([]*File, 0, len(names))}
	for _, name := range names {
		file, err := statHost(Join(dir.Path, name), func(_ string, stat *unix.Stat_t) error {
			return unix.Fstatat(int(opened.Fd()), name, stat, unix.AT_SYMLINK_NOFOLLOW)
		})
		if err != nil {
			return Listing{}, err
		}
		if file != nil && !h.ownFiles[file.ID] {
			listing.Files = append(listing.Files, file)
		}
	}
	return listing, nil
}

// ReadFile returns the content of a regular file.
func (h *Host) ReadFile(name string) ([]byte, error) { return readFile(h, name) }

func readFile(from Side, name string) ([]byte, error) {
	file, err := from.Stat(name)
	if err != nil {
		return nil, err
	}
	if !file.IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: unix.ENOENT}
	}
	const limit = 1 << 30
	if file.Size > limit {
		return nil, &fs.PathError{Op: "open", Path: name, Err: unix.EFBIG}
	}
	return Load(from, file)
}

func (h *Host) open(file *File) (openFile, error) {
	if h.ownFiles[file.ID] {
		return openFile{}, &fs.PathError{Op: "open", Path: file.Path, Err: errors.New("it is the workspace's own file")}
	}
	// Without O_NONBLOCK, a FIFO that has taken the name would hang the transfer.
	opened, err := os.OpenFile(file.Path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	return openFile{opened, unix.SEEK_DATA}, err
}

func (h *Host) readlink(file *File) (string, error) { return os.Readlink(file.Path) }
