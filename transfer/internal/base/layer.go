package base

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/sqlfs"
)

// The actions of a record. docs/format.md has their encoding.
const (
	enter   = iota + 1 // names the directory of the records that follow
	set                // gives a name its version
	remove             // takes a version away, but leaves any children
	forget             // takes a name away, with all below it
	restart            // takes everything away
)

var errMalformed = errors.New("a record is malformed")

// record is one change to a base.
type record struct {
	action byte
	// replaces is the fingerprint of the version that the record was made against.
	replaces uint64
	node     *Node
}

// apply changes a directory, unless the record was made against another version than it has. That
// happens when an earlier layer has been undone, and so takes back whatever was built on it.
func (r record) apply(dir *Node) {
	at, found := dir.search(r.node.Name)
	if !found {
		if r.action == set && r.replaces == 0 {
			dir.Children = slices.Insert(dir.Children, at, r.node)
		}
		return
	}
	old := dir.Children[at]
	switch {
	case old.fingerprint() != r.replaces:
	case r.action == set:
		if old.Mode == 0 || old.Mode.Type() == r.node.Mode.Type() {
			r.node.Children = old.Children
		}
		dir.Children[at] = r.node
	case r.action == remove && len(old.Children) > 0:
		dir.Children[at] = &Node{Name: old.Name, Children: old.Children}
	default:
		dir.Children = slices.Delete(dir.Children, at, at+1)
	}
}

// makeWay returns the node of a directory, and makes those that are missing. If a file is in the way,
// it returns a node that is in no tree.
func makeWay(top *Node, dir string) *Node {
	node := top
	for name := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
		at, found := node.search(name)
		if !found {
			node.Children = slices.Insert(node.Children, at, &Node{Name: name})
		}
		node = node.Children[at]
		if node.IsFile() {
			return &Node{}
		}
	}
	return node
}

// encoder writes a layer.
type encoder struct {
	bytes []byte
	dir   string
}

func (e *encoder) add(dir string, r record) {
	if dir != e.dir {
		e.dir = dir
		e.bytes = append(e.bytes, enter)
		e.text(dir)
	}
	e.bytes = append(e.bytes, r.action)
	e.text(r.node.Name)
	e.number(r.replaces)
	if r.action != set {
		return
	}
	e.number(uint64(r.node.Mode))
	e.number(uint64(r.node.Size))
	e.hash(r.node.Sum)
	e.text(r.node.Value)
	e.hash(r.node.Text)
	for _, stamp := range r.node.Stamps {
		e.number(stamp.Inode)
		e.hash(stamp.Check)
	}
}

// addTree writes all that is below a directory.
func (e *encoder) addTree(dir string, node *Node) {
	for _, child := range node.Children {
		if child.Mode != 0 {
			e.add(dir, record{action: set, node: child})
		}
		if len(child.Children) > 0 {
			e.addTree(Join(dir, child.Name), child)
		}
	}
}

func (e *encoder) number(value uint64) { e.bytes = binary.AppendUvarint(e.bytes, value) }
func (e *encoder) hash(value uint64)   { e.bytes = binary.LittleEndian.AppendUint64(e.bytes, value) }

func (e *encoder) text(value string) {
	e.number(uint64(len(value)))
	e.bytes = append(e.bytes, value...)
}

// decoder reads a layer.
type decoder struct {
	rest      []byte
	malformed bool
	// spare holds nodes that are allocated together, since a layer may have a million.
	spare []Node
}

// applyLayer applies each record of a layer, but for those whose directory and name skip accepts.
func applyLayer(top *Node, layer []byte, skip func(dir, name string) bool) error {
	d := &decoder{rest: layer}
	dir, parent := "", top
	for len(d.rest) > 0 && !d.malformed {
		action := d.take(1)[0]
		if action == enter {
			dir, parent = d.text(), nil
			continue
		}
		if action == restart {
			top.Children = nil
			continue
		}
		next := d.record(action)
		if d.malformed || skip != nil && skip(dir, next.node.Name) {
			continue
		}
		if parent == nil {
			parent = makeWay(top, dir)
		}
		next.apply(parent)
	}
	if d.malformed {
		return errMalformed
	}
	return nil
}

func (d *decoder) record(action byte) record {
	if len(d.spare) == 0 {
		const shortestRecord = 32
		d.spare = make([]Node, min(1024, 1+len(d.rest)/shortestRecord))
	}
	node := &d.spare[0]
	d.spare = d.spare[1:]
	node.Name = d.text()
	found := record{action: action, replaces: d.number(), node: node}
	if action != set {
		d.malformed = d.malformed || action != remove && action != forget
		return found
	}
	node.Mode = sqlfs.Mode(d.number())
	node.Size = int64(d.number())
	node.Sum = d.hash()
	node.Value = d.text()
	node.Text = d.hash()
	for slot := range node.Stamps {
		node.Stamps[slot] = Stamp{Inode: d.number(), Check: d.hash()}
	}
	return found
}

// take returns the next bytes, or nil if there are too few.
func (d *decoder) take(count uint64) []byte {
	if count > uint64(len(d.rest)) {
		d.malformed = true
		return nil
	}
	taken := d.rest[:count]
	d.rest = d.rest[count:]
	return taken
}

func (d *decoder) number() uint64 {
	value, length := binary.Uvarint(d.rest)
	if length <= 0 {
		d.malformed = true
		return 0
	}
	d.rest = d.rest[length:]
	return value
}

func (d *decoder) hash() uint64 {
	if bytes := d.take(8); bytes != nil {
		return binary.LittleEndian.Uint64(bytes)
	}
	return 0
}

func (d *decoder) text() string { return string(d.take(d.number())) }
