package sqlfs

import (
	"cmp"
	"syscall"
	"time"
)

// Chmod sets a file's permissions.
func (f *FS) Chmod(name string, perm Mode) error {
	return f.setattr("chmod", name, followAll, AttrChange{Perm: &perm})
}

// Chtimes sets a file's access and modification times.
func (f *FS) Chtimes(name string, atime, mtime time.Time) error {
	return f.setattr("chtimes", name, followAll, AttrChange{Atime: &atime, Mtime: &mtime})
}

// Truncate sets a file's length.
func (f *FS) Truncate(name string, size int64) error {
	return f.setattr("truncate", name, followAll, AttrChange{Size: &size})
}

// Setattr changes a file's attributes in one step.
func (f *FS) Setattr(name string, change AttrChange) error {
	return f.setattr("setattr", name, followAll, change)
}

// Lsetattr is Setattr, but changes a symlink itself.
func (f *FS) Lsetattr(name string, change AttrChange) error {
	return f.setattr("lsetattr", name, followIfSlash, change)
}

func (f *FS) setattr(operation, name string, last follow, change AttrChange) error {
	return f.writePath(operation, name, last, func(t *transaction, at place) error {
		if err := at.exists(); err != nil {
			return err
		}
		return t.setattr(at.node, change)
	})
}

// Setattr changes a file's attributes in one step. A change of owner clears the set-id bits as
// Linux does, unless Perm is given.
func (n inodeView) Setattr(ino Ino, change AttrChange) (attr Attr, err error) {
	if layer, ok := n.layered(ino); ok {
		return layer.setattr(ino, change)
	}
	err = onInode(n.view.write, ino, func(t *transaction, node *inode) error {
		err := t.setattr(node, change)
		attr = node.attr()
		return err
	})
	return attr, err
}

func (t *transaction) setattr(node *inode, change AttrChange) error {
	if err := cmp.Or(checkChange(node, change), node.ownedOrRewound()); err != nil {
		return err
	}
	owner := change.UID != nil || change.GID != nil
	if change.Size == nil || *change.Size > node.size { // cutting a file short is removal
		if err := t.reserve(t.snapshotCost(node)); err != nil {
			return err
		}
	}
	switch {
	case change.Perm != nil && *change.Perm == node.mode.Perm() && change == AttrChange{Perm: change.Perm}:
		t.touch(node)
	case node.mode.IsDir() && !owner && change.Perm == nil:
		t.touchTimes(node)
	default:
		t.claim(node)
		node.unmark(markMirror)
	}
	if change.Size != nil {
		t.resize(node, *change.Size)
		node.mtime = t.now
	}
	if change.UID != nil {
		node.uid = int64(*change.UID)
	}
	if change.GID != nil {
		node.gid = int64(*change.GID)
	}
	if owner && !node.mode.IsDir() {
		if node.mode &^= SetUID; node.mode&0o010 != 0 {
			node.mode &^= SetGID
		}
	}
	if change.Perm != nil {
		node.mode = node.mode.Type() | change.Perm.Perm()
	}
	if change.Atime != nil {
		node.atime = nanoseconds(*change.Atime)
	}
	if change.Mtime != nil {
		node.mtime = nanoseconds(*change.Mtime)
	}
	return nil
}

func checkChange(node *inode, change AttrChange) error {
	switch {
	case change.Size != nil && node.mode.IsDir():
		return syscall.EISDIR
	case change.Size != nil && !node.mode.IsRegular():
		return syscall.EINVAL
	case node.readOnly():
		return syscall.EROFS
	case change.Perm != nil && node.mode.IsSymlink():
		return syscall.EOPNOTSUPP
	case change.Size != nil:
		return checkRange(*change.Size, 0)
	}
	return nil
}
