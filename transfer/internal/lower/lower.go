// Package lower reads a checkout's ignored files from the host, for a view that shows them beneath the
// workspace's own. It opens nothing for writing, and follows no symlink. sqlfs/lower.go has the rest.
package lower

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
)

// A large directory is listed in many pages, which share one reading of its names.
const (
	namesTime    = time.Second
	maxKeptNames = 64
)

// Tree is a [wiring.Lower].
type Tree struct {
	top *os.File
	// ownFiles are the open workspace's. Closing a descriptor of one would drop SQLite's locks.
	ownFiles []fileID

	// rulesMutex guards ignoredDirs, and the calls of isIgnored.
	rulesMutex  sync.Mutex
	isIgnored   func(name string, isDir bool) bool
	ignoredDirs map[string]bool

	namesMutex sync.Mutex // guards names
	names      map[string]keptNames
}

type fileID struct{ device, inode uint64 }

func idOf(stat *unix.Stat_t) fileID {
	return fileID{uint64(stat.Dev), stat.Ino} //nolint:unconvert // its type differs on macOS
}

type keptNames struct {
	names []string
	read  time.Time
}

// New opens the host's directory top, which serves the files that isIgnored names by their paths from
// it, and all below them. It never serves one of ownPaths.
func New(top string, ownPaths []string, isIgnored func(name string, isDir bool) bool) (*Tree, error) {
	opened, err := os.OpenFile(top, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	tree := &Tree{top: opened, isIgnored: isIgnored, ignoredDirs: map[string]bool{}, names: map[string]keptNames{}}
	for _, name := range ownPaths {
		var stat unix.Stat_t
		if unix.Stat(name, &stat) == nil {
			tree.ownFiles = append(tree.ownFiles, idOf(&stat))
		}
	}
	return tree, nil
}

// Close lets go of the directory.
func (t *Tree) Close() error { return t.top.Close() }

// Ignores is that of a [wiring.Lower].
func (t *Tree) Ignores(name string, isDir bool) bool {
	t.rulesMutex.Lock()
	defer t.rulesMutex.Unlock()
	for end := range len(name) {
		if name[end] != '/' {
			continue
		}
		if path.Base(name[:end]) == ".git" {
			return false
		}
		ignored, known := t.ignoredDirs[name[:end]]
		if !known {
			ignored = t.isIgnored(name[:end], true)
			t.ignoredDirs[strings.Clone(name[:end])] = ignored
		}
		if ignored {
			return true
		}
	}
	return path.Base(name) != ".git" && t.isIgnored(name, isDir)
}

// isAbsent also takes a symlink on the way for nothing.
func isAbsent(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}

// openDir returns a descriptor of a directory, which the caller closes.
func (t *Tree) openDir(dir string) (descriptor int, err error) {
	const flags = unix.O_DIRECTORY
	top, err := t.top.SyscallConn()
	if err != nil {
		return 0, err
	}
	first, rest, _ := strings.Cut(path.Clean(dir), "/")
	if closed := top.Control(func(top uintptr) { descriptor, err = openIn(int(top), first, flags) }); closed != nil {
		return 0, closed
	}
	for err == nil && rest != "" {
		above := descriptor
		first, rest, _ = strings.Cut(rest, "/")
		descriptor, err = openIn(above, first, flags)
		_ = unix.Close(above) // it was only searched
	}
	return descriptor, err
}

// openIn opens for reading. It leaves the access time alone where it may: that takes the file's owner.
func openIn(dir int, name string, flags int) (descriptor int, err error) {
	if name == ".." { // a former path is read from the workspace, which may come from anyone
		return 0, unix.ENOENT
	}
	flags |= unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	for quiet := keepAccessTime; ; {
		descriptor, err = unix.Openat(dir, name, flags|quiet, 0)
		if errors.Is(err, unix.EPERM) && quiet != 0 {
			quiet = 0
		} else if !errors.Is(err, unix.EINTR) {
			return descriptor, err
		}
	}
}

// Names is that of a [wiring.Lower].
func (t *Tree) Names(dir string, fresh bool) ([]string, error) {
	t.namesMutex.Lock()
	kept := t.names[dir]
	t.namesMutex.Unlock()
	if !fresh && time.Since(kept.read) < namesTime {
		return kept.names, nil
	}
	names, err := t.readNames(dir)
	if err != nil {
		return nil, err
	}
	t.namesMutex.Lock()
	defer t.namesMutex.Unlock()
	if len(t.names) >= maxKeptNames {
		clear(t.names)
	}
	t.names[dir] = keptNames{names, time.Now()}
	return names, nil
}

func (t *Tree) readNames(dir string) (names []string, err error) {
	descriptor, err := t.openDir(dir)
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	opened := os.NewFile(uintptr(descriptor), dir)
	defer opened.Close()
	all, err := opened.Readdirnames(0)
	if err != nil && !isAbsent(err) {
		return nil, err
	}
	// Which of the two a name is, Look finds out.
	names = slices.DeleteFunc(all, func(name string) bool {
		name = path.Join(dir, name)
		return !t.Ignores(name, true) && !t.Ignores(name, false)
	})
	slices.Sort(names)
	return names, nil
}

// Look is that of a [wiring.Lower]. What this user may not reach is missing.
func (t *Tree) Look(dir string, names ...string) ([]*wiring.LowerFile, error) {
	files := make([]*wiring.LowerFile, len(names))
	descriptor, err := t.openDir(dir)
	if isAbsent(err) || errors.Is(err, fs.ErrPermission) {
		return files, nil
	}
	if err != nil {
		return nil, err
	}
	defer unix.Close(descriptor)
	for i, name := range names {
		file, err := t.lookIn(descriptor, name)
		if isAbsent(err) || errors.Is(err, fs.ErrPermission) {
			continue
		}
		if err != nil {
			return nil, err
		}
		file.Served = file.Served && t.Ignores(path.Join(dir, name), sqlfs.Mode(file.Mode).IsDir())
		files[i] = file
	}
	return files, nil
}

// lookIn describes a file, as served if it is of a kind that can be.
func (t *Tree) lookIn(dir int, name string) (*wiring.LowerFile, error) {
	var stat unix.Stat_t
	if err := unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return nil, err
	}
	file := describe(&stat)
	file.Served = file.Served && !slices.Contains(t.ownFiles, idOf(&stat))
	if !sqlfs.Mode(file.Mode).IsSymlink() {
		return file, nil
	}
	target := make([]byte, sqlfs.MaxPath)
	length, err := unix.Readlinkat(dir, name, target)
	if errors.Is(err, unix.EINVAL) { // another file has just taken its place
		err = unix.ENOENT
	}
	if err != nil {
		return nil, err
	}
	file.Target, file.Size = string(target[:length]), int64(length)
	return file, nil
}

