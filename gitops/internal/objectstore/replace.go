package objectstore

import (
	"sync"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// Overlay is how a repository's replace references and grafts change what its objects seem to be.
type Overlay struct {
	// Replacements gives the object that is read in place of another.
	Replacements map[object.ID]object.ID
	// Grafts gives a commit other parents.
	Grafts map[object.ID][]object.ID
}

// SetOverlay makes every later read go through the overlay that load returns. It is never for a
// store whose objects are checked, packed or sent.
func (s *Store) SetOverlay(load func() Overlay) { s.overlay = sync.OnceValue(load) }

// IsGrafted reports whether the overlay gives a commit other parents.
func (s *Store) IsGrafted(id object.ID) bool {
	_, ok := s.graft(id)
	return ok
}

func (s *Store) graft(id object.ID) (parents []object.ID, ok bool) {
	if s.overlay != nil {
		parents, ok = s.overlay().Grafts[id]
	}
	return parents, ok
}

func (s *Store) replace(id object.ID) object.ID {
	const deepest = 5
	if s.overlay == nil {
		return id
	}
	current := id
	for range deepest {
		next, replaced := s.overlay().Replacements[current]
		if !replaced {
			return current
		}
		current = next
	}
	fatal.Stopf("replace depth too high for object %s", id)
	return id
}
