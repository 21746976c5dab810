package regex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

const (
	// A state's row has a column for each byte, and one for the edge of the text.
	edgeColumn = 256
	rowSize    = 257
	// Past these sizes the DFA is dropped, and built again as it is needed.
	maxStates     = 8192
	maxWide       = 1 << 16
	maxKeyMemory  = 16 << 20
	bytesPerPause = 256 << 10
	// startMark parts threads that started at different places, in a search for the longest match.
	startMark = -1
)

// state is a set of threads, each about to follow an instruction, the preferred ones first.
type state struct {
	threads []int32
	last    neighbour // the character just read
	seeding bool      // a new thread starts here
	matched bool      // a match ended before the character just read
}

// dfa runs a program with one table lookup a byte. States are made as the text reaches them.
//
// A state is known by the offset of its row. In the table, 0 is a move that is not known yet, and
// a state is negated if a search must look at it, because it has matched or can go no further.
type dfa struct {
	program *program
	table   []int32
	// wide holds the moves on characters of several bytes, whose columns stay 0.
	wide      map[[2]int32]int32
	states    []state
	known     map[string]int32
	keyMemory int
	starts    [neighbours]int32

	seen    []uint32 // equal to round for the instructions visited in this step
	round   uint32
	stack   []int32
	threads []int32
	key     []byte
}

// The first two rows are unused, and the state that has no threads and has not matched.
const deadRow = rowSize

// findEnd returns where the leftmost match ends, or -1. With earliest, any match's end will do.
func (d *dfa) findEnd(text []byte, from int, earliest bool) int {
	end, bytes := -1, d.program.bytes
	before, _ := lastCharacter(text[:from], bytes)
	row := d.start(before)
	stretch := text[:min(len(text), from+bytesPerPause)]
	for at := from; ; {
		var next int32
		for table := d.table; at < len(stretch); at++ {
			if next = table[int(row)+int(stretch[at])]; next <= 0 {
				break
			}
			row = next
		}
		if at >= len(stretch) && at < len(text) {
			d.pause()
			stretch = text[:min(len(text), at+bytesPerPause)]
		}
		size := 1
		if next >= 0 {
			var character rune
			character, size = firstCharacter(text[at:], bytes)
			next = d.move(row, character)
		}
		if next == -deadRow {
			return end
		}
		if next < 0 {
			next, end = -next, at
		}
		if size == 0 || earliest && end >= 0 {
			return end
		}
		row, at = next, at+size
	}
}

// findStart runs a reversed program back from the end of a match, but not past from.
func (d *dfa) findStart(text []byte, from, end int) int {
	start, bytes := from, d.program.bytes
	after, _ := firstCharacter(text[end:], bytes)
	row := d.start(after)
	for at, paused := end, end; at >= from; {
		if paused-at > bytesPerPause {
			d.pause()
			paused = at
		}
		next, size := int32(0), 1
		if at > 0 {
			next = d.table[int(row)+int(text[at-1])]
		}
		if next == 0 {
			var character rune
			character, size = lastCharacter(text[:at], bytes)
			next = d.move(row, character)
		}
		if next == -deadRow {
			break
		}
		if next < 0 {
			next, start = -next, at
		}
		row, at = next, at-max(size, 1)
	}
	return start
}

func (d *dfa) pause() {
	if d.program.pause != nil {
		d.program.pause()
	}
}

func (d *dfa) start(before rune) int32 {
	last := textEdge
	if d.program.asserts {
		last = d.program.neighbour(before)
	}
	if d.starts[last] == 0 {
		if d.table == nil {
			d.reset()
		}
		d.starts[last] = d.intern(state{last: last, seeding: true})
	}
	return d.starts[last]
}

func (d *dfa) reset() {
	d.table = append(d.table[:0], make([]int32, 2*rowSize)...)
	d.states, d.keyMemory, d.starts = append(d.states[:0], state{}, state{}), 0, [neighbours]int32{}
	d.known, d.wide = map[string]int32{}, map[[2]int32]int32{}
	d.seen, d.round = make([]uint32, len(d.program.code)), 0
}

