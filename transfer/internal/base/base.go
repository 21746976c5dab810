// Package base records what a workspace and a peer last agreed on. The peer is a directory of the
// host, or a fork.
//
// A base is a tree of versions, stored as layers: each transfer adds one file with what it changed,
// in sqlfs's directory of bases, and touches no other. So undoing an import or a merge removes its
// layer, whatever has come since, and restoring a snapshot removes all the later ones.
package base

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// Root is the path, in a base, of the two directories that it joins. Others start with "./".
const Root = "."

// Old layers are joined whenever there are layersPerJoin more, into one whose name has joinedSuffix.
const (
	layersPerJoin = 32
	joinedSuffix  = "+"
)

// Base is a base in memory, with the changes that are yet to be saved.
type Base struct {
	files *sqlfs.FS
	// prefix starts the name of each of its layers, and anchor is the workspace's path of Root.
	prefix, anchor string
	// origin is a layer that comes before the stored ones. A fork has it.
	origin []byte
	// layers is in order. undone holds, for some, the notes that list paths which were taken back.
	layers []string
	undone map[string][]string

	top     *Node
	changes encoder
}

// Join is path.Join for a base's paths, which keep their leading dot.
func Join(dir, name string) string {
	if dir == "" || name == "" {
		return dir + name
	}
	return dir + "/" + name
}

// Empty returns a base that holds nothing, and is never saved.
func Empty() *Base { return &Base{top: &Node{}} }

// Load reads the base that joins anchor, a path of the workspace, with a peer.
func Load(files *sqlfs.FS, anchor, peer string, origin []byte) (*Base, error) {
	key := xxh3.HashString128(anchor + "\x00" + peer).Bytes()
	b := &Base{files: files, prefix: fmt.Sprintf("%x-", key), anchor: anchor, origin: origin}
	b.undone = map[string][]string{}
	dir, err := lowlevel.FS.BaseFS(files, false)
	var entries []sqlfs.Entry
	if err == nil {
		entries, err = dir.ReadDir(".")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return b.emptied(), err
	}
	for _, entry := range entries {
		layer, _, isNote := strings.Cut(entry.Name, ".")
		switch {
		case !strings.HasPrefix(layer, b.prefix):
		case isNote:
			b.undone[layer] = append(b.undone[layer], entry.Name)
		default:
			b.layers = append(b.layers, layer)
		}
	}
	b.top, err = b.read(dir, b.origin, b.layers)
	if err != nil {
		return b.emptied(), err
	}
	return b, nil
}

// emptied is what Load returns for a base that cannot be read.
func (b *Base) emptied() *Base {
	b.top = &Node{}
	return b
}

func (b *Base) read(dir *sqlfs.FS, origin []byte, layers []string) (*Node, error) {
	top := &Node{}
	if err := applyLayer(top, origin, nil); err != nil {
		return nil, err
	}
	for _, name := range layers {
		layer, err := dir.ReadFile(name)
		if err != nil {
			return nil, err
		}
		skip, err := b.undonePaths(dir, name)
		if err != nil {
			return nil, err
		}
		if err := applyLayer(top, layer, skip); err != nil {
			return nil, err
		}
	}
	return top, nil
}

// undonePaths tells which of a layer's records an undo of part of its command has taken back.
func (b *Base) undonePaths(dir *sqlfs.FS, layer string) (func(dir, name string) bool, error) {
	undone := map[string]bool{}
	for _, note := range b.undone[layer] {
		list, err := dir.ReadFile(note)
		if err != nil {
			return nil, err
		}
		for name := range strings.SplitSeq(string(list), "\x00") {
			undone[name] = true
		}
	}
	if len(undone) == 0 {
		return nil, nil
	}
	return func(dir, name string) bool {
		at := path.Join(b.anchor, dir, name)
		for at != "/" && !undone[at] {
			at = path.Dir(at)
		}
		return undone[at]
	}, nil
}

// Find returns the node at a path, or nil.
func (b *Base) Find(name string) *Node {
	node := b.top
	for part := range strings.SplitSeq(name, "/") {
		node = node.Child(part)
	}
	return node
}

// Set records a node, without its children, in a directory.
func (b *Base) Set(dir string, node Node) {
	node.Children, node.Quiet = nil, false
	b.change(dir, set, &node)
}

