package sqlfs

import "syscall"

// RenameMode says what a rename does to a file in its way. It has the values of renameat2's flags.
type RenameMode uint32

// Replace it, refuse with EEXIST, or swap the two.
const (
	RenameReplace RenameMode = iota
	RenameNoReplace
	RenameExchange
)

// Rename moves a file in one step, replacing what is at to.
func (f *FS) Rename(from, to string) error { return f.RenameWith(from, to, RenameReplace) }

// RenameWith is Rename in the given mode.
func (f *FS) RenameWith(from, to string, how RenameMode) error {
	return f.writePath("rename", from, followNone, func(t *transaction, source place) error {
		target, err := t.resolve(to, followNone)
		if err != nil {
			return err
		}
		return t.rename(source, target, how)
	})
}

// Rename moves a file in one step.
func (n inodeView) Rename(fromDir Ino, from string, toDir Ino, to string, how RenameMode) error {
	if layer, ok := n.layered(fromDir, toDir); ok {
		return layer.rename(fromDir, from, toDir, to, how)
	}
	return onName(n.view.write, fromDir, from, func(t *transaction, source place) error {
		target, err := t.placeIn(toDir, to)
		if err != nil {
			return err
		}
		return t.rename(source, target, how)
	})
}

func (t *transaction) rename(from, to place, how RenameMode) error {
	if err := t.checkRename(from, to, how); err != nil || from.node == to.node {
		return err
	}
	if err := t.checkDisplaced(from, to, how); err != nil {
		return err
	}
	t.claimToMove(from.node)
	if how == RenameExchange {
		t.claimToMove(to.node)
		t.setEntry(to.dir, to.name, from.node)
		t.setEntry(from.dir, from.name, to.node)
		return nil
	}
	t.keepShown(from.dir)
	t.put(to.dir, to.name, from.node)
	t.setEntry(from.dir, from.name, nil)
	return nil
}

// claimToMove claims a file, and drops the marks that belong to its present name.
func (t *transaction) claimToMove(node *inode) {
	t.claim(node)
	node.unmark(markMirror | markIgnored)
}

// checkRename makes Linux's checks, in its order.
func (t *transaction) checkRename(from, to place, how RenameMode) error {
	switch {
	case how > RenameExchange:
		return syscall.EINVAL
	case from.isDots() || to.isDots() && how != RenameNoReplace:
		return syscall.EBUSY
	case from.dir.readOnly() || to.dir.readOnly():
		return syscall.EROFS
	case to.isDots():
		return syscall.EEXIST
	case from.node == nil || how == RenameExchange && to.node == nil:
		return syscall.ENOENT
	case how == RenameNoReplace && to.node != nil:
		return syscall.EEXIST
	case how == RenameExchange && to.exists() != nil,
		!from.node.mode.IsDir() && (from.slash || to.slash && how != RenameExchange):
		return syscall.ENOTDIR
	case t.contains(from.node, to.dir):
		return syscall.EINVAL
	case to.node == nil || !t.contains(to.node, from.dir):
		return nil
	case how == RenameExchange:
		return syscall.EINVAL
	}
	return syscall.ENOTEMPTY
}

func (t *transaction) checkDisplaced(from, to place, how RenameMode) error {
	pinned := func(node *inode) bool { return node != nil && (node.readOnly() || node.id == workspaceIno) }
	switch {
	case pinned(from.node) || pinned(to.node):
		return syscall.EBUSY
	case to.node == nil:
		return t.reserve(entryCost(to.name) - entryCost(from.name) + t.snapshotCost(from.node))
	case how == RenameExchange:
		return t.reserve(t.snapshotCost(from.node) + t.snapshotCost(to.node))
	case from.node.mode.IsDir() && !to.node.mode.IsDir():
		return syscall.ENOTDIR
	case !from.node.mode.IsDir() && to.node.mode.IsDir():
		return syscall.EISDIR
	case to.node.mode.IsDir() && !t.looksEmpty(to.node):
		return syscall.ENOTEMPTY
	}
	return nil
}

// contains reports whether the stored directory dir is ancestor, or lies below it.
func (t *transaction) contains(ancestor, dir *inode) bool {
	for ancestor.mode.IsDir() && dir.id != ancestor.id && dir.id != rootIno {
		dir = t.mustInode(dir.parent)
	}
	return dir.id == ancestor.id
}
