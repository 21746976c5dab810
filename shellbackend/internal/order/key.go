// Package order sorts lines as GNU sort does.
//
// Whatever the keys and their kinds, each line is turned once into a rank: a string of bytes that
// compares as the line should. Sorting, merging and checking then deal only in bytes.
package order

import "bytes"

// Kind is the way in which a key's text is read.
type Kind byte

// The kinds are named by sort's letters.
const (
	Text    Kind = 0
	General Kind = 'g'
	Human   Kind = 'h'
	Month   Kind = 'M'
	Numeric Kind = 'n'
	Random  Kind = 'R'
	Version Kind = 'V'
)

// Position is one end of a key. Fields and bytes count from 1. At the end of a key, field 0
// is the end of the line, and byte 0 the end of the field.
type Position struct {
	Field, Byte int
	SkipBlanks  bool
}

// Key is a part of a line, and how it is compared.
type Key struct {
	Start, End Position
	Kind       Kind
	// Keep, if set, says which bytes count.
	Keep              func(c byte) bool
	FoldCase, Reverse bool
}

// Order is a whole ordering of lines.
type Order struct {
	Keys []Key
	// Separator is one byte, or empty if a field starts at each run of blanks.
	Separator []byte
	// KeysOnly leaves lines with equal keys equal. Otherwise their bytes decide, by Reverse.
	KeysOnly, Reverse bool
	// Seed chooses the order of Random keys.
	Seed uint64
	// Cores, unless it is 0, is the most that Sort may use.
	Cores int
}

// plain reports whether a line is its own rank.
func (o *Order) plain() bool { return len(o.Keys) == 0 && !o.Reverse }

// lineRanker ranks lines for one goroutine.
type lineRanker struct {
	Order    *Order
	filtered []byte
}

// appendRank appends the rank of line.
func (r *lineRanker) appendRank(rank, line []byte) []byte {
	order := r.Order
	for i := range order.Keys {
		key, start := &order.Keys[i], len(rank)
		text := order.locate(key, line)
		if key.Keep != nil || key.FoldCase {
			text = r.filter(key, text)
		}
		rank = order.appendKey(rank, key.Kind, text)
		if key.Reverse {
			invert(rank[start:])
		}
	}
	start := len(rank)
	switch {
	case order.KeysOnly && len(order.Keys) > 0:
	case order.Reverse:
		rank = appendText(rank, line)
		invert(rank[start:])
	default:
		rank = append(rank, line...)
	}
	return rank
}

func (r *lineRanker) filter(key *Key, text []byte) []byte {
	r.filtered = r.filtered[:0]
	for _, c := range text {
		if key.FoldCase && 'a' <= c && c <= 'z' {
			c -= 'a' - 'A'
		}
		if key.Keep == nil || key.Keep(c) {
			r.filtered = append(r.filtered, c)
		}
	}
	return r.filtered
}

func (o *Order) locate(key *Key, line []byte) []byte {
	start, end := o.skipFields(line, key.Start.Field-1), len(line)
	if key.Start.SkipBlanks {
		start = skipWhile(line, start, isBlank)
	}
	start = min(start+key.Start.Byte-1, len(line))
	if key.End.Field > 0 {
		end = o.skipFields(line, key.End.Field-1)
		if key.End.Byte == 0 {
			end = o.fieldEnd(line, end)
		} else if key.End.SkipBlanks {
			end = skipWhile(line, end, isBlank)
		}
		end = min(end+key.End.Byte, len(line))
	}
	return line[start:max(start, end)]
}

func (o *Order) skipFields(line []byte, count int) int {
	at := 0
	for ; count > 0 && at < len(line); count-- {
		at = o.fieldEnd(line, at) + len(o.Separator)
	}
	return min(at, len(line))
}

func (o *Order) fieldEnd(line []byte, at int) int {
	if len(o.Separator) == 0 {
		return skipWhile(line, skipWhile(line, at, isBlank), func(c byte) bool { return !isBlank(c) })
	}
	if i := bytes.IndexByte(line[at:], o.Separator[0]); i >= 0 {
		return at + i
	}
	return len(line)
}

func skipWhile(text []byte, at int, test func(c byte) bool) int {
	for at < len(text) && test(text[at]) {
		at++
	}
	return at
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func invert(rank []byte) {
	for i := range rank {
		rank[i] ^= 0xff
	}
}
