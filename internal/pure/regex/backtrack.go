package regex

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// What a search wants of a match's end, if not a given position.
const (
	anyEnd  = -1
	bestEnd = -2
)

const (
	// A search may take this many steps, and more for each byte, before it gives up.
	baseSteps, stepsPerByte = 20_000_000, 200
	// It starts to note the places where it has failed after this many.
	carefreeSteps, carefreeStepsPerByte = 1000, 32
	maxVisitedBits                      = 1 << 31
	maxFrames                           = 1 << 23
	maxNesting                          = 5000
	stepsPerPause                       = 100_000
)

// frame is a way back: a slot to restore (if pc is negative), or a branch to try at each position
// from at down to least.
type frame struct {
	pc        int32
	at, least int
}

// backtracker runs a program by trying its branches in order.
type backtracker struct {
	program *program
	// found holds the slots of the match.
	found  []int
	gaveUp bool

	text    []byte // the whole of it, which assertions see
	limit   int    // where the part that can be matched ends
	slots   []int
	stack   []frame
	steps   int // that are left
	paused  int // what steps was at the last pause
	nesting int
	// visited has a bit for each split at each position from base on. It is empty while not in use.
	visited []uint64
	base    int
}

// search looks for a match from a position on. If end is a position, the match is known to be
// text[from:end], and only its groups are wanted.
func (b *backtracker) search(text []byte, from, end int) bool {
	b.text, b.limit, b.base, b.visited = text, len(text), from, b.visited[:0]
	defer func() { b.text = nil }()
	if end >= 0 {
		b.limit = end
	}
	length := b.limit - from + 1
	if bits := length * int(b.program.splits); !b.program.remembers && bits < maxVisitedBits {
		b.steps = carefreeSteps + carefreeStepsPerByte*length
		matched := b.scan(from, end)
		if b.steps >= 0 {
			return matched
		}
		b.visited = append(b.visited, make([]uint64, bits/64+1)...)
	}
	b.steps = baseSteps + stepsPerByte*length
	matched := b.scan(from, end)
	b.gaveUp = b.gaveUp || b.steps < 0
	return matched && b.steps >= 0
}

func (b *backtracker) scan(from, end int) bool {
	b.slots, b.stack = slices.Grow(b.slots[:0], int(b.program.slots))[:b.program.slots], b.stack[:0]
	for i := range b.slots {
		b.slots[i] = -1
	}
	for b.found, b.paused = b.found[:0], b.steps; b.steps >= 0; {
		if end < 0 {
			if from = b.program.firstBytes.index(b.text, from); from < 0 {
				break
			}
		}
		b.slots[0] = from
		b.run(b.program.start, from, end)
		if len(b.found) > 0 {
			return true
		}
		_, size := firstCharacter(b.text[from:], b.program.bytes)
		from += size
		if size == 0 || end >= 0 || b.program.anchored {
			break
		}
	}
	return false
}

// run follows the program from pc, and returns where it was done, or -1. After a failure the slots
// and the stack are as they were.
func (b *backtracker) run(pc int32, at, end int) int {
	floor := len(b.stack)
	for {
		if b.paused-b.steps > stepsPerPause && b.program.pause != nil {
			b.paused = b.steps
			b.program.pause()
		}
		if done := b.advance(pc, at, end); done >= 0 {
			return done
		}
		if pc, at = b.retreat(floor); pc < 0 || b.steps < 0 {
			return -1
		}
	}
}

// advance follows one thread until it is done or fails, noting the branches that it passes.
func (b *backtracker) advance(pc int32, at, end int) int {
	for code := b.program.code; at >= 0; {
		in := &code[pc]
		pc = in.next
		b.steps--
		switch in.op {
		case opFail:
			return -1
		case opSet:
			at = b.take(in.set, at)
		case opSplit, opStar:
			pc, at = b.split(in, at)
		case opSave:
			b.stack = append(b.stack, frame{pc: -1 - in.slot, at: b.slots[in.slot]})
			b.slots[in.slot] = at
		case opProgress:
			if b.slots[in.slot] == at {
				pc = in.other
			}
		case opAssert:
			if !b.holds(in.node.assertion, at) {
				return -1
			}
		case opBackReference:
			at = b.takeGroup(in, at)
		case opNested:
			at = b.nested(in, at)
		case opMatch, opReturn:
			if end >= 0 && at != end || in.op == opMatch && !b.accept(at, end) {
				return -1
			}
			return at
		}
	}
	return -1
}

// accept notes a match, and reports whether no better one can follow.
func (b *backtracker) accept(at, end int) bool {
	if len(b.found) == 0 || at > b.found[1] {
		b.found = append(b.found[:0], b.slots...)
		b.found[1] = at
	}
	return end != bestEnd || !b.program.longest || at == b.limit
}

