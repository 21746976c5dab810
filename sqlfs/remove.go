package sqlfs

import (
	"errors"
	"io/fs"
	"syscall"
)

// removable returns the error for a call that would take the place's name away.
func (p place) removable() error {
	switch {
	case p.dir.readOnly():
		return syscall.EROFS
	case p.node == nil:
		return syscall.ENOENT
	case p.node.source != nil && p.node.source.graft == etcGraft:
		return syscall.EROFS
	case p.node.readOnly():
		return syscall.EBUSY
	}
	return nil
}

func (t *transaction) unlink(at place) error {
	t.fallback = nil // were it stored and removed, it would show again
	if at.node != nil && at.node.mode.IsDir() && !at.dir.readOnly() {
		return syscall.EISDIR
	}
	if err := at.removable(); err != nil {
		return err
	}
	if at.slash {
		return syscall.ENOTDIR
	}
	t.keepShown(at.dir)
	t.put(at.dir, at.name, nil)
	return nil
}

func (t *transaction) rmdir(at place) error {
	t.fallback = nil // as in unlink
	switch err := at.removable(); {
	case at.name == "..":
		return syscall.ENOTEMPTY
	case at.node != nil && at.node.id == rootIno:
		return syscall.EBUSY
	case at.name == ".":
		return syscall.EINVAL
	case err != nil:
		return err
	case !at.node.mode.IsDir():
		return syscall.ENOTDIR
	case !t.looksEmpty(at.node):
		return syscall.ENOTEMPTY
	case at.node.id == workspaceIno: // every view starts there, and mounts show it
		return syscall.EBUSY
	}
	t.keepShown(at.dir)
	t.put(at.dir, at.name, nil)
	return nil
}

func (t *transaction) remove(at place) error {
	if at.node != nil && at.node.mode.IsDir() {
		return t.rmdir(at)
	}
	return t.unlink(at)
}

// Unlink removes the name of a file that is not a directory.
func (f *FS) Unlink(name string) error {
	return f.writePath("unlink", name, followNone, (*transaction).unlink)
}

// Rmdir removes an empty directory.
func (f *FS) Rmdir(name string) error {
	return f.writePath("rmdir", name, followNone, (*transaction).rmdir)
}

// Remove removes a file or an empty directory.
func (f *FS) Remove(name string) error {
	return f.writePath("remove", name, followNone, (*transaction).remove)
}

// Unlink removes the name of a file that is not a directory.
func (n inodeView) Unlink(dir Ino, name string) error {
	if layer, ok := n.layered(dir); ok {
		return layer.remove(dir, name, false)
	}
	return onName(n.view.write, dir, name, (*transaction).unlink)
}

// Rmdir removes an empty directory.
func (n inodeView) Rmdir(dir Ino, name string) error {
	if layer, ok := n.layered(dir); ok {
		return layer.remove(dir, name, true)
	}
	return onName(n.view.write, dir, name, (*transaction).rmdir)
}

// RemoveAll removes a file, or a directory and all in it, in batches that let other writers in.
// A missing name is no error.
func (f *FS) RemoveAll(name string) error {
	err := f.Remove(name)
	if errors.Is(err, syscall.ENOTEMPTY) {
		var dir Ino
		err = f.read(func(t *transaction) error {
			at, err := t.resolve(name, followNone)
			if err != nil || at.node == nil {
				return syscall.ENOENT
			}
			if at.isDots() {
				return syscall.EINVAL
			}
			dir = at.node.id
			return nil
		})
		if err == nil {
			err = inodeView{f.Batched()}.empty(dir)
		}
		if err = pathError("remove", name, err); err == nil {
			err = f.Remove(name)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// empty removes all that is in a directory.
func (n inodeView) empty(dir Ino) error {
	for {
		entries, err := n.List(dir, "", 1024)
		if err != nil || len(entries) == 0 {
			return err
		}
		for _, found := range entries {
			if !found.Mode.IsDir() {
				continue
			}
			if err := n.empty(found.Ino); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		for len(entries) > 0 {
			some := entries[:removedTogether(entries)]
			if err := n.view.write(func(t *transaction) error { return t.removeListed(dir, some) }); err != nil {
				return err
			}
			entries = entries[len(some):]
		}
	}
}

// removedTogether returns how many of the first entries one write removes. A file takes time for
// each of its blocks, and all the process's readers and writers wait meanwhile.
func removedTogether(entries []Entry) (count int) {
	const enoughBytes = 32 << 20
	for bytes := int64(0); count < len(entries) && bytes < enoughBytes; count++ {
		bytes += entries[count].Blocks * sectorSize
	}
	return count
}

// removeListed removes those of a directory's listed names that are still there.
func (t *transaction) removeListed(dir Ino, entries []Entry) error {
	t.condemnTogether(entries)
	for _, found := range entries {
		at, err := t.placeIn(dir, found.Name)
		if err == nil {
			err = t.remove(at)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