// move returns the table's entry for a character, working it out if need be.
func (d *dfa) move(row int32, character rune) int32 {
	column := character
	if character == noCharacter {
		column = edgeColumn
	}
	narrow := character < utf8.RuneSelf || d.program.bytes
	if narrow && d.table[row+column] != 0 {
		return d.table[row+column]
	}
	if next := d.wide[[2]int32{row, character}]; next != 0 {
		return next
	}
	d.pause()
	current := d.states[row/rowSize]
	if len(d.states) > maxStates || len(d.wide) > maxWide || d.keyMemory > maxKeyMemory {
		d.reset()
		row = d.intern(current)
	}
	following := d.step(current, character)
	next := d.intern(following)
	if following.matched || next == deadRow {
		next = -next
	}
	if narrow {
		d.table[row+column] = next
	} else {
		d.wide[[2]int32{row, character}] = next
	}
	return next
}

func (d *dfa) intern(s state) int32 {
	if len(s.threads) == 0 && !s.seeding && !s.matched {
		return deadRow
	}
	d.key = append(d.key[:0], byte(s.last), bit(s.seeding), bit(s.matched))
	for _, thread := range s.threads {
		d.key = binary.LittleEndian.AppendUint32(d.key, uint32(thread))
	}
	row, ok := d.known[string(d.key)]
	if !ok {
		row, s.threads = int32(len(d.table)), slices.Clone(s.threads)
		d.known[string(d.key)], d.keyMemory = row, d.keyMemory+2*len(d.key)
		d.states, d.table = append(d.states, s), append(d.table, make([]int32, rowSize)...)
	}
	return row
}

func bit(on bool) byte {
	if on {
		return 1
	}
	return 0
}

// step returns the state after a character. Its threads are valid until the next step.
func (d *dfa) step(from state, character rune) state {
	p := d.program
	before, after := from.last, p.neighbour(character)
	var to state
	if p.asserts {
		to.last = after
	}
	if p.reversed {
		before, after = after, before
	}
	d.round++
	d.threads = d.threads[:0]
	for _, thread := range from.threads {
		// Once one has matched, the threads that started later, or are less preferred, have lost.
		if to.matched && (thread == startMark || !p.longest) {
			break
		}
		if thread == startMark {
			d.mark()
		} else if d.follow(thread, before, after, character) {
			to.matched = true
		}
	}
	if from.seeding && !to.matched {
		d.mark()
		to.matched = d.follow(p.start, before, after, character)
	}
	to.seeding = from.seeding && !to.matched && !p.anchored
	if to.threads = d.threads; len(to.threads) > 0 && to.threads[len(to.threads)-1] == startMark {
		to.threads = to.threads[:len(to.threads)-1]
	}
	return to
}

func (d *dfa) mark() {
	if d.program.longest && len(d.threads) > 0 && d.threads[len(d.threads)-1] != startMark {
		d.threads = append(d.threads, startMark)
	}
}

// follow runs a thread up to the character, keeps those of its branches that take the character,
// and reports whether one matched before it.
func (d *dfa) follow(thread int32, before, after neighbour, character rune) (matched bool) {
	for d.stack = append(d.stack[:0], thread); len(d.stack) > 0; {
		at := d.stack[len(d.stack)-1]
		d.stack = d.stack[:len(d.stack)-1]
		if d.seen[at] == d.round {
			continue
		}
		d.seen[at] = d.round
		switch in := &d.program.code[at]; in.op {
		case opMatch:
			matched = true
			if !d.program.longest {
				return true
			}
		case opSet:
			if character != noCharacter && in.set.has(character) {
				d.threads = append(d.threads, in.next)
			}
		case opSplit, opStar, opProgress:
			d.stack = append(d.stack, in.other, in.next)
		case opSave:
			d.stack = append(d.stack, in.next)
		case opAssert:
			if in.node.assertion.holds(before, after) {
				d.stack = append(d.stack, in.next)
			}
		}
	}
	return matched
}
