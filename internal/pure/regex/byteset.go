package regex

import "unicode/utf8"

// byteSet has a 1 for each byte that is a member. A nil set lets every position through.
type byteSet [256]uint8

// findFirstBytes returns the bytes that a match can start with, or nil if it may need none.
func (p *program) findFirstBytes() *byteSet {
	var low [4]uint64
	seen := make([]bool, len(p.code))
	for stack := []int32{p.start}; len(stack) > 0; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[at] {
			continue
		}
		seen[at] = true
		switch in := &p.code[at]; {
		case in.op == opSet:
			for i := range low {
				low[i] |= in.set.low[i]
			}
		case in.op == opNested && (in.node.kind == kindLookAhead || in.node.kind == kindLookBehind):
			stack = append(stack, in.next)
		case in.op == opMatch, in.op == opBackReference, in.op == opNested:
			return nil
		default:
			stack = append(stack, in.next, in.other)
		}
	}
	set, union := new(byteSet), charSet{low: low}
	for c := range set {
		set[c] = bit(union.hasByte(byte(c)) || c >= utf8.RuneSelf && !p.bytes)
	}
	return set
}

// index returns the first place at or after from that holds a member, or -1.
func (s *byteSet) index(text []byte, from int) int {
	if s == nil {
		return from
	}
	rest := text[from:]
	for len(rest) >= 8 && s[rest[0]]|s[rest[1]]|s[rest[2]]|s[rest[3]]|s[rest[4]]|s[rest[5]]|s[rest[6]]|s[rest[7]] == 0 {
		rest = rest[8:]
	}
	for i, c := range rest {
		if s[c] != 0 {
			return len(text) - len(rest) + i
		}
	}
	return -1
}
