package sqlfs

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/computerfs/computerfs/internal/wiring"
)

// source is a read-only tree that is not stored. Paths are relative to its root, which is "".
// It has no symlinks. An Attr needs Mode, and perhaps Size, Rdev and Mtime.
//
// It is an alias so that lowlevel.Source, by which other packages name it, is the same type.
type source = interface {
	Stat(ctx context.Context, path string) (Attr, error)
	// List returns a directory's entries in name order. The caller does not change the slice.
	List(ctx context.Context, path string) ([]Entry, error)
	// Open opens a regular file.
	Open(ctx context.Context, path string) (wiring.SourceFile, error)
}

const unstoredBit Ino = 1 << 62

// Unstored reports whether the file belongs to a source. An attached directory itself is stored.
func (internals) Unstored(ino Ino) bool { return ino.unstored() }

func (i Ino) unstored() bool { return i&unstoredBit != 0 }

// sourceNode is the address of a file in a source.
type sourceNode struct {
	// graft is the attached directory, or the parent of a system directory with its name.
	graft      entryName
	path, name string
	parent     Ino
}

// systemGrafts are the directories that [internals.WithSystem] adds.
var systemGrafts = []entryName{{rootIno, "bin"}, {rootIno, "dev"}, {usrIno, "bin"}}

var listedGrafts = append([]entryName{etcGraft}, systemGrafts...)

func (n *sourceNode) ino() Ino {
	return unstoredBit | Ino(xxh3.HashStringSeed(n.graft.Name+"/"+n.path, uint64(n.graft.Dir))>>2)
}

// sources remembers what this process has handed out numbers for.
type sources struct {
	mutex    sync.Mutex // guards the maps
	nodes    map[Ino]*sourceNode
	attached map[Ino]attachedSource
}

type attachedSource struct {
	attachment string
	source     source
}

func (s *sources) remember(node *sourceNode) Ino {
	ino := node.ino()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.nodes == nil {
		s.nodes = map[Ino]*sourceNode{}
	}
	s.nodes[ino] = node
	return ino
}

// question is the error by which an operation stops, before it has changed anything, to have a
// source asked outside the transaction. It then runs again with the answer.
type question struct {
	source source
	node   *sourceNode
}

func (*question) Error() string { return "a source must be asked" }

type answer struct {
	ino  Ino
	node *inode
	err  error
}

type answers []answer

func (f *FS) ask(asked *question) answer {
	attr, err := asked.source.Stat(f.ctx, asked.node.path)
	if errors.Is(err, fs.ErrNotExist) {
		return answer{ino: asked.node.ino()}
	}
	if err != nil {
		return answer{ino: asked.node.ino(), err: withoutPath(err)}
	}
	node := f.store.sources.inode(asked.node, attr)
	return answer{ino: node.id, node: node}
}

func (s *sources) inode(at *sourceNode, attr Attr) *inode {
	var modified int64
	if !attr.Mtime.IsZero() {
		modified = nanoseconds(attr.Mtime)
	}
	return &inode{source: at, inodeRow: inodeRow{
		id: s.remember(at), mode: attr.Mode, links: 1, size: attr.Size, rdev: int64(attr.Rdev),
		atime: modified, mtime: modified, ctime: modified, parent: at.parent,
	}}
}

// sourceChild returns the address of a name in dir, if a source has the say over it.
func (t *transaction) sourceChild(dir *inode, name string) (*sourceNode, bool) {
	if within := dir.sourceAddress(); within != nil {
		return within.child(dir.id, name), true
	}
	if t.view.dev != nil && dir.id <= usrIno && slices.Contains(systemGrafts, entryName{dir.id, name}) {
		return &sourceNode{graft: entryName{dir.id, name}, name: name, parent: dir.id}, true
	}
	return nil, false
}

// sourceAddress returns where a source keeps this file or its entries, or nil.
func (n *inode) sourceAddress() *sourceNode {
	if n.isAttachment() {
		return &sourceNode{graft: entryName{Dir: n.id}}
	}
	return n.source
}

func (n *sourceNode) child(parent Ino, name string) *sourceNode {
	return &sourceNode{graft: n.graft, path: path.Join(n.path, name), name: name, parent: parent}
}

// lookUpSource returns the file at an address, or nil, or a question.
func (t *transaction) lookUpSource(at *sourceNode) (*inode, error) {
	ino := at.ino()
	for _, known := range t.answers {
		if known.ino == ino {
			if known.node != nil && at.graft == etcGraft {
				t.fallback = at
			}
			return known.node, known.err
		}
	}
	source, err := t.sourceOf(at)
	if err != nil {
		return nil, err
	}
	return nil, &question{source, at}
}

func (t *transaction) unstoredInode(ino Ino) (*inode, error) {
	t.store.sources.mutex.Lock()
	at := t.store.sources.nodes[ino]
	t.store.sources.mutex.Unlock()
	if at == nil {
		return nil, syscall.ENOENT
	}
	if at.graft == etcGraft && at.path == "" && t.storedEtc() != 0 { // it was entered before it was stored
		return t.inode(t.storedEtc())
	}
	node, err := t.lookUpSource(at)
	if node == nil && err == nil {
		err = syscall.ENOENT
	}
	return node, err
}

func (t *transaction) sourceOf(at *sourceNode) (source, error) {
	switch {
	case at.graft.Name == "":
		return t.attachedSource(at.graft.Dir)
	case at.graft == etcGraft && t.view.etc != nil:
		return t.view.etc, nil
	case t.view.dev == nil, at.graft == etcGraft:
		return nil, syscall.ENOENT
	case at.graft.Name == "dev":
		return t.view.dev, nil
	}
	return t.view.bin, nil
}

// listSource lists a directory of a source, outside any transaction.
func (f *FS) listSource(source source, dir Ino, at *sourceNode, after string, limit int) ([]Entry, error) {
	all, err := source.List(f.ctx, at.path)
	if err != nil {
		return nil, withoutPath(err)
	}
	var entries []Entry
	for _, found := range page(all, after, limit) {
		node := f.store.sources.inode(at.child(dir, found.Name), found.Attr)
		entries = append(entries, Entry{found.Name, node.attr()})
	}
	return entries, nil
}

// page returns up to limit of the sorted entries that come after a name. A limit of 0 means all.
func page(entries []Entry, after string, limit int) []Entry {
	start, found := slices.BinarySearchFunc(entries, after, func(entry Entry, name string) int {
		return strings.Compare(entry.Name, name)
	})
	if found {
		start++
	}
	if entries = entries[start:]; limit > 0 && len(entries) > limit {
		entries = entries[:limit]
	}
	return entries
}

func sortEntries(entries []Entry) {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}

// withSystemEntries adds the system directories to a listing of dir.
func (t *transaction) withSystemEntries(dir *inode, entries []Entry, after string, limit int) ([]Entry, error) {
	for _, graft := range listedGrafts {
		if t.view.dev == nil || graft.Dir != dir.id {
			continue
		}
		node, err := t.child(dir, graft.Name)
		if err != nil {
			return nil, err
		}
		if node == nil {
			continue
		}
		entries = slices.DeleteFunc(entries, func(entry Entry) bool { return entry.Name == graft.Name })
		entries = append(entries, Entry{graft.Name, node.attr()})
		sortEntries(entries)
	}
	return page(entries, after, limit), nil
}

// readOnly reports whether the file, or its entries, belong to a source.
func (n *inode) readOnly() bool { return n.source != nil || n.isAttachment() }