// Remove records that a name is gone. Its children are removed first.
func (b *Base) Remove(dir, name string) { b.change(dir, remove, &Node{Name: name}) }

// Forget drops all that is known of a name, and of what is below it.
func (b *Base) Forget(dir, name string) { b.change(dir, forget, &Node{Name: name}) }

func (b *Base) change(dir string, action byte, node *Node) {
	parent := makeWay(b.top, dir)
	old := parent.Child(node.Name)
	if old == nil && action != set {
		return
	}
	if old != nil && action == set && old.Version == node.Version && old.Text == node.Text && old.Stamps == node.Stamps {
		return
	}
	next := record{action: action, replaces: old.fingerprint(), node: node}
	b.changes.add(dir, next)
	next.apply(parent)
}

// Encode returns the changes as a layer.
func (b *Base) Encode() []byte { return b.changes.bytes }

// Whole returns all that the base holds, as one layer.
func (b *Base) Whole() []byte {
	var whole encoder
	whole.addTree("", b.top)
	return whole.bytes
}

// SavedAt returns the time of the latest stored layer, which is its number. With none, that is 1970.
func (b *Base) SavedAt() time.Time {
	var number int64
	if count := len(b.layers); count > 0 {
		number, _ = strconv.ParseInt(strings.TrimRight(b.layers[count-1][len(b.prefix):], joinedSuffix), 10, 64)
	}
	return time.Unix(0, number)
}

// HasChanges reports whether there is anything to save.
func (b *Base) HasChanges() bool { return len(b.changes.bytes) > 0 }

// Save adds the changes as a layer. It is the work of the view's command, if it has one.
func (b *Base) Save(ctx context.Context) error {
	dir, err := lowlevel.FS.BaseFS(b.files, true)
	if err != nil {
		return err
	}
	// A number is not used twice, since a layer that was undone may come back.
	number := max(time.Now().UnixNano(), b.SavedAt().UnixNano()+1)
	name := fmt.Sprintf("%s%019d", b.prefix, number)
	if err := dir.WriteFile(name, b.changes.bytes, 0o600); err != nil {
		return err
	}
	b.layers, b.changes = append(b.layers, name), encoder{}
	if len(b.layers)%layersPerJoin == 0 {
		return b.compact(ctx, lowlevel.FS.Unrecorded(dir))
	}
	return nil
}

// compact joins the layers that come before the first which an undo may remove.
func (b *Base) compact(ctx context.Context, dir *sqlfs.FS) error {
	undoable, err := lowlevel.FS.UndoableBaseFiles(ctx, dir)
	if err != nil {
		return err
	}
	settled := b.layers
	if first := slices.IndexFunc(b.layers, func(layer string) bool {
		return undoable[layer] || slices.ContainsFunc(b.undone[layer], func(note string) bool { return undoable[note] })
	}); first >= 0 {
		settled = settled[:first]
	}
	// A fork's origin is not ours to replace, and its layers hold only what was merged.
	if len(settled) < 2 || b.origin != nil {
		return nil
	}
	top, err := b.read(dir, nil, settled)
	if err != nil {
		return err
	}
	// It comes just after them, and starts afresh. So the base is right at every step.
	joined := encoder{bytes: []byte{restart}}
	joined.addTree("", top)
	name := settled[len(settled)-1] + joinedSuffix
	if err := dir.WriteFile(name, joined.bytes, 0o600); err != nil {
		return err
	}
	b.layers = append([]string{name}, b.layers[len(settled):]...)
	return b.removeLayers(dir, settled)
}

// Discard deletes the stored layers, which is the way past one that is damaged.
func (b *Base) Discard() error {
	dir, err := lowlevel.FS.BaseFS(b.files, false)
	if err != nil {
		return err
	}
	layers := b.layers
	b.layers = nil
	return b.removeLayers(lowlevel.FS.Unrecorded(dir), layers)
}

func (b *Base) removeLayers(dir *sqlfs.FS, layers []string) (err error) {
	for _, layer := range layers {
		for _, name := range append([]string{layer}, b.undone[layer]...) {
			err = cmp.Or(err, dir.RemoveAll(name))
		}
	}
	return err
}
