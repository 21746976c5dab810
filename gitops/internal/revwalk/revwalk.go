// Package revwalk lists commits as git log and git rev-list do: it reads their arguments, and
// limits, simplifies and orders the history.
package revwalk

import (
	"cmp"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Order is the order in which commits come out.
type Order int

// In all but the first, no commit comes before one of its children.
const (
	NewestFirst Order = iota
	Topological
	ByCommitDate
	ByAuthorDate
)

type flags uint16

const (
	queued flags = 1 << iota
	expanded
	excluded
	// bottom marks an excluded commit that was named, and so still counts as part of the history.
	bottom
	// unchanging marks a commit that changes none of the paths.
	unchanging
	// pulled marks, for --show-pulls, a merge that brought a change to its first parent.
	pulled
	left
	// equivalent marks a commit whose patch the other side of A...B has too.
	equivalent
	shown
	boundary
	childShown
)

// Node is a commit in a walk.
type Node struct {
	*object.Commit
	// Shown holds the parents that are left when the history is simplified, and Children is
	// filled if the walk was asked for them.
	Shown, Children []*Node
	// Source is the argument from which the commit was reached.
	Source string
	// Reflog is set in a walk of reflogs.
	Reflog *Selection

	flags  flags
	linked bool
	// changedFrom says, for each parent that was compared, whether the paths differ from its.
	changedFrom []bool
}

func (n *Node) has(f flags) bool { return n.flags&f != 0 }

func (n *Node) relevant() bool { return n.flags&(excluded|bottom) != excluded }

// IsBoundary reports whether the commit is shown only as the parent of one that is.
func (n *Node) IsBoundary() bool { return n.has(boundary) }

// IsLeft reports whether the commit is from the left of A...B, and IsEquivalent whether the
// other side has the same patch.
func (n *Node) IsLeft() bool       { return n.has(left) }
func (n *Node) IsEquivalent() bool { return n.has(equivalent) }

// Walk lists commits. Set its fields and tips, then range over [Walk.All] once.
type Walk struct {
	Filter
	Tips  []Tip
	Paths pathspec.Set
	// MaxCount is negative for no limit.
	MaxCount, Skip int
	Order          Order
	Reverse        bool
	// NoWalk lists only the tips, by date unless Unsorted is set.
	NoWalk, Unsorted bool
	FirstParent      bool
	// KeepsAncestry keeps the commits that tie the history together, and rewrites parents.
	KeepsAncestry, WithChildren bool
	// Follows leaves the paths to the caller, who tracks one through renames.
	Follows bool
	// PrefersCommits reads an ambiguous short name as the one commit that has it.
	PrefersCommits bool
	// Boundary adds the excluded parents of what is listed.
	Boundary bool
	// Reflogs lists the entries of the tips' reflogs in place of their ancestors.
	Reflogs bool
	// IsDecorated tells the commits that --simplify-by-decoration keeps. If nil, any reference counts.
	IsDecorated func(id object.ID) bool
	// These concern the two sides of A...B.
	LeftRight, CherryMark, CherryPick, LeftOnly, RightOnly bool

	fullHistory, sparse, simplifyMerges, byDecoration, ancestryPath bool
	showsPulls, excludesFirstParents                                bool
	// waypoints are the values of --ancestry-path, in which "" stands for the excluded tips.
	waypoints []string

	repo    *repo.Repo
	nodes   map[object.ID]*Node
	queue   queue
	trees   *changes.Differ
	limited bool
	// fallback is the value of --default.
	fallback       string
	ignoresMissing bool
	singleWorktree bool
	words          arguments
}

// New returns a walk that has no tips yet.
func New(r *repo.Repo) *Walk {
	return &Walk{repo: r, MaxCount: -1, Filter: Filter{MaxParents: -1}, nodes: map[object.ID]*Node{}}
}

// Node returns the walk's node for a commit.
func (w *Walk) Node(id object.ID) *Node {
	node := w.nodes[id]
	if node == nil {
		node = &Node{Commit: w.repo.Objects.Commit(id)}
		w.nodes[id] = node
	}
	return node
}

// Parents returns n.Shown, which it first fills with the true parents if need be.
func (w *Walk) Parents(n *Node) []*Node {
	if !n.linked {
		n.linked = true
		for _, id := range n.Parents {
			n.Shown = append(n.Shown, w.Node(id))
		}
	}
	return n.Shown
}

// Mark returns the sign that options put before a commit, or "".
func (w *Walk) Mark(n *Node) string {
	switch {
	case n.has(boundary):
		return "-"
	case n.has(equivalent):
		return "="
	case w.LeftRight && n.has(left):
		return "<"
	case w.LeftRight:
		return ">"
	case w.CherryMark:
		return "+"
	}
	return ""
}

func (w *Walk) prunes() bool { return len(w.Paths) > 0 && !w.Follows || w.byDecoration }

func (w *Walk) start() {
	w.trees = changes.NewPlain(w.repo.Session)
	w.trees.Paths = w.Paths
	w.compile(w.repo)
	w.limited = w.Order != NewestFirst || w.WithChildren || w.ancestryPath || w.CherryMark || w.CherryPick ||
		w.LeftOnly || w.RightOnly
	for _, tip := range w.Tips {
		id, ok := w.repo.Objects.Peel(tip.ID, object.TypeCommit)
		if !ok {
			continue
		}
		node := w.Node(id)
		node.Source = cmp.Or(node.Source, tip.Name)
		if tip.Left {
			node.flags |= left
		}
		if tip.Excluded {
			node.flags |= excluded | bottom
			w.excludeParents(node)
			w.limited, w.NoWalk = true, false
		}
		w.enqueue(node)
	}
}

func (w *Walk) enqueue(n *Node) {
	if !n.has(queued) {
		n.flags |= queued
		if w.NoWalk && w.Unsorted {
			w.queue.push(n, 0)
		} else {
			w.queue.push(n, n.Committer.When.Unix())
		}
	}
}

// excludeParents excludes all of a commit's ancestors that have been loaded.
func (w *Walk) excludeParents(n *Node) {
	for pending := []*Node{n}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for i, id := range next.Parents {
			if i > 0 && w.excludesFirstParents {
				break
			}
			_, loaded := w.nodes[id]
			if parent := w.Node(id); !parent.has(excluded) {
				parent.flags |= excluded
				if loaded {
					pending = append(pending, parent)
				}
			}
		}
	}
}

