package vars

import (
	"maps"
	"slices"
)

// token marks what a store may change in place. It has a size so that each has its own address.
type token struct{ _ byte }

// Store maps each name to its innermost binding, which links to those that it hides.
type Store struct {
	bindings map[string]*Variable
	// locals lists the names bound in all open scopes, and marks where each scope starts in it.
	locals []string
	marks  []int
	owner  *token
	// borrowed says that bindings, locals and marks are shared with another store.
	borrowed bool
	// size counts every variable but edited, which may still be changing.
	size   int64
	edited *Variable
}

// NewStore returns a store with no variables.
func NewStore() Store { return Store{bindings: make(map[string]*Variable, 64), owner: &token{}} }

// Fork returns a copy. If s is to be changed while the copy is in use, call [Store.Disown] too.
func (s *Store) Fork() Store {
	forked := *s
	forked.owner, forked.borrowed, forked.size, forked.edited = &token{}, true, s.Size(), nil
	return forked
}

// Disown makes s copy whatever it changes from now on.
func (s *Store) Disown() { *s = s.Fork() }

func (s *Store) own() {
	if s.borrowed {
		s.bindings, s.locals, s.marks = maps.Clone(s.bindings), slices.Clone(s.locals), slices.Clone(s.marks)
		s.borrowed = false
	}
}

// Size estimates the bytes that all variables hold.
func (s *Store) Size() int64 { return s.size + s.edited.Size() }

// track makes v, which may be nil, the variable whose size is in flux.
func (s *Store) track(v *Variable) *Variable {
	if v != s.edited {
		s.size, s.edited = s.Size()-v.Size(), v
	}
	return v
}

// Get returns the visible binding of a name, or nil.
func (s *Store) Get(name string) *Variable { return s.bindings[name] }

// GetIn returns the binding that is visible from a scope, or nil.
func (s *Store) GetIn(name string, scope int) *Variable {
	v := s.bindings[name]
	for v != nil && v.scope > scope {
		v = v.shadowed
	}
	return v
}

// Names returns the names that are bound, sorted.
func (s *Store) Names() []string { return slices.Sorted(maps.Keys(s.bindings)) }

// Edit returns the visible binding to be changed. If there is none it makes a global.
func (s *Store) Edit(name string) *Variable { return s.EditFound(name, s.bindings[name]) }

// EditFound is [Store.Edit] for a caller that has the result of [Store.Get] or [Store.GetIn].
func (s *Store) EditFound(name string, found *Variable) *Variable {
	if found == nil {
		return s.Bind(name, 0)
	}
	if found.owner == s.owner {
		return s.track(found)
	}
	return s.Bind(name, found.scope)
}

// Bind returns the binding in exactly that scope to be changed, and makes it if need be.
func (s *Store) Bind(name string, scope int) *Variable {
	s.own()
	inner, v := s.descend(name, scope)
	switch {
	case v == nil || v.scope < scope:
		v = &Variable{scope: scope, shadowed: v, owner: s.owner}
		s.size += v.Size()
		if scope > 0 {
			s.enlist(name, scope)
		}
	case v.owner == s.owner:
		return s.track(v)
	default:
		v = v.clone(s.owner)
	}
	s.link(name, inner, v)
	return s.track(v)
}

func (s *Store) enlist(name string, scope int) {
	s.locals = slices.Insert(s.locals, s.marks[scope-1], name)
	for i := scope; i < len(s.marks); i++ {
		s.marks[i]++
	}
}

// descend returns the binding visible from a scope, and the one that hides it, which it owns.
func (s *Store) descend(name string, scope int) (inner, v *Variable) {
	for v = s.bindings[name]; v != nil && v.scope > scope; inner, v = v, v.shadowed {
		if v.owner != s.owner {
			v = v.clone(s.owner)
			s.link(name, inner, v)
		}
	}
	return inner, v
}

func (s *Store) link(name string, inner, v *Variable) {
	if inner != nil {
		inner.shadowed = v
	} else if v != nil {
		s.bindings[name] = v
	} else {
		delete(s.bindings, name)
	}
}

// Remove drops the binding in exactly that scope, which reveals the one that it hid.
func (s *Store) Remove(name string, scope int) {
	s.own()
	if inner, v := s.descend(name, scope); v != nil && v.scope == scope {
		s.track(nil)
		s.size -= v.Size()
		s.link(name, inner, v.shadowed)
	}
}

// Depth returns the number of the innermost scope.
func (s *Store) Depth() int { return len(s.marks) }

// Push opens a scope, and returns its number.
func (s *Store) Push() int {
	s.own()
	s.marks = append(s.marks, len(s.locals))
	return len(s.marks)
}

// Pop closes the innermost scope.
func (s *Store) Pop() {
	s.own()
	depth := len(s.marks)
	start := s.marks[depth-1]
	for _, name := range s.locals[start:] {
		s.Remove(name, depth)
	}
	s.locals, s.marks = s.locals[:start], s.marks[:depth-1]
}

// Each calls visit with every visible binding, in no order.
func (s *Store) Each(visit func(name string, v *Variable)) {
	for name, v := range s.bindings {
		visit(name, v)
	}
}
