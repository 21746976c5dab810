package revwalk

import (
	"math"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// limit walks the whole range before anything is shown, and returns it in order.
func (w *Walk) limit() (list []*Node) {
	// A few more excluded commits are walked than dates call for, in case a clock was wrong.
	const slack = 5
	oldest, patience := int64(math.MaxInt64), slack
	for len(w.queue.items) > 0 && patience > 0 {
		n := w.queue.pop()
		if w.tooOld(n) {
			n.flags |= excluded
		}
		w.expand(n)
		if !n.has(excluded) {
			list, oldest = append(list, n), n.Committer.When.Unix()
		} else {
			patience--
			if w.mayFindMore(oldest) {
				patience = slack
			}
		}
	}
	if w.CherryMark || w.CherryPick {
		w.markEquivalent(list)
	}
	for _, n := range list {
		if w.CherryPick && !w.CherryMark && n.has(equivalent) || w.LeftOnly && !n.has(left) || w.RightOnly && n.has(left) {
			n.flags |= shown
		}
	}
	if w.ancestryPath {
		w.keepDescendants(list)
	}
	for _, n := range list {
		n.markIfUnchanging() // more of its parents may be excluded by now
	}
	if w.Order != NewestFirst {
		list = w.sort(list)
	}
	if w.simplifyMerges && w.prunes() {
		list = w.dropNeedlessMerges(list)
	}
	for i := len(list) - 1; w.WithChildren && i >= 0; i-- {
		for _, parent := range list[i].Shown {
			parent.Children = append(parent.Children, list[i])
		}
	}
	return list
}

func (w *Walk) mayFindMore(oldest int64) bool {
	return slices.ContainsFunc(w.queue.items, func(item ranked) bool {
		return item.rank >= oldest || !item.node.has(excluded)
	})
}

// sort puts children before their parents.
func (w *Walk) sort(list []*Node) (sorted []*Node) {
	waiting := make(map[*Node]int, len(list))
	for _, n := range list {
		for _, parent := range w.Parents(n) {
			waiting[parent]++
		}
	}
	members := make(map[*Node]bool, len(list))
	var ready queue
	// Without dates, the commit that was freed last goes first, which keeps each line together.
	release := func(n *Node, rank int) {
		switch w.Order {
		case ByCommitDate:
			ready.push(n, n.Committer.When.Unix())
		case ByAuthorDate:
			ready.push(n, n.Author.When.Unix())
		default:
			ready.push(n, int64(rank))
		}
	}
	for _, n := range list {
		members[n] = true
		if waiting[n] == 0 {
			release(n, 0)
		}
	}
	for len(ready.items) > 0 {
		n := ready.pop()
		for _, parent := range n.Shown {
			if waiting[parent]--; waiting[parent] == 0 && members[parent] {
				release(parent, ready.pushed)
			}
		}
		sorted = append(sorted, n)
	}
	return sorted
}

// keepDescendants excludes the commits that do not descend from a waypoint, and do not lead to one.
func (w *Walk) keepDescendants(list []*Node) {
	descends, leads := map[*Node]bool{}, map[*Node]bool{}
	for _, name := range w.waypoints {
		if name != "" {
			id, ok := revision.Commit(w.repo, name)
			if !ok {
				fatal.Stopf("could not get commit for ancestry-path argument %s", name)
			}
			descends[w.Node(id)], leads[w.Node(id)] = true, true
		}
	}
	fromBottoms := slices.Contains(w.waypoints, "")
	if fromBottoms && !slices.ContainsFunc(w.Tips, func(tip Tip) bool { return tip.Excluded }) {
		fatal.Stopf("--ancestry-path given but there are no bottom commits")
	}
	sorted := w.sort(list)
	for _, n := range sorted {
		for _, parent := range n.Shown {
			leads[parent] = leads[parent] || leads[n]
		}
	}
	for _, n := range slices.Backward(sorted) {
		descends[n] = descends[n] || slices.ContainsFunc(n.Shown, func(parent *Node) bool {
			return fromBottoms && parent.has(bottom) || descends[parent]
		})
		if !descends[n] && !leads[n] {
			n.flags |= excluded
		}
	}
}

// markEquivalent finds the patches that both sides have.
func (w *Walk) markEquivalent(list []*Node) {
	if !slices.ContainsFunc(list, (*Node).IsLeft) {
		return
	}
	byPatch := map[object.ID][]*Node{}
	for _, n := range list {
		if len(n.Parents) < 2 && !n.has(excluded) {
			id := w.trees.PatchID(n.Commit)
			byPatch[id] = append(byPatch[id], n)
		}
	}
	for _, twins := range byPatch {
		for _, n := range twins {
			if slices.ContainsFunc(twins, func(other *Node) bool { return other.IsLeft() != n.IsLeft() }) {
				n.flags |= equivalent
			}
		}
	}
}