// describe leaves devices, sockets and FIFOs unserved: through a mount, none would lead to the host's.
func describe(stat *unix.Stat_t) *wiring.LowerFile {
	mode := sqlfs.Mode(stat.Mode)
	return &wiring.LowerFile{
		Mode: uint32(mode), Inode: stat.Ino, Size: stat.Size, Served: mode.IsRegular() || mode.IsDir() || mode.IsSymlink(),
		Atime: time.Unix(stat.Atim.Unix()), Mtime: time.Unix(stat.Mtim.Unix()), Ctime: time.Unix(stat.Ctim.Unix()),
	}
}

// Open is that of a [wiring.Lower].
func (t *Tree) Open(name string) (wiring.LowerContent, error) {
	dir, err := t.openDir(path.Dir(name))
	if isAbsent(err) {
		err = unix.ENOENT
	}
	if err != nil {
		return nil, err
	}
	defer unix.Close(dir)
	file, err := t.lookIn(dir, path.Base(name))
	if err != nil {
		return nil, err
	}
	if !file.Served || !sqlfs.Mode(file.Mode).IsRegular() || !t.Ignores(name, false) {
		return nil, unix.ENOENT
	}
	// Without O_NONBLOCK, a FIFO that has just taken the name would hang the mount.
	descriptor, err := openIn(dir, path.Base(name), unix.O_NONBLOCK)
	if isAbsent(err) {
		err = unix.ENOENT
	}
	if err != nil {
		return nil, err
	}
	return content{os.NewFile(uintptr(descriptor), name)}, nil
}

type content struct{ *os.File }

func (c content) Stat() (*wiring.LowerFile, error) {
	var stat unix.Stat_t
	if err := unix.Fstat(int(c.Fd()), &stat); err != nil {
		return nil, err
	}
	return describe(&stat), nil
}
