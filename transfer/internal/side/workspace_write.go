package side

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/computerfs/computerfs/sqlfs"
)

// Mkdir is that of a [Writer].
func (w *Workspace) Mkdir(dir *File) error {
	err := w.FS.Mkdir(dir.Path, dir.Mode.Perm())
	if errors.Is(err, fs.ErrNotExist) { // the top of a transfer may need parents
		return cmp.Or(w.makeParents(dir.Path), w.FS.Mkdir(dir.Path, dir.Mode.Perm()))
	}
	return err
}

func (w *Workspace) makeParents(name string) error { return w.FS.MkdirAll(path.Dir(name), 0o755) }

// SetAttributes is that of a [Writer].
func (w *Workspace) SetAttributes(dir *File) error {
	change := timesChange(dir)
	change.Perm = new(dir.Mode.Perm())
	return w.FS.Setattr(dir.Path, change)
}

func timesChange(file *File) sqlfs.AttrChange {
	return sqlfs.AttrChange{Atime: &file.Atime, Mtime: &file.Mtime}
}

// Put is that of a [Writer].
func (w *Workspace) Put(file *File, content Content, replace bool) error {
	err := w.put(file, content, replace)
	if _, unread := errors.AsType[ReadError](err); !unread && errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(w.makeParents(file.Path), w.put(file, content, replace))
	}
	return err
}

func (w *Workspace) put(file *File, content Content, replace bool) error {
	// Most files are new and small, and this way takes the fewest steps.
	if !replace && file.Mode.IsRegular() && content.Stream == nil && !file.HasHoles {
		if err := w.FS.WriteFile(file.Path, content.Data, file.Mode.Perm()); err != nil {
			return err
		}
		return w.FS.Lsetattr(file.Path, timesChange(file))
	}
	node := sqlfs.Node{Mode: file.Mode, Rdev: file.Rdev}
	if node.Mode.IsSymlink() {
		node.Mode, node.Target = sqlfs.TypeSymlink|0o777, string(content.Data)
	}
	return w.FS.Replace(file.Path, node, func(made *sqlfs.File) error {
		change := timesChange(file)
		if node.Mode.IsRegular() {
			size, err := content.writeTo(made.WriteAt)
			if err != nil {
				return err
			}
			change.Size = &size
		}
		return made.Setattr(change)
	})
}

// Link is that of a [Writer].
func (w *Workspace) Link(existing string, file *File, _ bool) error {
	return w.FS.Relink(existing, file.Path)
}

// Chmod is that of a [Writer].
func (w *Workspace) Chmod(name string, perm sqlfs.Mode) error { return w.FS.Chmod(name, perm) }

// Rename is that of a [Writer].
func (w *Workspace) Rename(from, to string) error {
	return w.FS.RenameWith(from, to, sqlfs.RenameNoReplace)
}

// Remove is that of a [Writer].
func (w *Workspace) Remove(file *File) error { return w.FS.Remove(file.Path) }

// Sync is that of a [Writer]. It also waits for every mount to show the changes.
func (w *Workspace) Sync() error { return cmp.Or(w.FS.Publish(), w.FS.Sync()) }

// Append is that of a [Side].
func (w *Workspace) Append(name string, data []byte) error {
	if err := w.makeParents(name); err != nil {
		return err
	}
	file, err := w.FS.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}

// EditLocked is that of a [Side].
func (w *Workspace) EditLocked(name string, edit func() ([]byte, error)) error {
	if err := w.makeParents(name); err != nil {
		return err
	}
	lockName := name + lockSuffix
	lock, err := w.FS.OpenFile(lockName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return ErrLocked
	}
	if err != nil {
		return err
	}
	content, err := edit()
	if err == nil {
		_, err = lock.Write(content)
	}
	err = cmp.Or(err, lock.Close())
	steady := w.FS.WithContext(context.WithoutCancel(w.ctx))
	if err == nil && content != nil {
		return steady.Rename(lockName, name)
	}
	if err == nil {
		err = steady.RemoveAll(name)
	}
	return cmp.Or(err, steady.Unlink(lockName))
}
