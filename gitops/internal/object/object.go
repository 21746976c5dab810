// Package object names, parses and encodes git's objects. It does no input or output.
package object

import (
	"bytes"
	"encoding/hex"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/hash"
)

// ID is an object's name. The zero ID stands for no object.
type ID plumbing.Hash

// HexSize is the length of an ID in hexadecimal.
const HexSize = hash.HexSize

// EmptyTree and EmptyBlob name the objects with no content. EmptyTree can always be read.
var (
	EmptyTree, _ = ParseID("4b825dc642cb6eb9a060e54bf8d69288fbee4904")
	EmptyBlob, _ = ParseID("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391")
)

// ParseID reads forty hexadecimal digits. Unlike plumbing.NewHash, it reports anything else.
func ParseID(text string) (id ID, ok bool) {
	if len(text) != HexSize {
		return ID{}, false
	}
	if _, err := hex.Decode(id[:], []byte(text)); err != nil {
		return ID{}, false
	}
	return id, true
}

func (id ID) String() string { return plumbing.Hash(id).String() }

// IsZero reports whether id stands for no object.
func (id ID) IsZero() bool { return id == ID{} }

// Compare orders IDs by their bytes.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// Type is the kind of an object, numbered as in a pack. The zero Type is no object.
type Type uint8

// The kinds of object.
const (
	TypeCommit Type = iota + 1
	TypeTree
	TypeBlob
	TypeTag
)

var typeNames = [...]string{"none", "commit", "tree", "blob", "tag"}

func (t Type) String() string { return typeNames[t] }

// ParseType reads the name of a type.
func ParseType(name string) (Type, bool) {
	for t := TypeCommit; t <= TypeTag; t++ {
		if typeNames[t] == name {
			return t, true
		}
	}
	return 0, false
}

// Header returns what precedes an object's content when it is hashed or stored loose.
func Header(kind Type, size int64) []byte {
	header := append(append(make([]byte, 0, 32), kind.String()...), ' ')
	return append(strconv.AppendInt(header, size, 10), 0)
}
