package regex

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

const maxInstructions = 1 << 20

type opcode uint8

const (
	opFail opcode = iota
	opMatch
	opReturn // ends the body of a look-around, an atomic group or a call
	opSet
	opSplit // tries next, then other
	opStar  // a split whose next is a set that comes straight back
	opAssert
	opSave     // stores the position in a slot
	opProgress // goes to next if the position has moved from a slot's, else to other
	opBackReference
	opNested // runs the body at other as its node says, then goes to next
)

type instruction struct {
	op          opcode
	next, other int32
	// slot is the slot of a save, a progress or a back-reference, and a split's own number.
	slot int32
	set  *charSet
	node *node
}

// program is a pattern as a graph of instructions.
type program struct {
	code          []instruction
	start         int32
	slots, splits int32
	firstBytes    *byteSet
	pause         func() // may be nil

	bytes, asciiWords bool
	marksInWords      bool // a combining mark is no word's edge
	longest, reversed bool
	anchored          bool
	asserts           bool
	finalNewline      bool // it has an atFinalNewline
	backtracks        bool // no DFA can run it
	remembers         bool // what it matches depends on its groups
}

type compiler struct {
	program
	groups map[int]*node
	calls  []int32
}

func compile(tree *node, groups int, options Options, reversed bool) (*program, error) {
	c := compiler{program: program{
		code: []instruction{{op: opFail}}, slots: int32(2 * groups), pause: options.Pause,
		bytes: options.Bytes, asciiWords: options.Bytes || options.Syntax == Perl && !options.UnicodeClasses,
		marksInWords: options.Syntax == Oniguruma,
		longest:      options.Syntax.posix() || options.Longest || reversed, reversed: reversed,
		anchored: reversed || tree.anchored(),
	}}
	c.start = c.emit(tree, c.add(instruction{op: opMatch}))
	c.linkCalls(tree)
	if len(c.code) > maxInstructions {
		return nil, &Error{Message: tooBig.in(options.Syntax)}
	}
	if !c.anchored {
		c.firstBytes = c.findFirstBytes()
	}
	return &c.program, nil
}

// linkCalls gives each called group a copy of its code that ends by returning.
func (c *compiler) linkCalls(tree *node) {
	bodies := map[int]int32{}
	for i := 0; i < len(c.calls); i++ {
		group := c.code[c.calls[i]].node.group
		if _, ok := bodies[group]; !ok {
			body := tree
			if group > 0 {
				body = c.groups[group]
			}
			bodies[group] = 0
			if body != nil { // a group repeated {0} has no code
				bodies[group] = c.emit(body, c.add(instruction{op: opReturn}))
			}
		}
		c.code[c.calls[i]].other = bodies[group]
	}
}

func (c *compiler) add(in instruction) int32 {
	if in.op == opSplit {
		in.slot = c.splits
		c.splits++
	}
	c.code = append(c.code, in)
	return int32(len(c.code) - 1)
}

// emit compiles n to go on at next, and returns where it starts.
func (c *compiler) emit(n *node, next int32) int32 {
	if len(c.code) > maxInstructions {
		return next
	}
	switch n.kind {
	case kindSet:
		return c.add(instruction{op: opSet, set: n.set, next: next})
	case kindSequence:
		return c.emitSequence(n.children, next)
	case kindChoice:
		var start int32
		for _, child := range slices.Backward(n.children) {
			branch := c.emit(child, next)
			if start == 0 {
				start = branch
			} else {
				start = c.add(instruction{op: opSplit, next: branch, other: start})
			}
		}
		return start
	case kindAssertion:
		c.asserts, c.finalNewline = true, c.finalNewline || n.assertion == atFinalNewline
		return c.add(instruction{op: opAssert, node: n, next: next})
	case kindRepeat:
		return c.emitRepeat(n, next)
	case kindGroup:
		if c.groups == nil {
			c.groups = map[int]*node{}
		}
		c.groups[n.group] = n.children[0]
		body := c.emit(n.children[0], c.add(instruction{op: opSave, slot: int32(2*n.group + 1), next: next}))
		return c.add(instruction{op: opSave, slot: int32(2 * n.group), next: body})
	}
	return c.emitBacktracking(n, next)
}

func (c *compiler) emitBacktracking(n *node, next int32) int32 {
	c.backtracks = true
	switch n.kind {
	case kindKeep:
		return c.add(instruction{op: opSave, next: next})
	case kindBackReference:
		c.remembers = true
		return c.add(instruction{op: opBackReference, slot: int32(2 * n.group), node: n, next: next})
	case kindCall:
		c.calls = append(c.calls, int32(len(c.code)))
		return c.add(instruction{op: opNested, node: n, next: next})
	}
	body := c.emit(n.children[0], c.add(instruction{op: opReturn}))
	return c.add(instruction{op: opNested, node: n, next: next, other: body})
}

func (c *compiler) emitSequence(children []*node, next int32) int32 {
	for i := range children {
		if !c.reversed {
			i = len(children) - 1 - i
		}
		next = c.emit(children[i], next)
	}
	return next
}

func (c *compiler) emitRepeat(n *node, exit int32) int32 {
	next := exit
	if n.max == unbounded {
		next = c.emitLoop(n, exit)
	}
	for i := n.min; i < n.max && len(c.code) <= maxInstructions; i++ {
		split := instruction{op: opSplit, next: c.emit(n.children[0], next), other: exit}
		if n.lazy {
			split.next, split.other = split.other, split.next
		}
		next = c.add(split)
	}
	for range n.min {
		before := next
		if next = c.emit(n.children[0], next); next == before {
			break // it has no code, and nested counts would multiply the time
		}
	}
	return next
}

func (c *compiler) emitLoop(n *node, exit int32) int32 {
	child, loop := n.children[0], c.add(instruction{op: opSplit})
	var body int32
	if least, _ := child.width(); least > 0 {
		body = c.emit(child, loop)
	} else {
		// A round that matches nothing ends the loop in Perl, and is no round in POSIX.
		check := instruction{op: opProgress, slot: c.slots, next: loop}
		c.slots++
		if !c.longest {
			check.other = exit
		}
		body = c.add(instruction{op: opSave, slot: check.slot, next: c.emit(child, c.add(check))})
	}
	split := &c.code[loop]
	split.next, split.other = body, exit
	if n.lazy {
		split.next, split.other = exit, body
	} else if child.kind == kindSet {
		split.op, split.set = opStar, child.set
	}
	return loop
}

func (p *program) neighbour(character rune) neighbour {
	switch {
	case character == noCharacter:
		return textEdge
	case character == '\n':
		return newline
	case isWord(character) && (character < utf8.RuneSelf || !p.asciiWords),
		p.marksInWords && unicode.IsMark(character):
		return wordCharacter
	}
	return otherCharacter
}
