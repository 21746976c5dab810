package order

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// windowBytes of a rank are kept beside it, so that most steps of a sort touch no other memory.
	windowBytes = 7
	// insertionLimit is the size below which counting costs more than it saves.
	insertionLimit = 40
	// maxLevels bounds the recursion, which lines such as a, aa, aaa would otherwise make deep.
	maxLevels = 200
)

// item is a rank in an arena. It holds no pointer, so the collector never scans a list of them.
type item struct {
	// window holds the bytes now being compared, then how many were left: windowBytes+1 for more.
	window     uint64
	start, end uint32
}

// radixSorter is a stable sort by the most significant byte first.
type radixSorter struct {
	context context.Context
	arena   []byte
	spare   []item
}

func windowOf(rest []byte) uint64 {
	var window uint64
	if cap(rest) >= 8 {
		window = binary.BigEndian.Uint64(rest[:8])
	} else {
		var padded [8]byte
		copy(padded[:], rest)
		window = binary.BigEndian.Uint64(padded[:])
	}
	return window&^(^uint64(0)>>(8*min(len(rest), windowBytes))) | uint64(min(len(rest), windowBytes+1))
}

func (s *radixSorter) loadWindows(items []item, depth uint32) {
	for i := range items {
		items[i].window = windowOf(s.arena[items[i].start+depth : items[i].end])
	}
}

// sort orders items whose ranks agree before depth, and whose windows are loaded from there.
// It leaves each item the window that it came with, and gives up if the context ends.
func (s *radixSorter) sort(items []item, depth uint32, level int) {
	if len(items) <= insertionLimit {
		s.insertionSort(items, depth)
		return
	}
	if level > maxLevels {
		slices.SortStableFunc(items, func(a, b item) int { return s.compare(a, b, depth) })
		return
	}
	shared, first := items[0].window, depth
	for s.context.Err() == nil {
		var differing uint64
		for i := range items {
			differing |= items[i].window ^ items[0].window
		}
		if differing != 0 {
			s.distribute(items, uint(max(0, bits.Len64(differing)-8)), depth, level)
			break
		}
		if byte(items[0].window) <= windowBytes {
			break
		}
		depth += windowBytes
		s.loadWindows(items, depth)
	}
	for i := 0; depth > first && i < len(items); i++ {
		items[i].window = shared
	}
}

// distribute groups items by eight bits of their windows, and sorts each group.
func (s *radixSorter) distribute(items []item, shift uint, depth uint32, level int) {
	var next [256]uint32
	for i := range items {
		next[byte(items[i].window>>shift)]++
	}
	var total uint32
	for digit, count := range &next {
		next[digit], total = total, total+count
	}
	for _, it := range items {
		digit := byte(it.window >> shift)
		s.spare[next[digit]] = it
		next[digit]++
	}
	copy(items, s.spare)
	var start uint32
	for _, end := range &next {
		if end-start > 1 {
			s.sort(items[start:end], depth, level+1)
		}
		start = end
	}
}

func (s *radixSorter) insertionSort(items []item, depth uint32) {
	for i := 1; i < len(items); i++ {
		moving, at := items[i], i
		for ; at > 0; at-- {
			above := items[at-1]
			if above.window < moving.window || above.window == moving.window && s.compare(above, moving, depth) <= 0 {
				break
			}
			items[at] = above
		}
		items[at] = moving
	}
}

func (s *radixSorter) compare(a, b item, depth uint32) int {
	if a.window != b.window || byte(a.window) <= windowBytes {
		return cmp.Compare(a.window, b.window)
	}
	return bytes.Compare(s.arena[a.start+depth:a.end], s.arena[b.start+depth:b.end])
}
