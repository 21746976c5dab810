package base

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/computerfs/computerfs/sqlfs"
)

// A base has two types of node that no file has.
const (
	// Repository is a git directory. Its children are its references, by their full names.
	Repository sqlfs.Mode = 0o160000
	Reference  sqlfs.Mode = 0o150000
)

// Slot says which side a stamp is of.
type Slot int

// Own is the workspace that holds the base, and Peer the host or the fork.
const (
	Own Slot = iota
	Peer
)

// Version is what two files must share to count as the same.
type Version struct {
	// Mode is 0 for a directory that is only on the way to others.
	Mode sqlfs.Mode
	Size int64
	// Sum is a hash of the content, or 0 if that was not read.
	Sum uint64
	// Value is a reference's.
	Value string
}

// Stamp tells, without reading it, that a file still has a version. It is a fact about one side
// alone, and so stays true whatever is undone. A Check of 0 matches no file.
type Stamp struct{ Inode, Check uint64 }

// Matches reports whether the two are of one unchanged file.
func (s Stamp) Matches(other Stamp) bool { return s.Check != 0 && s == other }

// WithNames makes a directory's stamp vouch for its names too, given the sum of their [NameSum].
func (s Stamp) WithNames(sum uint64) Stamp {
	if s.Check != 0 {
		s.Check = Mix(s.Check, sum)
	}
	return s
}

// NameSum is a name's part in a directory's stamp.
func NameSum(name string) uint64 { return xxh3.HashString(name) }

// Mix returns a hash of up to four numbers, which is never 0.
func Mix(numbers ...uint64) uint64 {
	var bytes [32]byte
	for i, number := range numbers {
		binary.LittleEndian.PutUint64(bytes[8*i:], number)
	}
	return xxh3.Hash(bytes[:]) | 1
}

// Node is a path as the two sides last agreed on it. A nil Node is a path that neither had.
type Node struct {
	Name string
	Version
	// Text is the id under which sqlfs keeps the content, or 0.
	Text   uint64
	Stamps [2]Stamp
	// Children is in name order.
	Children []*Node
	// Quiet is not stored. A scan sets it where one side has not changed, down to the last file.
	Quiet bool
}

// IsDir reports whether the node may have files below it.
func (n *Node) IsDir() bool { return n != nil && (n.Mode == 0 || n.Mode.IsDir()) }

// IsRepository reports whether the node is a git directory.
func (n *Node) IsRepository() bool { return n != nil && n.Mode == Repository }

// IsFile reports whether the node is a file, a symlink or a special file.
func (n *Node) IsFile() bool { return n != nil && !n.IsDir() && !n.IsRepository() }

// Child returns the node of that name, or nil.
func (n *Node) Child(name string) *Node {
	if n == nil {
		return nil
	}
	if at, found := n.search(name); found {
		return n.Children[at]
	}
	return nil
}

// HasSameNames reports whether a directory with that stamp is unchanged, and has just the node's children.
func (n *Node) HasSameNames(slot Slot, dir Stamp) bool {
	var sum uint64
	for _, child := range n.Children {
		sum += NameSum(child.Name)
	}
	return n.Stamps[slot].Matches(dir.WithNames(sum))
}

func (n *Node) search(name string) (int, bool) {
	// A layer lists a directory in order, so most names come after all the others.
	if count := len(n.Children); count == 0 || n.Children[count-1].Name < name {
		return count, false
	}
	return slices.BinarySearchFunc(n.Children, name, func(child *Node, name string) int {
		return strings.Compare(child.Name, name)
	})
}

// fingerprint stands for the node's version in the record that replaces it.
func (n *Node) fingerprint() uint64 {
	if n == nil || n.Mode == 0 {
		return 0
	}
	return Mix(uint64(n.Mode), uint64(n.Size), n.Sum, xxh3.HashString(n.Value))
}
