package sqlfs

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"
	"syscall"
)

// maxLinks is ext4's limit on a file's names.
const maxLinks = 65000

// Node describes a file to make.
type Node struct {
	Mode     Mode // type and permissions
	UID, GID uint32
	Rdev     uint32
	Target   string // of a symlink
}

// vacant returns the error for a call that would give the place a new file.
func (p place) vacant(isDir bool) error {
	switch {
	case p.node != nil:
		return syscall.EEXIST
	case p.slash && !isDir:
		return syscall.ENOENT
	case p.dir.readOnly():
		return syscall.EROFS
	}
	return nil
}

func (n Node) validate() error {
	switch n.Mode.Type() {
	case TypeRegular, TypeDir, TypeFIFO, TypeSocket, TypeChar, TypeBlock:
		return nil
	case TypeSymlink:
		if n.Target == "" {
			return syscall.ENOENT
		}
		if len(n.Target) >= MaxPath {
			return syscall.ENAMETOOLONG
		}
		if !strings.Contains(n.Target, "\x00") {
			return nil
		}
	}
	return syscall.EINVAL
}

func (t *transaction) make(at place, node Node) (*inode, error) {
	if err := node.validate(); err != nil {
		return nil, err
	}
	if err := at.vacant(node.Mode.IsDir()); err != nil {
		return nil, err
	}
	if err := t.reserve(makeCost(at.name) + int64(len(node.Target))); err != nil {
		return nil, err
	}
	return t.makeReserved(at, node), nil
}

func makeCost(name string) int64 { return inodeCost + entryCost(name) }

func (t *transaction) makeReserved(at place, node Node) *inode {
	node = node.madeIn(at.dir)
	if node.Mode.IsDir() {
		if shown := t.showMirror(at, node.Mode); shown != nil {
			return shown
		}
	}
	made := t.newInode(node)
	t.put(at.dir, at.name, made)
	return made
}

// madeIn adds what a set-gid directory passes on.
func (n Node) madeIn(dir *inode) Node {
	if dir.mode&SetGID != 0 {
		n.GID = uint32(dir.gid)
		if n.Mode.IsDir() {
			n.Mode |= SetGID
		}
	}
	return n
}

// Make makes a file of any type. In a set-gid directory it takes that directory's group.
func (n inodeView) Make(dir Ino, name string, node Node) (attr Attr, err error) {
	if layer, ok := n.layered(dir); ok {
		return layer.make(dir, name, node, nil)
	}
	err = onName(n.view.write, dir, name, func(t *transaction, at place) error {
		made, err := t.make(at, node)
		if err == nil {
			attr = made.attr()
		}
		return err
	})
	return attr, err
}

func (f *FS) make(operation, name string, node Node) error {
	return f.writePath(operation, name, followNone, func(t *transaction, at place) error {
		_, err := t.make(at, node)
		return err
	})
}

// Mkdir makes a directory.
func (f *FS) Mkdir(name string, perm Mode) error {
	return f.make("mkdir", name, Node{Mode: TypeDir | perm&(Sticky|0o777)&^f.umask})
}

// MkdirAll makes a directory and its parents, unless they are there.
func (f *FS) MkdirAll(name string, perm Mode) error {
	attr, err := f.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		if end := strings.LastIndexByte(strings.TrimRight(name, "/"), '/'); end > 0 {
			if err := f.MkdirAll(name[:end], perm); err != nil {
				return err
			}
		}
		if err = f.Mkdir(name, perm); !errors.Is(err, fs.ErrExist) {
			return err
		}
		if attr, _ = f.Stat(name); attr.Mode.IsDir() { // another writer made it, or it ends in dots
			return nil
		}
	}
	if err == nil && !attr.Mode.IsDir() {
		return pathError("mkdir", name, syscall.ENOTDIR)
	}
	return err
}

// Mknod makes a FIFO, a socket, a device node or an empty regular file.
func (f *FS) Mknod(name string, mode Mode, rdev uint32) error {
	return f.make("mknod", name, Node{Mode: mode &^ f.umask, Rdev: rdev})
}

// Symlink makes name a symbolic link to target.
func (f *FS) Symlink(target, name string) error {
	return f.make("symlink", name, Node{Mode: TypeSymlink | 0o777, Target: target})
}

// Link gives the file at existing, which is not followed, another name.
func (f *FS) Link(existing, name string) error {
	return f.writePath("link", existing, followIfSlash, func(t *transaction, from place) error {
		if err := from.exists(); err != nil {
			return err
		}
		at, err := t.resolve(name, followNone)
		if err != nil {
			return err
		}
		return t.addName(from.node, at)
	})
}

// Link gives a file another name.
func (n inodeView) Link(ino, dir Ino, name string) (attr Attr, err error) {
	if layer, ok := n.layered(ino, dir); ok {
		return layer.link(ino, dir, name)
	}
	err = onName(n.view.write, dir, name, func(t *transaction, at place) error {
		node, err := t.inode(ino)
		if err != nil {
			return err
		}
		err = t.addName(node, at)
		attr = node.attr()
		return err
	})
	return attr, err
}

func (t *transaction) addName(node *inode, at place) error {
	if err := cmp.Or(at.vacant(false), node.linkable()); err != nil {
		return err
	}
	if err := t.reserve(entryCost(at.name)); err != nil {
		return err
	}
	t.put(at.dir, at.name, node)
	return nil
}

// linkable returns the error for a call that would give the file another name.
func (n *inode) linkable() error {
	switch {
	case n.source != nil:
		return syscall.EXDEV
	case n.mode.IsDir():
		return syscall.EPERM
	case n.links == 0:
		return syscall.ENOENT
	case n.links >= maxLinks:
		return syscall.EMLINK
	}
	return nil
}
