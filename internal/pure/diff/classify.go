package diff

import (
	"bytes"
	"hash/maphash"
	"math/bits"
)

// Ignore is a set of differences between lines that do not count.
type Ignore uint

// These are -w, -b, -Z, --ignore-cr-at-eol, -E and -i.
const (
	IgnoreAllSpace Ignore = 1 << iota
	IgnoreSpaceChange
	IgnoreTrailingSpace
	IgnoreTrailingCR
	IgnoreTabExpansion
	IgnoreCase
)

// classify gives the same number to the lines that compare equal.
func (m *matcher) classify(old, new [][]byte, options Options) (a, b *side) {
	total := len(old) + len(new)
	slots := make([]int32, 1<<bits.Len(uint(total+total/2)))
	mask := uint64(len(slots) - 1)
	keys := make([][]byte, 1, max(len(old), len(new))+16)
	seed := maphash.MakeSeed()
	var scratch []byte
	number := func(lines [][]byte) *side {
		s := &side{lines: lines, classes: make([]int32, len(lines)), changed: make([]bool, len(lines)+1)}
		for i, key := range lines {
			if i&0xffff == 0xffff && m.ctx.Err() != nil {
				break
			}
			if options.Ignore != 0 {
				scratch = options.normalise(scratch[:0], key)
				key = scratch
			}
			slot := maphash.Bytes(seed, key) & mask
			for slots[slot] != 0 && !bytes.Equal(keys[slots[slot]], key) {
				slot = (slot + 1) & mask
			}
			if slots[slot] == 0 {
				if options.Ignore != 0 {
					key = bytes.Clone(key)
				}
				slots[slot], keys = int32(len(keys)), append(keys, key)
			}
			s.classes[i] = slots[slot]
		}
		return s
	}
	a, b = number(old), number(new)
	m.classCount = len(keys)
	m.tallies = [2][]int32{make([]int32, len(keys)), make([]int32, len(keys))}
	return a, b
}

func (o Options) isSpace(c byte) bool {
	return c == ' ' || c == '\t' || c == '\n' || c == '\r' || o.Algorithm == GNU && (c == '\v' || c == '\f')
}

// normalise appends to key a form of line that leaves out all that is ignored.
func (o Options) normalise(key, line []byte) []byte {
	if o.Ignore&(IgnoreAllSpace|IgnoreSpaceChange|IgnoreTrailingSpace) != 0 {
		for len(line) > 0 && o.isSpace(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
	} else if o.Ignore&IgnoreTrailingCR != 0 && bytes.HasSuffix(line, []byte("\n")) {
		line = bytes.TrimSuffix(line[:len(line)-1], []byte("\r"))
	}
	for i, c := range line {
		switch {
		case o.Ignore&IgnoreAllSpace != 0 && o.isSpace(c):
		case o.Ignore&IgnoreSpaceChange != 0 && o.isSpace(c):
			if i == 0 || !o.isSpace(line[i-1]) {
				key = append(key, ' ')
			}
		case o.Ignore&IgnoreTabExpansion != 0 && c == '\t':
			key = append(key, "        "[len(key)%8:]...)
		case o.Ignore&IgnoreCase != 0 && 'A' <= c && c <= 'Z':
			key = append(key, c+'a'-'A')
		default:
			key = append(key, c)
		}
	}
	return key
}

// tally counts each class within a span of both sides, and returns what undoes that.
func (m *matcher) tally(a, b *side, within span) (reset func()) {
	ranges := [2][]int32{a.classes[within.aStart:within.aEnd], b.classes[within.bStart:within.bEnd]}
	for which, classes := range ranges {
		for _, class := range classes {
			m.tallies[which][class]++
		}
	}
	return func() {
		for which, classes := range ranges {
			for _, class := range classes {
				m.tallies[which][class] = 0
			}
		}
	}
}
