// Package object names, parses and encodes git's objects. It does no input or output.
package object

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"strconv"
)

// ID is an object's name. The zero ID stands for no object.
type ID [sha1.Size]byte

// HexSize is the length of an ID in hexadecimal.
const HexSize = 2 * sha1.Size

// EmptyTree and EmptyBlob name the objects with no content. EmptyTree can always be read.
var (
	EmptyTree, _ = ParseID("4b825dc642cb6eb9a060e54bf8d69288fbee4904")
	EmptyBlob, _ = ParseID("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391")
)

// ParseID reads forty hexadecimal digits.
func ParseID(text string) (id ID, ok bool) {
	if len(text) != HexSize {
		return ID{}, false
	}
	if _, err := hex.Decode(id[:], []byte(text)); err != nil {
		return ID{}, false
	}
	return id, true
}

func (id ID) String() string { return hex.EncodeToString(id[:]) }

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

// Hash returns the name of an object with this content.
func Hash(kind Type, data []byte) (id ID) {
	hash := sha1.New()
	hash.Write(Header(kind, int64(len(data))))
	hash.Write(data)
	hash.Sum(id[:0])
	return id
}
