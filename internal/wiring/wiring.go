// Package wiring lets this module's packages share calls that are not for its users.
//
// A public package with such calls has one function, Internal, which takes a [Key] and returns an
// unexported type that has them as methods. The plain types of those calls are here, so that both
// sides can name them. Package lowlevel holds sqlfs's calls, which most packages need.
package wiring

import (
	"io"
	"time"
)

// Key is the argument of each Internal function. No other module can import this package, and the
// unexported field keeps any other struct from being assigned to it.
type Key struct{ _ struct{} }

// Attachment is what is stored of a directory that shows a bucket. It holds no secret.
type Attachment struct {
	URL      string `json:"url"`
	Endpoint string `json:"endpoint,omitempty"`
	// Listed changes when the directory is to be listed afresh, in every process.
	Listed time.Time `json:"listed"`
}

// SourceFile is an open regular file of a tree that is not stored, such as a bucket.
type SourceFile interface {
	io.ReaderAt
	io.Closer
}

// Stale tells a watcher what other writers have committed.
type Stale struct {
	// All says that the changes are not known one by one: drop everything.
	All bool
	// Inodes have new attributes, content or listings. They include the parents of Entries.
	Inodes  []uint64
	Entries []StaleEntry
}

// StaleEntry is a name that has been made, removed or given to another file.
type StaleEntry struct {
	// Dir is the inode number of its directory.
	Dir  uint64
	Name string
}

// ChangedPath is a path that differs between two states, with the numbers of the files that it named, or 0.
type ChangedPath struct {
	Path          string
	Before, After uint64
}

// XattrMode says whether an extended attribute must be new, or must be there already.
// It has the values of Linux's setxattr flags.
type XattrMode uint32

// Either will do; it must be new; it must be there.
const (
	XattrAny XattrMode = iota
	XattrCreate
	XattrReplace
)

// Equivalence tells history about files that a program rewrites without changing what they mean.
// Such a rewrite is passed over by an undo with no id, and is no conflict for an earlier command's.
// Its methods run inside a transaction, so they must not block or use the workspace.
type Equivalence interface {
	// Covers reports whether the file at an absolute path is of that kind. No other is read.
	Covers(path string) bool
	// Same reports whether two contents of such a file mean the same.
	Same(before, after []byte) bool
}

// LockMode is how strongly a file is locked. Each mode grants all that those before it do.
type LockMode uint8

// The modes.
const (
	Unlocked LockMode = iota
	Shared
	Exclusive
)

// Excludes reports whether two holders cannot have these modes at once.
func (m LockMode) Excludes(other LockMode) bool {
	return min(m, other) != Unlocked && max(m, other) == Exclusive
}
