package sequencer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

// shape lists a history with merges as lines of commits, each of which starts with a reset.
type shape struct {
	*rebaseRequest
	// inside holds the commits that are being rebased, and steps the step of each that has one.
	inside map[object.ID]*revwalk.Node
	steps  map[object.ID]step
	labels map[object.ID]string
	taken  map[string]bool
}

func (c *rebaseRequest) planMerges(nodes []*revwalk.Node, picks map[object.ID]step) []step {
	s := shape{c, map[object.ID]*revwalk.Node{}, picks, map[object.ID]string{}, map[string]bool{}}
	base := cmp.Or(c.fork, cmp.Or(revision.MergeBases(c.Repo, cmp.Or(c.upstream, c.ontoID), c.tip)...))
	s.label(base, "onto")
	for _, node := range nodes {
		s.inside[node.ID] = node
	}
	var tips []object.ID
	for _, node := range nodes {
		if len(node.Parents) > 1 {
			tips = append(tips, s.describeMerge(node)...)
		}
	}
	hasChild := map[object.ID]bool{}
	for _, node := range nodes {
		for _, parent := range node.Parents {
			if hasChild[parent] && s.inside[parent] != nil {
				s.label(parent, "branch-point")
			}
			hasChild[parent] = true
		}
	}
	all, listed := []step{{verb: "label", rest: "onto"}}, map[object.ID]bool{}
	for _, tip := range append(tips, c.tip) {
		if s.inside[tip] != nil && !listed[tip] {
			all = append(all, s.line(tip, listed)...)
		}
	}
	return all
}

// label returns a commit's label. If it has none, it gets one that is made from the wish.
func (s shape) label(id object.ID, wish string) string {
	if s.labels[id] != "" {
		return s.labels[id]
	}
	stem := strings.Join(strings.FieldsFunc(wish, func(r rune) bool {
		return r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "-")
	const longest = 200 // a label is the name of a file
	stem = cmp.Or(strings.ToValidUTF8(stem[:min(len(stem), longest)], ""), "rev-"+s.Abbrev(id))
	name := stem
	for n := 2; s.taken[strings.ToLower(name)]; n++ {
		name = stem + "-" + strconv.Itoa(n)
	}
	s.labels[id], s.taken[strings.ToLower(name)] = name, true
	return name
}

// describeMerge turns a merge's step into a merge of labels, and returns the lines that lead to it.
func (s shape) describeMerge(node *revwalk.Node) (tips []object.ID) {
	pick := s.steps[node.ID]
	wish := node.Subject()
	if quoted := strings.Split(wish, "'"); strings.HasPrefix(wish, "Merge ") && len(quoted) > 2 {
		wish = quoted[1]
	} else if _, from, ok := strings.Cut(wish, " from "); ok && strings.HasPrefix(wish, "Merge pull request ") {
		wish = from
	}
	var names []string
	for _, parent := range node.Parents[1:] {
		if s.inside[parent] == nil {
			names = append(names, s.label(parent, s.Abbrev(parent)))
			continue
		}
		names, tips = append(names, s.label(parent, wish)), append(tips, parent)
	}
	s.steps[node.ID] = step{"merge", "-C", s.Reusable(node.ID), strings.Join(names, " ") + " # " + pick.rest}
	return tips
}

// line returns the steps for a tip and for its first parents, down to one that is listed or outside.
func (s shape) line(tip object.ID, listed map[object.ID]bool) []step {
	var ids []object.ID
	start := tip
	for ; s.inside[start] != nil && !listed[start]; start = s.inside[start].FirstParent() {
		ids, listed[start] = append(ids, start), true
	}
	steps := []step{{verb: remark}}
	if s.labels[tip] != "" {
		steps = append(steps, s.comment("Branch "+s.labels[tip]))
	}
	target, movesCousins := "onto", s.merges == "rebase-cousins"
	switch {
	case start.IsZero() && !movesCousins && !(s.root && s.onto != ""):
		target = newRoot
	case start.IsZero() || s.labels[start] == "onto" || s.labels[start] == "" && movesCousins:
	default:
		target = s.label(start, s.Abbrev(start)) + " # " + s.Objects.Commit(start).Subject()
	}
	steps = append(steps, step{verb: "reset", rest: target})
	for _, id := range slices.Backward(ids) {
		if own, ok := s.steps[id]; ok {
			steps = append(steps, own)
		}
		if s.labels[id] != "" {
			steps = append(steps, step{verb: "label", rest: s.labels[id]})
		}
	}
	return steps
}
