package regex

import "unicode/utf8"

type kind uint8

const (
	kindSequence kind = iota // of no children, it matches the empty text
	kindChoice               // of no children, it matches nothing
	kindSet
	kindAssertion
	kindRepeat
	kindGroup
	kindBackReference
	kindCall // Perl's (?1)
	kindAtomic
	kindLookAhead
	kindLookBehind
	kindKeep // Perl's \K
)

const unbounded = -1

// node is a part of a parsed pattern.
type node struct {
	kind      kind
	assertion assertion
	lazy      bool // of a repeat
	negated   bool // of a look-around
	fold      bool // of a back-reference
	min, max  int
	group     int
	set       *charSet
	children  []*node
}

func sequence(children ...*node) *node {
	if len(children) == 1 {
		return children[0]
	}
	return &node{kind: kindSequence, children: children}
}

func choice(children ...*node) *node {
	if len(children) == 1 {
		return children[0]
	}
	return &node{kind: kindChoice, children: children}
}

func asserting(what assertion) *node { return &node{kind: kindAssertion, assertion: what} }

func wrap(kind kind, child *node) *node { return &node{kind: kind, children: []*node{child}} }

func repeat(child *node, least, most int) *node {
	return &node{kind: kindRepeat, min: least, max: most, children: []*node{child}}
}

// width returns the least and the most characters that n can match.
func (n *node) width() (least, most int) {
	switch n.kind {
	case kindSet:
		return 1, 1
	case kindBackReference, kindCall:
		return 0, unbounded
	case kindGroup, kindAtomic:
		return n.children[0].width()
	case kindRepeat:
		least, most = n.children[0].width()
		least = min(least*n.min, maxInstructions)
		if most == unbounded || n.max == unbounded {
			return least, unbounded
		}
		return least, min(most*n.max, maxInstructions)
	case kindSequence, kindChoice:
		open := false
		for i, child := range n.children {
			low, high := child.width()
			open = open || high == unbounded
			if n.kind == kindSequence || i == 0 {
				least, most = least+low, most+high
			} else {
				least, most = min(least, low), max(most, high)
			}
		}
		if open {
			return least, unbounded
		}
	}
	return least, most
}

// anchored reports whether every match of n starts at the start of the text.
func (n *node) anchored() bool {
	switch n.kind {
	case kindAssertion:
		return n.assertion == atTextStart
	case kindGroup, kindSequence:
		return len(n.children) > 0 && n.children[0].anchored()
	case kindChoice:
		for _, child := range n.children {
			if !child.anchored() {
				return false
			}
		}
		return true
	}
	return false
}

// sharePrefixes joins branches that start alike, so that a long list of words makes a trie.
// It changes the branches' order, which only a search for the longest match can afford.
func sharePrefixes(branches []*node, depth int) *node {
	if len(branches) < 4 || depth == maxDepth {
		return choice(branches...)
	}
	var joined, heads []*node
	tails := map[*node][]*node{}
	for _, branch := range branches {
		if branch.kind != kindSequence || len(branch.children) == 0 || branch.children[0].kind != kindSet {
			joined = append(joined, branch)
			continue
		}
		head := branch.children[0]
		if tails[head] == nil {
			heads = append(heads, head)
		}
		tails[head] = append(tails[head], sequence(branch.children[1:]...))
	}
	for _, head := range heads {
		joined = append(joined, sequence(head, sharePrefixes(tails[head], depth+1)))
	}
	return choice(joined...)
}

// assertion is a condition on the characters around a position.
type assertion uint8

const (
	atTextStart assertion = iota
	atTextEnd
	atFinalNewline // at the end, or before a newline that is last
	atLineStart
	atLineEnd
	atWordEdge
	notAtWordEdge
	atWordStart
	atWordEnd
	notAfterWord
	notBeforeWord
)

// neighbour is what an assertion needs to know about a character.
type neighbour uint8

const (
	textEdge neighbour = iota
	newline
	wordCharacter
	otherCharacter
	neighbours
)

func (a assertion) holds(before, after neighbour) bool {
	wordBefore, wordAfter := before == wordCharacter, after == wordCharacter
	switch a {
	case atTextStart:
		return before == textEdge
	case atTextEnd, atFinalNewline:
		return after == textEdge
	case atLineStart:
		return before <= newline
	case atLineEnd:
		return after <= newline
	case atWordEdge:
		return wordBefore != wordAfter
	case notAtWordEdge:
		return wordBefore == wordAfter
	case atWordStart:
		return !wordBefore && wordAfter
	case atWordEnd:
		return wordBefore && !wordAfter
	case notAfterWord:
		return !wordBefore
	default:
		return !wordAfter
	}
}

// A character is a rune, a byte (with [Options.Bytes]), invalidByte plus a byte that is not
// UTF-8, or noCharacter at an edge of the text.
const (
	invalidByte = utf8.MaxRune + 1
	noCharacter = -1
)

func firstCharacter(text []byte, bytes bool) (character rune, size int) {
	if len(text) == 0 {
		return noCharacter, 0
	}
	if text[0] < utf8.RuneSelf || bytes {
		return rune(text[0]), 1
	}
	if character, size = utf8.DecodeRune(text); size == 1 {
		character = invalidByte + rune(text[0])
	}
	return character, size
}

func lastCharacter(text []byte, bytes bool) (character rune, size int) {
	if len(text) == 0 {
		return noCharacter, 0
	}
	last := text[len(text)-1]
	if last < utf8.RuneSelf || bytes {
		return rune(last), 1
	}
	if character, size = utf8.DecodeLastRune(text); size == 1 {
		character = invalidByte + rune(last)
	}
	return character, size
}
