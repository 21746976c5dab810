package emscripten

import (
	"bytes"
	"cmp"
	"errors"
	"hash/crc32"
	"io/fs"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/sqlfs"
)

// The special descriptor, and the flags, of the calls whose names end in "at".
const (
	atWorkingDirectory = -100
	atNoFollow         = 0x100
	atRemoveDirectory  = 0x200
	atEmptyPath        = 0x1000
)

// place is where a path leads: into the workspace, or into one of the read-only trees.
type place struct {
	path string
	// tree is nil for the workspace.
	tree   fs.FS
	inTree string
}

func (p *Process) resolve(descriptor int, name string) (place, error) {
	if descriptor != atWorkingDirectory && name != "" && !path.IsAbs(name) {
		d, err := p.directory(descriptor)
		if err != nil {
			return place{}, err
		}
		base, err := d.path()
		if err != nil {
			return place{}, err
		}
		name = base + "/" + name
	}
	clean := path.Clean(name)
	for root, tree := range p.Trees {
		if rest, ok := strings.CutPrefix(clean, root); ok && (rest == "" || rest[0] == '/') {
			return place{clean, tree(), cmp.Or(strings.TrimPrefix(rest, "/"), ".")}, nil
		}
	}
	return place{path: name}, nil
}

// change runs a call that would change what is at a path.
func (p *Process) change(descriptor int, name string, do func(path string) error) error {
	at, err := p.resolve(descriptor, name)
	if err != nil {
		return err
	}
	if at.tree != nil {
		return syscall.EROFS
	}
	return do(at.path)
}

// treeAttr describes a tree's file with nothing of the host's: no owner, number or time.
func treeAttr(name string, isDirectory bool, size int64) sqlfs.Attr {
	const firstIno = 1 << 56
	date := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	attr := sqlfs.Attr{
		Ino: firstIno + sqlfs.Ino(crc32.ChecksumIEEE([]byte(name))), Mode: sqlfs.TypeRegular | 0o444, Links: 1,
		Size: size, Atime: date, Mtime: date, Ctime: date,
	}
	if isDirectory {
		attr.Mode, attr.Size = sqlfs.TypeDir|0o555, 0
	}
	return attr
}

// statLinkOrAboveTree is lstat. A path into a tree can be resolved, though the workspace lacks the
// directories above the tree.
func (p *Process) statLinkOrAboveTree(name string) (sqlfs.Attr, error) {
	attr, err := p.FS.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) && name != "" {
		for root := range p.Trees {
			if strings.HasPrefix(root, name+"/") {
				return treeAttr(name, true, 0), nil
			}
		}
	}
	return attr, err
}

func (at place) statTree() (sqlfs.Attr, error) {
	info, err := fs.Stat(at.tree, at.inTree)
	if err != nil {
		return sqlfs.Attr{}, err
	}
	return treeAttr(at.path, info.IsDir(), info.Size()), nil
}

func (at place) listTree() (entries []sqlfs.Entry, err error) {
	found, err := fs.ReadDir(at.tree, at.inTree)
	for _, entry := range found {
		attr := treeAttr(at.path+"/"+entry.Name(), entry.IsDir(), 0)
		entries = append(entries, sqlfs.Entry{Name: entry.Name(), Attr: attr})
	}
	return entries, err
}

// treeFile is an open file of a tree.
type treeFile struct {
	*bytes.Reader
	attr sqlfs.Attr
}

func (treeFile) Write([]byte) (int, error)   { return 0, syscall.EBADF }
func (f treeFile) Stat() (sqlfs.Attr, error) { return f.attr, nil }

func (at place) openTree(flags int) (*file, error) {
	if flags&openAccess != openReadOnly || flags&(openCreate|openTruncate) != 0 {
		return nil, syscall.EROFS
	}
	attr, err := at.statTree()
	if err != nil {
		return nil, err
	}
	if attr.Mode.IsDir() {
		return &file{content: treeFile{bytes.NewReader(nil), attr}, directory: &directory{place: at}}, nil
	}
	if flags&openDirectory != 0 {
		return nil, syscall.ENOTDIR
	}
	content, err := fs.ReadFile(at.tree, at.inTree)
	return &file{content: treeFile{bytes.NewReader(content), attr}}, err
}
