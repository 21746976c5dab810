package revwalk

import (
	"cmp"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// differs reports whether a commit matters, given the tree of one parent.
func (w *Walk) differs(parentTree object.ID, n *Node) bool {
	if !w.byDecoration || parentTree.IsZero() {
		return w.trees.TreesDiffer(parentTree, n.Tree)
	}
	if w.IsDecorated == nil {
		decorated := map[object.ID]bool{w.repo.HeadID(): true}
		for _, ref := range w.repo.Refs.List("refs/") {
			id, _ := w.repo.Objects.Peel(ref.ID, object.TypeCommit)
			decorated[id] = true
		}
		w.IsDecorated = func(id object.ID) bool { return decorated[id] }
	}
	return w.IsDecorated(n.ID) || len(w.Paths) > 0 && w.trees.TreesDiffer(parentTree, n.Tree)
}

// simplify marks a commit that changes none of the paths. If it has them from one parent, the
// other parents are dropped.
func (w *Walk) simplify(n *Node) {
	if len(n.Shown) == 0 && !w.differs(object.ID{}, n) {
		n.flags |= unchanging
	}
	if len(n.Shown) == 0 || w.sparse && len(n.Shown) == 1 {
		return
	}
	for i, parent := range n.Shown {
		if i > 0 && w.FirstParent {
			break
		}
		changed := w.differs(parent.Tree, n)
		if changed && i == 0 && len(n.Shown) > 1 && w.showsPulls {
			n.flags |= pulled
		}
		if !changed && !w.fullHistory && parent.relevant() {
			n.Shown, n.changedFrom = []*Node{parent}, nil
			if !n.has(pulled) {
				n.flags |= unchanging
			}
			return
		}
		n.changedFrom = append(n.changedFrom, changed)
	}
	n.markIfUnchanging()
}

// markIfUnchanging weighs a commit's changes. Those from excluded parents count only if all are excluded.
func (n *Node) markIfUnchanging() {
	var hasRelevant, relevantChange bool
	for i, changed := range n.changedFrom {
		relevant := n.Shown[i].relevant()
		hasRelevant, relevantChange = hasRelevant || relevant, relevantChange || changed && relevant
	}
	if len(n.changedFrom) > 0 && !relevantChange && (hasRelevant || !slices.Contains(n.changedFrom, true)) {
		n.flags |= unchanging
	}
}

// soleParent returns the one parent that matters, or nil.
func (w *Walk) soleParent(parents []*Node) (sole *Node) {
	if len(parents) == 1 || w.FirstParent && len(parents) > 0 {
		return parents[0]
	}
	for _, parent := range parents {
		if parent.relevant() && sole != nil {
			return nil
		}
		if parent.relevant() {
			sole = parent
		}
	}
	return sole
}

// rewriteParents replaces each parent with its nearest ancestor that is shown.
func (w *Walk) rewriteParents(n *Node) {
	var rewritten []*Node
	for i, parent := range n.Shown {
		for parent != nil && (i == 0 || !w.FirstParent) {
			if !w.limited {
				w.expand(parent)
			}
			next := w.soleParent(w.Parents(parent))
			// Git forgets the parents of what it has shown, which equal dates can put before a child.
			leadsOn := len(parent.Shown) > 0 && !parent.has(shown)
			if parent.has(excluded) || !parent.has(unchanging) || next == nil && leadsOn {
				break
			}
			parent = next
		}
		if parent != nil && !slices.Contains(rewritten, parent) {
			rewritten = append(rewritten, parent)
		}
	}
	n.Shown = rewritten
}

// dropNeedlessMerges removes the merges that join nothing which is shown, from a sorted list.
func (w *Walk) dropNeedlessMerges(list []*Node) []*Node {
	standIns := map[*Node]*Node{}
	for _, n := range slices.Backward(list) {
		var parents []*Node
		var changed []bool
		for _, parent := range n.Shown {
			if standIn := cmp.Or(standIns[parent], parent); !slices.Contains(parents, standIn) {
				parents, changed = append(parents, standIn), append(changed, len(n.Shown) > 1 && w.differs(parent.Tree, n))
			}
		}
		if wasMerge := len(n.Shown) > 1; wasMerge {
			if n.Shown, changed = w.neededParents(parents, changed); !slices.Contains(changed, true) {
				n.flags |= unchanging
			}
		} else {
			n.Shown = parents
		}
		if sole := w.soleParent(n.Shown); n.has(unchanging) && !n.has(excluded|pulled) && sole != nil {
			standIns[n] = sole
		}
	}
	return slices.DeleteFunc(list, func(n *Node) bool { return standIns[n] != nil })
}

// neededParents drops the parents that another one has in its history, and empty roots. It keeps
// one parent from which the merge changed nothing.
func (w *Walk) neededParents(parents []*Node, changed []bool) (kept []*Node, keptChanged []bool) {
	ids := make([]object.ID, len(parents))
	for i, parent := range parents {
		ids[i] = parent.ID
	}
	independent := revision.Independent(w.repo, ids)
	needed, keepsSame := make([]bool, len(parents)), false
	for i, parent := range parents {
		needed[i] = slices.Contains(independent, parent.ID) && (len(w.Parents(parent)) > 0 || !parent.has(unchanging))
		keepsSame = keepsSame || needed[i] && !changed[i]
	}
	for i, parent := range parents {
		if needed[i] || !keepsSame && i == slices.Index(changed, false) {
			kept, keptChanged = append(kept, parent), append(keptChanged, changed[i])
		}
	}
	return kept, keptChanged
}
