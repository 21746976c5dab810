package command

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// Follow says which symbolic links a walk follows.
type Follow int

// These are the -P, -H and -L of find, cp and others.
const (
	FollowNone Follow = iota
	FollowRoot
	FollowAll
)

// Node is a file that a walk has reached. Its Attr is the target's if a link was followed.
type Node struct {
	sqlfs.Entry
	// Path is the root as given, then the names that lead here.
	Path string
	// Depth is 0 at the root, which has no Parent.
	Depth  int
	Parent *Node
}

// isOwnAncestor can hold of a plain directory too, below a link that leads above the root.
func (n *Node) isOwnAncestor() bool {
	for above := n.Parent; above != nil; above = above.Parent {
		if above.Ino == n.Ino {
			return true
		}
	}
	return false
}

// Walker visits a tree in name order, reading each directory at once.
type Walker struct {
	FS     *sqlfs.FS
	Follow Follow
	// Enter sees every file, and a directory before its entries. It may return fs.SkipDir to
	// pass over that directory (Leave is then not called), or fs.SkipAll.
	Enter func(node *Node) error
	// Leave, if set, sees a directory after its entries.
	Leave func(node *Node) error
	// OnError, if set, sees a file that cannot be reached or listed, and returns nil to go on.
	// A directory that contains itself through a link gives ELOOP.
	OnError func(path string, err error) error
}

// Walk visits root and all below it.
func (w Walker) Walk(root string) error {
	attr, err := w.FS.Lstat(root)
	if err != nil {
		return w.fail(root, err)
	}
	err = w.visit(&Node{Entry: sqlfs.Entry{Name: path.Base(root), Attr: attr}, Path: root})
	if errors.Is(err, fs.SkipAll) {
		return nil
	}
	return err
}

func (w Walker) visit(node *Node) error {
	if node.Mode.IsSymlink() && (w.Follow == FollowAll || w.Follow == FollowRoot && node.Depth == 0) {
		if err := w.follow(node); err != nil {
			return w.fail(node.Path, err)
		}
	}
	if w.Follow == FollowAll && node.Mode.IsDir() && node.isOwnAncestor() {
		return w.fail(node.Path, &fs.PathError{Op: "walk", Path: node.Path, Err: syscall.ELOOP})
	}
	err := w.Enter(node)
	if errors.Is(err, fs.SkipDir) {
		return nil
	}
	if err != nil || !node.Mode.IsDir() {
		return err
	}
	entries, err := lowlevel.FS.Inodes(w.FS).List(node.Ino, "", 0)
	if err != nil {
		if err := w.fail(node.Path, &fs.PathError{Op: "readdir", Path: node.Path, Err: err}); err != nil {
			return err
		}
	}
	prefix := strings.TrimSuffix(node.Path, "/") + "/"
	for _, entry := range entries {
		child := Node{Entry: entry, Path: prefix + entry.Name, Depth: node.Depth + 1, Parent: node}
		if err := w.visit(&child); err != nil {
			return err
		}
	}
	if w.Leave == nil {
		return nil
	}
	return w.Leave(node)
}

// follow gives a link its target's attributes. A dangling link keeps its own.
func (w Walker) follow(node *Node) error {
	target, err := w.FS.Stat(node.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	node.Attr = target
	return nil
}

func (w Walker) fail(path string, err error) error {
	if w.OnError == nil || sqlfs.Errno(err) == syscall.EINTR {
		return err
	}
	return w.OnError(path, err)
}
