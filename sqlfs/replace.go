package sqlfs

import (
	"cmp"
	"syscall"
)

// Replace makes a file that has no name, lets fill write it, and then names it in one step, in the
// place of whatever has that name. Neither may be a directory. If fill fails, or the process is
// killed, the old file stays and nothing is left of the new one. Replace closes the file.
func (f *FS) Replace(name string, node Node, fill func(*File) error) error {
	if !node.Mode.IsSymlink() {
		node.Mode &^= f.umask
	}
	file := &File{view: f.Batched(), name: name, flag: syscall.O_RDWR, mode: node.Mode}
	defer file.Close()
	err := file.view.writePath("create", name, followNone, func(t *transaction, at place) error {
		return t.makeUnnamed(at, node, file)
	})
	if err == nil {
		err = fill(file)
	}
	if err != nil {
		return err
	}
	return f.writePath("replace", name, followNone, func(t *transaction, at place) error {
		return t.nameUnnamed(at, file)
	})
}

// makeUnnamed makes an orphan, and has file hold it.
func (t *transaction) makeUnnamed(at place, node Node, file *File) error {
	if node.Mode.IsDir() {
		return syscall.EISDIR
	}
	if err := cmp.Or(node.validate(), at.replaceable()); err != nil {
		return err
	}
	if err := t.reserve(makeCost(at.name) + int64(len(node.Target))); err != nil {
		return err
	}
	return t.holdNew(file, t.newInode(node.madeIn(at.dir)))
}

// holdNew makes file an opening of one that the transaction has made.
func (t *transaction) holdNew(file *File, made *inode) error {
	file.ino, file.written = made.id, t.batch.fate
	err := t.store.side.Hold(uint64(file.ino))
	file.held = err == nil
	return err
}

func (t *transaction) nameUnnamed(at place, file *File) error {
	if err := cmp.Or(file.written.failure, at.replaceable()); err != nil {
		return err
	}
	if at.node == nil {
		if err := t.reserve(entryCost(at.name)); err != nil {
			return err
		}
	}
	made, err := t.inode(file.ino) // only now: if fill closed the file, reserve may have reclaimed it
	if err == nil {
		t.put(at.dir, at.name, made)
	}
	return err
}

// replaceable returns the error for a call that would give the place a file that is no directory.
func (p place) replaceable() error {
	switch {
	case p.node == nil:
		return p.vacant(false)
	case p.node.mode.IsDir():
		return syscall.EISDIR
	}
	return cmp.Or(p.exists(), p.removable())
}
