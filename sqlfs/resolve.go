package sqlfs

import (
	"path"
	"slices"
	"strings"
	"syscall"
)

// place is where a path leads: a name in a directory, and the file there, if any.
type place struct {
	dir  *inode
	name string // "." for a path with no last name, such as "/"
	node *inode
	// slash says that the path ended in one, and so must be a directory.
	slash bool
	// rest is what could not be walked, when resolving fails at name.
	rest string
}

// follow says when a symlink at the end of a path is followed.
type follow int

const (
	followAll      follow = iota
	followIfSlash         // as lstat does
	followToCreate        // as O_CREAT does, which refuses a slash whatever it leads to
	followNone            // as the calls that make and remove names do
)

// resolve walks a path. It is the only code that does. A missing last name is no error.
func (t *transaction) resolve(name string, last follow) (place, error) {
	switch {
	case name == "":
		return place{}, syscall.ENOENT
	case len(name) >= MaxPath:
		return place{}, syscall.ENAMETOOLONG
	}
	start := t.view.cwd
	if name[0] == '/' {
		start = rootIno
	}
	dir, err := t.inode(start)
	if err != nil && start != rootIno && (name == ".." || strings.HasPrefix(name, "../")) {
		// A directory that has been removed can still be left.
		dir, err = t.inode(t.view.cwdParent)
		name = name[1:]
	}
	if err != nil {
		return place{}, err
	}
	return t.walk(dir, name, last)
}

func (t *transaction) walk(dir *inode, rest string, last follow) (at place, err error) {
	for links := 0; ; {
		if rest = strings.TrimLeft(rest, "/"); rest == "" {
			return place{dir: dir, name: ".", node: dir}, nil
		}
		at = place{dir: dir}
		at.name, at.rest, at.slash = strings.Cut(rest, "/")
		at.rest = strings.TrimLeft(at.rest, "/")
		if at.node, err = t.child(dir, at.name); err != nil {
			return at, err
		}
		final := at.rest == ""
		switch {
		case at.node != nil && at.node.mode.IsSymlink() &&
			(!final || last == followAll || last == followIfSlash && at.slash ||
				last == followToCreate && !at.slash):
			if links++; links > MaxSymlinks {
				return at, syscall.ELOOP
			}
			target := string(at.node.verifiedData())
			rest = target + rest[len(at.name):]
			if target[0] == '/' {
				dir = t.mustInode(rootIno)
			}
		case final:
			return at, nil
		case at.node == nil:
			return at, syscall.ENOENT
		case !at.node.mode.IsDir():
			return at, syscall.ENOTDIR
		default:
			dir, rest = at.node, at.rest
		}
	}
}

// placeIn returns the place of a name in a directory, for the inode API.
func (t *transaction) placeIn(dir Ino, name string) (at place, err error) {
	at.name = name
	if at.dir, err = t.inode(dir); err == nil {
		at.node, err = t.child(at.dir, name)
	}
	return at, err
}

// exists returns the error for a call that needs a file at the place.
func (p place) exists() error {
	switch {
	case p.node == nil:
		return syscall.ENOENT
	case p.slash && !p.node.mode.IsDir():
		return syscall.ENOTDIR
	}
	return nil
}

func (p place) isDots() bool { return p.name == "." || p.name == ".." }

// pathOf returns a directory's absolute path.
func (t *transaction) pathOf(dir *inode) (string, error) {
	var names []string
	for dir.id != rootIno {
		if dir.id == workspaceIno { // it cannot be renamed, and most paths lie in it
			names = append(names, "workspace")
			break
		}
		if dir.source != nil {
			names = append(names, dir.source.name)
		} else if found := t.names(dir.id); len(found) > 0 {
			names = append(names, found[0].Name)
		} else {
			return "", syscall.ENOENT
		}
		var err error
		if dir, err = t.inode(dir.parent); err != nil {
			return "", err
		}
	}
	slices.Reverse(names)
	return "/" + strings.Join(names, "/"), nil
}

// Missing says which parts of a path RealPath lets be absent.
type Missing int

// These are realpath -e, plain realpath and realpath -m.
const (
	MissingNone Missing = iota
	MissingLast
	MissingAny
)

// RealPath returns the absolute path of name, with no symlinks or dots.
func (f *FS) RealPath(name string, missing Missing) (real string, err error) {
	err = f.read(func(t *transaction) (err error) {
		real, err = t.realPath(name, missing, 0)
		return err
	})
	return real, pathError("realpath", name, err)
}

func (t *transaction) realPath(name string, missing Missing, restarts int) (string, error) {
	if restarts > MaxPath { // only a symlink can keep the path from getting shorter
		return "", syscall.ELOOP
	}
	at, err := t.resolve(name, followAll)
	if _, refused := err.(syscall.Errno); refused && at.dir != nil && missing == MissingAny { //nolint:errorlint
		err = nil
	} else if err == nil && missing != MissingAny && (at.node != nil || missing == MissingNone) {
		err = at.exists()
	}
	if err != nil {
		return "", err
	}
	dir, err := t.pathOf(at.dir)
	if err != nil {
		return "", err
	}
	// What lies past a missing name is taken as written, until ".." leads back to real files.
	real := path.Join(dir, at.name)
	for rest := at.rest; rest != ""; {
		var next string
		next, rest, _ = strings.Cut(rest, "/")
		if real = path.Join(real, next); real == dir && rest != "" {
			return t.realPath(dir+"/"+rest, missing, restarts+1)
		}
	}
	return real, nil
}
