package wiring

import "io"

// Repository is what import, export and merge ask of a repository in a workspace. Objects are named
// in hexadecimal, and "" stands for no commit. It is good only during the call that gave it.
type Repository interface {
	Has(id string) bool
	// IsAncestor reports whether both are commits here, and the second is the first or descends from it.
	IsAncestor(ancestor, tip string) bool
	// Pack plans a pack of what tips lead to, for a receiver that has all that known leads to.
	Pack(tips, known []string) Pack
	// MoveIndex returns an index file in which each path that differs between two commits is as the
	// second has it. It fails if one of them has something else staged, unless superseded, which may be
	// nil, returns that object among those that it is given. A nil index is an empty one, and seconds is
	// the time at which it was written.
	MoveIndex(index []byte, seconds int64, from, to string, superseded func(ids []string) []string) ([]byte, error)
}

// Pack is a pack that is yet to be written.
type Pack struct {
	// Name is its file's, with no extension. It is "" if there is nothing to send.
	Name string
	// Shallow lists those of its commits that come without their parents.
	Shallow []string
	// Write checks each object against its name, writes the pack, and returns the pack's index.
	Write func(to io.Writer) (index []byte, err error)
}
