package repository

import (
	"strings"

	"github.com/computerfs/computerfs/transfer/internal/base"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// known is what a base holds of one reference.
type known struct {
	// agreed is the last value that both sides had.
	agreed string
	// seen is, for each side, the last of its values that was dealt with.
	seen [2]string
}

// State is what a base holds of a repository's references.
type State map[string]known

func agreedOn(refs references) State {
	state := State{}
	for name, value := range refs {
		state.agree(name, value)
	}
	return state
}

func (s State) agree(name, value string) { s[name] = known{value, [2]string{value, value}} }

// CurrentState returns the state of a repository that both sides have as it is now, or nil if it cannot be read.
func CurrentState(on side.Side, name string) State {
	r, err := Open(on, name)
	if err != nil {
		return nil
	}
	refs, err := r.readReferences()
	if err != nil {
		return nil
	}
	return agreedOn(refs)
}

// StateOf returns the state in a base's node, which may be nil.
func StateOf(node *base.Node) State {
	state := State{}
	if !node.IsRepository() {
		return state
	}
	for _, child := range node.Children {
		values := strings.Split(child.Value, "\n")
		state.agree(child.Name, values[0])
		if len(values) == 3 {
			state[child.Name] = known{values[0], [2]string(values[1:])}
		}
	}
	return state
}

// Record stores the state in a base, as the repository of that name in dir.
func (s State) Record(to *base.Base, dir, name string) {
	to.Set(dir, base.Node{Name: name, Version: base.Version{Mode: base.Repository}})
	dir = base.Join(dir, name)
	for name := range StateOf(to.Find(dir)) {
		if _, kept := s[name]; !kept {
			to.Remove(dir, name)
		}
	}
	for _, name := range sortedNames(s) {
		reference := s[name]
		value := reference.agreed
		if reference.seen != [2]string{value, value} {
			value += "\n" + strings.Join(reference.seen[:], "\n")
		}
		to.Set(dir, base.Node{Name: name, Version: base.Version{Mode: base.Reference, Value: value}})
	}
}

// Describes reports whether a repository's references are all as the other side last had them.
func (s State) Describes(r *Repository) bool {
	refs, err := r.readReferences()
	for name, value := range refs {
		if s[name].agreed != value {
			return false
		}
	}
	return err == nil
}

// IsBehind reports whether a source has moved a reference since it was last dealt with.
func (s State) IsBehind(source *Repository, slot base.Slot) bool {
	refs, err := source.readReferences()
	for name, value := range refs {
		if s[name].seen[slot] != value {
			return true
		}
	}
	return err != nil
}
