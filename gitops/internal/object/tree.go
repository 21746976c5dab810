package object

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Mode is the kind of a tree or index entry. The zero Mode is no entry.
type Mode uint32

// The modes that git records.
const (
	ModeTree       Mode = 0o040000
	ModeFile       Mode = 0o100644
	ModeExecutable Mode = 0o100755
	ModeSymlink    Mode = 0o120000
	ModeSubmodule  Mode = 0o160000

	kindMask Mode = 0o170000
)

// String returns six octal digits.
func (m Mode) String() string { return fmt.Sprintf("%06o", uint32(m)) }

// IsFile reports whether m is a regular file, executable or not.
func (m Mode) IsFile() bool { return m.SameKind(ModeFile) }

// SameKind reports whether the modes differ by no more than the executable bit.
func (m Mode) SameKind(other Mode) bool { return m&kindMask == other&kindMask }

// Type returns the type of object that an entry of this mode names.
func (m Mode) Type() Type {
	switch m {
	case ModeTree:
		return TypeTree
	case ModeSubmodule:
		return TypeCommit
	}
	return TypeBlob
}

// Canonical returns the recorded mode nearest to m. Old trees hold others, such as 100664.
func (m Mode) Canonical() Mode {
	switch {
	case m.IsFile() && m&0o100 != 0:
		return ModeExecutable
	case m.IsFile():
		return ModeFile
	case m.SameKind(ModeTree), m.SameKind(ModeSymlink):
		return m & kindMask
	}
	return ModeSubmodule
}

// Entry is a name in a tree. In a flattened tree, Name is a whole path.
type Entry struct {
	Name string
	Mode Mode
	ID   ID
}

// Tree is a directory, in the order of [CompareEntries].
type Tree []Entry

// CompareEntries is git's order of names, in which a directory's ends in a slash.
func CompareEntries(a, b Entry) int {
	shared := min(len(a.Name), len(b.Name))
	if order := strings.Compare(a.Name[:shared], b.Name[:shared]); order != 0 {
		return order
	}
	return a.byteAt(shared) - b.byteAt(shared)
}

func (e Entry) byteAt(i int) int {
	switch {
	case i < len(e.Name):
		return int(e.Name[i])
	case e.Mode == ModeTree:
		return '/'
	}
	return 0
}

// ParseTree reads a tree object.
func ParseTree(data []byte) (Tree, error) {
	tree := make(Tree, 0, len(data)/36)
	for text := string(data); text != ""; {
		head, rest, _ := strings.Cut(text, "\x00")
		digits, name, _ := strings.Cut(head, " ")
		mode, err := strconv.ParseUint(digits, 8, 32)
		if err != nil || name == "" || len(rest) < len(ID{}) {
			return nil, errors.New("malformed tree entry")
		}
		entry := Entry{Name: name, Mode: Mode(mode).Canonical()}
		text = rest[copy(entry.ID[:], rest):]
		tree = append(tree, entry)
	}
	return tree, nil
}

// Encode returns the content of the tree's object.
func (t Tree) Encode() []byte {
	data := make([]byte, 0, 48*len(t))
	for _, entry := range t {
		data = entry.AppendTo(data)
	}
	return data
}

// AppendTo appends the entry as a tree's object holds it.
func (e Entry) AppendTo(data []byte) []byte {
	data = append(strconv.AppendUint(data, uint64(e.Mode), 8), ' ')
	return append(append(append(data, e.Name...), 0), e.ID[:]...)
}

// Find returns the entry of that name.
func (t Tree) Find(name string) (Entry, bool) {
	for _, entry := range t {
		if entry.Name == name {
			return entry, true
		}
	}
	return Entry{}, false
}

// Names returns the names of entries.
func Names(entries []Entry) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return names
}
