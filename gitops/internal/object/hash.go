package object

import (
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

// Hasher names the object whose content is written to it.
type Hasher struct{ sum plumbing.Hasher }

// NewHasher starts on an object of this type and size.
func NewHasher(kind Type, size int64) Hasher {
	return Hasher{plumbing.NewHasher(plumbing.ObjectType(kind), size)}
}

// Write never fails.
func (h Hasher) Write(data []byte) (int, error) { return h.sum.Write(data) }

// ID returns the object's name. Content that was built to share its name with other content is fatal.
func (h Hasher) ID() (id ID) {
	// go-git's hash detects a collision, but its Sum does not report one. A program that has
	// registered another SHA-1 with go-git has chosen to do without.
	detector, detects := h.sum.Hash.(interface{ CollisionResistantSum([]byte) ([]byte, bool) })
	if !detects {
		return ID(h.sum.Sum())
	}
	if _, collided := detector.CollisionResistantSum(id[:0]); collided {
		fatal.Stopf("SHA-1 appears to be part of a collision attack: %s", id)
	}
	return id
}

// Hash returns the name of an object with this content.
func Hash(kind Type, data []byte) ID {
	hasher := NewHasher(kind, int64(len(data)))
	_, _ = hasher.Write(data)
	return hasher.ID()
}