// expand simplifies a commit, and queues its parents.
func (w *Walk) expand(n *Node) {
	if n.has(expanded) {
		return
	}
	w.repo.CheckInterrupt()
	n.flags |= expanded
	if n.has(excluded) {
		w.excludeParents(n)
		for i, parent := range w.Parents(n) {
			if i > 0 && w.excludesFirstParents {
				break
			}
			w.excludeParents(parent)
			w.enqueue(parent)
		}
		return
	}
	w.Parents(n)
	if w.prunes() {
		w.simplify(n)
	}
	for i, parent := range n.Shown {
		if w.NoWalk || i > 0 && w.FirstParent {
			break
		}
		parent.Source, parent.flags = cmp.Or(parent.Source, n.Source), parent.flags|n.flags&left
		w.enqueue(parent)
	}
}

// candidates yields the commits in order, before any is filtered out.
func (w *Walk) candidates(yield func(*Node) bool) {
	if w.Reflogs {
		w.reflogEntries(yield)
		return
	}
	w.start()
	if w.limited && !w.NoWalk {
		slices.Values(w.limit())(yield)
		return
	}
	for len(w.queue.items) > 0 {
		if n := w.queue.pop(); !w.tooOld(n) {
			w.expand(n)
			if !yield(n) {
				return
			}
		}
	}
}

// Lists reports whether a commit passes the walk's filters, leaving aside the counts.
func (w *Walk) Lists(n *Node) bool {
	if n.has(shown|excluded) || !w.admits(n, len(w.Parents(n))) {
		return false
	}
	if !n.has(unchanging) || w.sparse || n.has(pulled) && w.KeepsAncestry {
		return true
	}
	relevant := 0
	for _, parent := range n.Shown {
		if parent.relevant() {
			relevant++
		}
	}
	return w.KeepsAncestry && relevant > 1
}

// Uncount gives back to MaxCount a commit that the caller did not show after all.
func (w *Walk) Uncount() {
	if w.MaxCount >= 0 {
		w.MaxCount++
	}
}

// All yields the commits.
func (w *Walk) All(yield func(*Node) bool) {
	if !w.Reverse {
		w.forwards(yield)
		return
	}
	all := slices.Collect(w.forwards)
	slices.Reverse(all)
	slices.Values(all)(yield)
}

func (w *Walk) forwards(yield func(*Node) bool) {
	var edge []*Node
	for n := range w.candidates {
		if w.MaxCount == 0 {
			break
		}
		if !w.Lists(n) {
			continue
		}
		if w.prunes() && w.KeepsAncestry && !w.sparse {
			w.rewriteParents(n)
		}
		if w.Skip > 0 {
			w.Skip--
			continue
		}
		n.flags |= shown
		if w.MaxCount > 0 {
			w.MaxCount--
		}
		for _, parent := range n.Shown {
			if w.Boundary && !parent.has(childShown|shown) {
				parent.flags, edge = parent.flags|childShown, append(edge, parent)
			}
		}
		if !yield(n) {
			return
		}
		if w.MaxCount == 0 {
			break
		}
	}
	edge = slices.DeleteFunc(edge, func(n *Node) bool { return n.has(shown) })
	slices.Reverse(edge)
	for _, n := range w.sort(edge) {
		n.flags |= boundary | shown
		if !yield(n) {
			return
		}
	}
}

// Drawn returns the parents of a commit to which a graph draws lines.
func (w *Walk) Drawn(n *Node) (parents []*Node) {
	for i, parent := range w.Parents(n) {
		if (i == 0 || !w.FirstParent) && (parent.has(childShown) || w.Lists(parent)) {
			parents = append(parents, parent)
		}
	}
	return parents
}

// ShownIDs returns the names of the parents that are shown.
func (n *Node) ShownIDs() []object.ID {
	if !n.linked {
		return n.Parents
	}
	return IDs(n.Shown)
}

// IDs returns the names of some commits.
func IDs(nodes []*Node) []object.ID {
	ids := make([]object.ID, len(nodes))
	for i, node := range nodes {
		ids[i] = node.ID
	}
	return ids
}

// Side returns the sign of the commit's side of A...B.
func (n *Node) Side() string { return (&Walk{LeftRight: true}).Mark(n) }

// IsExcluded reports whether the commit is in the history of an excluded tip.
func (n *Node) IsExcluded() bool { return n.has(excluded) }
