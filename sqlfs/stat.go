package sqlfs

import (
	"slices"
	"syscall"
)

// Stat describes the file that name leads to.
func (f *FS) Stat(name string) (Attr, error) { return f.stat("stat", name, followAll) }

// Lstat is Stat, but describes a symlink itself.
func (f *FS) Lstat(name string) (Attr, error) { return f.stat("lstat", name, followIfSlash) }

func (f *FS) stat(operation, name string, last follow) (attr Attr, err error) {
	err = f.readFile(operation, name, last, func(_ *transaction, node *inode) error {
		attr = node.attr()
		return nil
	})
	return attr, err
}

// Stat describes a file, or gives ENOENT once it is gone.
func (n inodeView) Stat(ino Ino) (attr Attr, err error) {
	if layer, ok := n.layered(ino); ok {
		return layer.stat(ino)
	}
	err = onInode(n.view.read, ino, func(_ *transaction, node *inode) error {
		attr = node.attr()
		return nil
	})
	return attr, err
}

// Lookup describes the file of that name in dir. The name may be "." or "..".
func (n inodeView) Lookup(dir Ino, name string) (attr Attr, err error) {
	if layer, ok := n.layered(dir); ok {
		return layer.lookup(dir, name)
	}
	err = onName(n.view.read, dir, name, func(_ *transaction, at place) error {
		if at.node != nil {
			attr = at.node.attr()
		}
		return at.exists()
	})
	return attr, err
}

// Paths returns every path of a file. An orphan has none, nor has a host's file in a lower layer.
func (n inodeView) Paths(ino Ino) (paths []string, err error) {
	if n.isOnHost(ino) {
		return nil, nil
	}
	err = n.view.read(func(t *transaction) error {
		paths = t.tree(t.past).paths(ino)
		if slices.ContainsFunc(paths, isElided) {
			return syscall.ENAMETOOLONG
		}
		return nil
	})
	return paths, err
}

// Readlink returns a symlink's target.
func (f *FS) Readlink(name string) (target string, err error) {
	err = f.readFile("readlink", name, followIfSlash, readTarget(&target))
	return target, err
}

// Readlink returns a symlink's target.
func (n inodeView) Readlink(ino Ino) (target string, err error) {
	if layer, ok := n.layered(ino); ok {
		return layer.readlink(ino)
	}
	err = onInode(n.view.read, ino, readTarget(&target))
	return target, err
}

func readTarget(target *string) func(*transaction, *inode) error {
	return func(_ *transaction, node *inode) error {
		if !node.mode.IsSymlink() {
			return syscall.EINVAL
		}
		*target = string(node.verifiedData())
		return nil
	}
}

// ReadDir returns a directory's entries, in the order of their names' bytes.
func (f *FS) ReadDir(name string) ([]Entry, error) {
	listing := listing{view: f}
	if err := f.readFile("readdir", name, followAll, listing.read); err != nil {
		return nil, err
	}
	entries, err := listing.finish()
	return entries, pathError("readdir", name, err)
}

// List returns up to limit entries whose names sort after the given one.
// Start with "". A limit of 0 means all.
func (n inodeView) List(dir Ino, after string, limit int) ([]Entry, error) {
	if layer, ok := n.layered(dir); ok {
		return layer.list(dir, after, limit)
	}
	listing := listing{view: n.view, after: after, limit: limit}
	if err := onInode(n.view.read, dir, listing.read); err != nil {
		return nil, err
	}
	return listing.finish()
}

// listing reads a directory: in the transaction if it is stored, and after it if not.
type listing struct {
	view    *FS
	after   string
	limit   int
	entries []Entry

	dir     Ino
	source  source
	address *sourceNode
	// overlaid says that the directory is a stored /etc.
	overlaid bool
}

func (l *listing) read(t *transaction, dir *inode) (err error) {
	if !dir.mode.IsDir() {
		return syscall.ENOTDIR
	}
	if l.dir, l.address = dir.id, dir.sourceAddress(); l.address != nil {
		l.source, err = t.sourceOf(l.address)
		return err
	}
	l.overlaid = t.overlaysEtc(dir)
	l.entries, err = t.withSystemEntries(dir, t.listShown(dir.id, l.after, l.limit), l.after, l.limit)
	return err
}

func (l *listing) finish() ([]Entry, error) {
	if l.overlaid {
		return l.withFallbacks()
	}
	if l.address == nil {
		return l.entries, nil
	}
	return l.view.listSource(l.source, l.dir, l.address, l.after, l.limit)
}
