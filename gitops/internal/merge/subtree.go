package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// searchDepth is how many levels of directories are tried for the place of a subtree.
const searchDepth = 3

// shift returns a tree lined up with ours: put in the directory of ours that it stands for, or cut
// down to the directory of its own that stands for ours.
func (m *merger) shift(tree, oursTree object.ID) object.ID {
	level := m.likeness(oursTree, tree)
	down, downScore := m.bestPlace(oursTree, tree, level)
	up, upScore := m.bestPlace(tree, oursTree, level)
	if m.subtree != "" {
		inOurs, inOwn := m.directory(oursTree, m.subtree), m.directory(tree, m.subtree)
		if inOurs.ID.IsZero() || inOwn.ID.IsZero() {
			down, up = inOurs, inOwn
		}
	}
	if !up.ID.IsZero() && (upScore > downScore || down.ID.IsZero()) {
		return up.ID
	}
	if down.ID.IsZero() {
		return tree
	}
	prefix := down.Name + "/"
	files := slices.DeleteFunc(slices.Clone(m.Files(oursTree)), func(file object.Entry) bool {
		return strings.HasPrefix(file.Name, prefix)
	})
	for _, file := range m.Files(tree) {
		file.Name = prefix + file.Name
		files = append(files, file)
	}
	slices.SortFunc(files, object.CompareEntries)
	return m.WriteTree(index.FromFiles(files))
}

// directory returns a directory of a tree under its whole path, or the zero Entry.
func (m *merger) directory(tree object.ID, name string) object.Entry {
	entry, _ := m.Objects.Lookup(tree, name)
	if entry.Mode != object.ModeTree {
		return object.Entry{}
	}
	entry.Name = name
	return entry
}

// bestPlace returns the directory of outer that is most like inner, if any scores more than least.
func (m *merger) bestPlace(outer, inner object.ID, least int) (best object.Entry, score int) {
	score = least
	m.Objects.Walk(outer, func(entry object.Entry) bool {
		if entry.Mode != object.ModeTree {
			return false
		}
		if m.subtree != "" && entry.Name != m.subtree {
			return strings.HasPrefix(m.subtree, entry.Name+"/")
		}
		if own := m.likeness(entry.ID, inner); own > score {
			best, score = entry, own
		}
		return strings.Count(entry.Name, "/")+1 < searchDepth
	})
	return best, score
}

// likeness scores the top levels of two trees. The weights are git's, so that both choose one place.
func (m *merger) likeness(a, b object.ID) (score int) {
	const sameFile, missingFile, changed, changedKind = 250, 50, 5, 50
	weights := map[object.Mode]int{object.ModeTree: 1000, object.ModeSymlink: 500}
	type key struct {
		name  string
		isDir bool
	}
	unmatched := map[key]object.Entry{}
	for _, entry := range m.Objects.Tree(a) {
		unmatched[key{entry.Name, entry.Mode == object.ModeTree}] = entry
	}
	for _, entry := range m.Objects.Tree(b) {
		name := key{entry.Name, entry.Mode == object.ModeTree}
		other, shared := unmatched[name]
		delete(unmatched, name)
		switch {
		case !shared:
			score -= cmp.Or(weights[entry.Mode], missingFile)
		case weights[entry.Mode] != weights[other.Mode]:
			score -= changedKind
		case entry.ID != other.ID:
			score -= changed
		default:
			score += cmp.Or(weights[entry.Mode], sameFile)
		}
	}
	for _, entry := range unmatched {
		score -= cmp.Or(weights[entry.Mode], missingFile)
	}
	return score
}