func (b *backtracker) take(set *charSet, at int) int {
	if at >= b.limit {
		return -1
	}
	if character, size := firstCharacter(b.text[at:], b.program.bytes); set.has(character) {
		return at + size
	}
	return -1
}

func (b *backtracker) split(in *instruction, at int) (pc int32, next int) {
	if len(b.stack) > maxFrames {
		b.steps = -1
	}
	if b.steps < 0 {
		return 0, -1
	}
	least := at
	// A nested run may succeed and be run again, so having been here does not mean failure there.
	if len(b.visited) > 0 && b.nesting == 0 {
		place := (at-b.base)*int(b.program.splits) + int(in.slot)
		if b.visited[place/64]&(1<<(place%64)) != 0 {
			return 0, -1
		}
		b.visited[place/64] |= 1 << (place % 64)
	} else if in.op == opStar {
		at = b.takeAll(in.set, at)
		b.steps -= at - least
		if at > least {
			b.stack = append(b.stack, frame{in.other, b.stepBack(at), least})
		}
		return in.other, at
	}
	b.stack = append(b.stack, frame{in.other, at, least})
	return in.next, at
}

func (b *backtracker) takeAll(set *charSet, at int) int {
	for text := b.text[:b.limit]; at < len(text); {
		if c := text[at]; c < utf8.RuneSelf && set.hasByte(c) {
			at++
		} else if next := b.take(set, at); next >= 0 {
			at = next
		} else {
			break
		}
	}
	return at
}

func (b *backtracker) stepBack(at int) int {
	_, size := lastCharacter(b.text[:at], b.program.bytes)
	return at - size
}

// retreat undoes the stack to the latest branch above floor, and returns it, or a pc of -1.
func (b *backtracker) retreat(floor int) (pc int32, at int) {
	for len(b.stack) > floor {
		top := &b.stack[len(b.stack)-1]
		if pc, at = top.pc, top.at; pc >= 0 && at > top.least {
			top.at = b.stepBack(at)
			return pc, at
		}
		b.stack = b.stack[:len(b.stack)-1]
		if pc >= 0 {
			return pc, at
		}
		b.slots[-1-pc] = at
	}
	return -1, -1
}

func (b *backtracker) holds(what assertion, at int) bool {
	if what == atFinalNewline && at == len(b.text)-1 {
		return b.text[at] == '\n'
	}
	before, _ := lastCharacter(b.text[:at], b.program.bytes)
	after, _ := firstCharacter(b.text[at:], b.program.bytes)
	return what.holds(b.program.neighbour(before), b.program.neighbour(after))
}

func (b *backtracker) takeGroup(in *instruction, at int) int {
	start, end := b.slots[in.slot], b.slots[in.slot+1]
	if start < 0 || end < start {
		return -1
	}
	group := b.text[start:end]
	b.steps -= len(group) / 16
	if bytes.HasPrefix(b.text[at:], group) {
		return at + len(group)
	}
	for in.node.fold && len(group) > 0 {
		want, wantSize := firstCharacter(group, b.program.bytes)
		got, size := firstCharacter(b.text[at:], b.program.bytes)
		b.steps--
		if size == 0 || !sameFolded(want, got) {
			return -1
		}
		if group, at = group[wantSize:], at+size; len(group) == 0 {
			return at
		}
	}
	return -1
}

// nested runs a look-around, an atomic group or a call, none of which is entered again on failure.
func (b *backtracker) nested(in *instruction, at int) int {
	if b.nesting++; b.nesting > maxNesting {
		b.steps = -1
	}
	floor, end := len(b.stack), -1
	if in.node.kind == kindLookBehind {
		end = b.lookBehind(in, at)
	} else if b.steps >= 0 {
		end = b.run(in.other, at, anyEnd)
	}
	b.nesting--
	// Its branches go. The ways to undo its groups stay, but a call's groups are its own.
	undo := slices.DeleteFunc(b.stack[floor:], func(f frame) bool { return f.pc >= 0 })
	b.stack = b.stack[:floor+len(undo)]
	if in.node.kind == kindCall {
		b.retreat(floor)
	}
	switch {
	case in.node.kind == kindAtomic || in.node.kind == kindCall:
		return end
	case end >= 0 == in.node.negated:
		return -1
	}
	return at
}

func (b *backtracker) lookBehind(in *instruction, at int) int {
	for start, width := at, 0; width <= in.node.max && b.steps >= 0; start, width = b.stepBack(start), width+1 {
		if width >= in.node.min && b.run(in.other, start, at) >= 0 {
			return at
		}
		if start == 0 {
			break
		}
	}
	return -1
}
