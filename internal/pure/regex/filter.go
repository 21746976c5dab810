package regex

import (
	"slices"
	"unicode/utf8"
)

const maxNeedles = 8

// filter skips text by looking for needles, one of which every match holds, or else for a byte
// that can start a match.
type filter struct {
	needles []needle
	starts  *byteSet
	leading bool // a match starts with its needle
	exact   bool // and is nothing more
	// prefix, if set, is what a text must start with to hold a match.
	prefix *needle
}

func newFilter(tree *node, p *program) *filter {
	f := requiredText(tree, p.bytes)
	if p.anchored && f.leading && len(f.needles) == 1 {
		f.prefix = &f.needles[0]
	}
	// Single bytes are too common to be worth several passes, and an anchor fails sooner.
	if len(f.needles) != 1 && f.shortest() < 2 || p.anchored && f.shortest() < 3 {
		return &filter{starts: p.firstBytes, leading: true, prefix: f.prefix}
	}
	for i := range f.needles {
		f.needles[i].chooseProbes()
	}
	return &f
}

func requiredText(n *node, bytes bool) filter {
	switch n.kind {
	case kindSet, kindSequence, kindGroup, kindAtomic:
		return requiredBySequence(flatten(nil, n), bytes)
	case kindRepeat:
		if n.min > 0 {
			f := requiredText(n.children[0], bytes)
			return filter{needles: f.needles, leading: f.leading}
		}
	case kindChoice:
		all := filter{leading: true}
		for _, child := range n.children {
			f := requiredText(child, bytes)
			if len(f.needles) == 0 || len(all.needles)+len(f.needles) > maxNeedles {
				return filter{}
			}
			all.needles, all.leading = append(all.needles, f.needles...), all.leading && f.leading
		}
		return all
	}
	return filter{}
}

func flatten(items []*node, n *node) []*node {
	if n.kind != kindSequence && n.kind != kindGroup && n.kind != kindAtomic {
		return append(items, n)
	}
	for _, child := range n.children {
		items = flatten(items, child)
	}
	return items
}

func requiredBySequence(items []*node, bytes bool) (best filter) {
	first := slices.IndexFunc(items, func(n *node) bool { return n.kind != kindAssertion })
	for i := 0; i < len(items); {
		var run needle
		start := i
		for i < len(items) && run.extend(items[i], bytes) {
			i++
		}
		candidate := filter{needles: []needle{run}, leading: true, exact: i-start == len(items)}
		if i == start {
			candidate = (filter{})
			if items[i].kind != kindSet {
				candidate = requiredText(items[i], bytes)
			}
			i++
		}
		candidate.leading = candidate.leading && start == first
		if candidate.worth() > best.worth() {
			best = candidate
		}
	}
	return best
}

// extend adds a node to the needle, if it is a plain character.
func (n *needle) extend(item *node, bytes bool) bool {
	if item.kind != kindSet {
		return false
	}
	character, ok := item.set.single()
	folds := item.set.fold && otherCase(character) != character
	switch {
	case !ok || folds && character >= utf8.RuneSelf || bytes && character > 0xff:
		return false
	case folds:
		n.text, n.mask, n.folds = append(n.text, byte(character)|caseBit), append(n.mask, caseBit), true
		return true
	case bytes:
		n.text = append(n.text, byte(character))
	case utf8.ValidRune(character):
		n.text = utf8.AppendRune(n.text, character)
	default:
		return false // it might be found inside a character
	}
	n.mask = append(n.mask, make([]byte, len(n.text)-len(n.mask))...)
	return true
}

func (f *filter) shortest() (length int) {
	for i, n := range f.needles {
		if i == 0 || len(n.text) < length {
			length = len(n.text)
		}
	}
	return length
}

// worth guesses how much work the filter saves.
func (f *filter) worth() int {
	least := 0
	for i, n := range f.needles {
		rare := 0
		for _, c := range n.text[:min(len(n.text), 8)] {
			rare += 16 + rarity(c)
		}
		if i == 0 || rare < least {
			least = rare
		}
	}
	return least * 4 / (3 + len(f.needles))
}

// skip returns the first place from which a match may start, or -1.
func (f *filter) skip(text []byte, from int) int {
	if from > len(text) {
		return -1
	}
	if f.prefix != nil {
		if from > 0 || len(text) < len(f.prefix.text) || !f.prefix.isAt(text, 0) {
			return -1
		}
		return 0
	}
	if at := f.index(text, from); at < 0 || f.leading {
		return at
	}
	return from
}

// index returns the first place that the filter lets through, or -1.
func (f *filter) index(text []byte, from int) int {
	if len(f.needles) == 0 {
		return f.starts.index(text, from)
	}
	if len(f.needles) == 1 {
		return f.needles[0].index(text, from)
	}
	// A growing window keeps a needle that is absent from costing a whole pass at each call.
	for window := 256; from < len(text); from, window = from+window, min(2*window, 16<<10) {
		first := from + window
		for i := range f.needles {
			n := &f.needles[i]
			if at := n.index(text[:min(len(text), first+len(n.text)-1)], from); at >= 0 {
				first = at
			}
		}
		if first < from+window {
			return first
		}
	}
	return -1
}
