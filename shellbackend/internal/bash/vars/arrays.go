package vars

import (
	"maps"
	"slices"
	"sync/atomic"
)

// Array is a sparse array of strings.
//
// Most elements are in a sorted sequence. A change in the middle of that would move all that follows,
// so it waits in a map until there are enough to be worth a merge, or the order is asked for.
type Array struct {
	sorted sequence
	// added holds elements that sorted lacks, and removed the indexes in sorted that are no longer set.
	// The last element of sorted is always the array's last.
	added   map[int64]string
	removed map[int64]bool
	// addedEnd is above every index in added.
	addedEnd int64
	// merged is all three as one, if it has been asked for. Subshells may ask at the same time.
	merged atomic.Pointer[sequence]
	size   int64
}

// sequence is elements in the order of their indexes.
type sequence struct {
	values []string
	// indexes is nil while the indexes are 0, 1, 2 and so on.
	indexes []int64
}

// NewArray returns an array that owns values.
func NewArray(values []string) *Array {
	array := &Array{sorted: sequence{values: values}}
	for _, value := range values {
		array.size += int64(len(value)) + elementOverhead
	}
	return array
}

// Clone returns a copy.
func (a *Array) Clone() *Array {
	all := a.ordered()
	return &Array{sorted: sequence{slices.Clone(all.values), slices.Clone(all.indexes)}, size: a.size}
}

func (a *Array) count() int { return len(a.sorted.values) + len(a.added) - len(a.removed) }

// Position returns how many elements come before index, and whether it is set.
func (a *Array) Position(index int64) (int, bool) { return a.ordered().position(index) }

// End returns the index after the highest.
func (a *Array) End() int64 { return a.sorted.end() }

// Get returns an element.
func (a *Array) Get(index int64) (value string, set bool) {
	if position, found := a.sorted.position(index); found && !a.removed[index] {
		return a.sorted.values[position], true
	}
	value, set = a.added[index]
	return value, set
}

// Set sets an element.
func (a *Array) Set(index int64, value string) {
	a.prepareChange()
	old, set := a.Get(index)
	a.size += int64(len(value) - len(old))
	if !set {
		a.size += elementOverhead
	}
	switch position, found := a.sorted.position(index); {
	case found:
		a.sorted.values[position] = value
		delete(a.removed, index)
	case position == len(a.sorted.values):
		a.sorted.push(index, value)
	default:
		if a.added == nil {
			a.added = map[int64]string{}
		}
		a.added[index] = value
		a.addedEnd = max(a.addedEnd, index+1)
	}
}

// Delete removes an element.
func (a *Array) Delete(index int64) {
	old, set := a.Get(index)
	if !set {
		return
	}
	a.prepareChange()
	a.size -= int64(len(old)) + elementOverhead
	switch position, found := a.sorted.position(index); {
	case !found:
		delete(a.added, index)
	case position == len(a.sorted.values)-1:
		a.deleteLast()
	case position == 0: // an array that serves as a queue needs no merges
		a.sorted.listIndexes()
		a.sorted.values[0] = ""
		a.sorted = sequence{a.sorted.values[1:], a.sorted.indexes[1:]}
	default:
		if a.removed == nil {
			a.removed = map[int64]bool{}
		}
		a.sorted.values[position] = ""
		a.removed[index] = true
	}
}

func (a *Array) deleteLast() {
	a.sorted.pop()
	for len(a.sorted.values) > 0 && a.removed[a.End()-1] {
		delete(a.removed, a.End()-1)
		a.sorted.pop()
	}
	if a.addedEnd > a.End() {
		a.settle()
	}
}

// prepareChange takes over a merge that a reader has paid for, or makes one that is due.
func (a *Array) prepareChange() {
	if a.merged.Load() != nil || len(a.added)+len(a.removed) > len(a.sorted.values)/2 {
		a.settle()
	}
}

func (a *Array) settle() {
	a.sorted = *a.ordered()
	a.added, a.removed, a.addedEnd = nil, nil, 0
	a.merged.Store(nil)
}

// ordered returns all the elements.
func (a *Array) ordered() *sequence {
	if len(a.added)+len(a.removed) == 0 {
		return &a.sorted
	}
	if known := a.merged.Load(); known != nil {
		return known
	}
	all := &sequence{values: make([]string, 0, a.count())}
	waiting := slices.Sorted(maps.Keys(a.added))
	for position, value := range a.sorted.values {
		index := a.sorted.indexAt(position)
		for ; len(waiting) > 0 && waiting[0] < index; waiting = waiting[1:] {
			all.push(waiting[0], a.added[waiting[0]])
		}
		if !a.removed[index] {
			all.push(index, value)
		}
	}
	for _, index := range waiting {
		all.push(index, a.added[index])
	}
	a.merged.Store(all)
	return all
}

func (s *sequence) indexAt(position int) int64 {
	if s.indexes == nil {
		return int64(position)
	}
	return s.indexes[position]
}

func (s *sequence) position(index int64) (int, bool) {
	if s.indexes == nil {
		return int(max(0, min(index, int64(len(s.values))))), 0 <= index && index < int64(len(s.values))
	}
	return slices.BinarySearch(s.indexes, index)
}

func (s *sequence) end() int64 {
	if len(s.values) == 0 {
		return 0
	}
	return s.indexAt(len(s.values)-1) + 1
}

// push adds an element after the last.
func (s *sequence) push(index int64, value string) {
	if s.indexes != nil || index != int64(len(s.values)) {
		s.listIndexes()
		s.indexes = append(s.indexes, index)
	}
	s.values = append(s.values, value)
}

func (s *sequence) pop() {
	last := len(s.values) - 1
	s.values[last] = ""
	s.values = s.values[:last]
	if s.indexes != nil {
		s.indexes = s.indexes[:last]
	}
}

func (s *sequence) listIndexes() {
	if s.indexes == nil {
		s.indexes = make([]int64, len(s.values), max(cap(s.values), len(s.values)+1))
		for i := range s.indexes {
			s.indexes[i] = int64(i)
		}
	}
}
