package vars

import (
	"cmp"
	"maps"
	"slices"
)

// Array is a sparse array of strings.
type Array struct {
	values []string
	// indexes is nil while the indexes are 0, 1, 2 and so on.
	indexes []int64
	size    int64
}

// NewArray returns an array that owns values.
func NewArray(values []string) *Array {
	array := &Array{values: values}
	for _, value := range values {
		array.size += int64(len(value)) + elementOverhead
	}
	return array
}

// Clone returns a copy.
func (a *Array) Clone() *Array {
	return &Array{values: slices.Clone(a.values), indexes: slices.Clone(a.indexes), size: a.size}
}

func (a *Array) indexAt(position int) int64 {
	if a.indexes == nil {
		return int64(position)
	}
	return a.indexes[position]
}

// Position returns how many elements come before index, and whether it is set.
func (a *Array) Position(index int64) (int, bool) {
	if a.indexes == nil {
		return int(max(0, min(index, int64(len(a.values))))), 0 <= index && index < int64(len(a.values))
	}
	return slices.BinarySearch(a.indexes, index)
}

// End returns the index after the highest.
func (a *Array) End() int64 {
	if len(a.values) == 0 {
		return 0
	}
	return a.indexAt(len(a.values)-1) + 1
}

// Get returns an element.
func (a *Array) Get(index int64) (value string, set bool) {
	if position, found := a.Position(index); found {
		return a.values[position], true
	}
	return "", false
}

// Set sets an element.
func (a *Array) Set(index int64, value string) {
	position, found := a.Position(index)
	if found {
		a.size += int64(len(value) - len(a.values[position]))
		a.values[position] = value
		return
	}
	if a.indexes != nil || index != int64(len(a.values)) {
		a.listIndexes()
		a.indexes = slices.Insert(a.indexes, position, index)
	}
	a.values = slices.Insert(a.values, position, value)
	a.size += int64(len(value)) + elementOverhead
}

// Delete removes an element.
func (a *Array) Delete(index int64) {
	position, found := a.Position(index)
	if !found {
		return
	}
	a.size -= int64(len(a.values[position])) + elementOverhead
	if a.indexes != nil || position < len(a.values)-1 {
		a.listIndexes()
		a.indexes = without(a.indexes, position)
	}
	a.values = without(a.values, position)
}

// without takes constant time at either end, for an array that serves as a queue or a stack.
func without[T any](items []T, position int) []T {
	if position == 0 {
		return items[1:]
	}
	return slices.Delete(items, position, position+1)
}

func (a *Array) listIndexes() {
	if a.indexes == nil {
		a.indexes = make([]int64, len(a.values), len(a.values)+1)
		for i := range a.indexes {
			a.indexes[i] = int64(i)
		}
	}
}

// Table is an associative array.
type Table struct {
	entries map[string]entry
	added   int
	buckets uint32
	size    int64
}

type entry struct {
	value string
	age   int
}

func (t *Table) clone() *Table {
	copied := *t
	copied.entries = maps.Clone(t.entries)
	return &copied
}

// Get returns an element.
func (t *Table) Get(key string) (value string, set bool) {
	found, set := t.entries[key]
	return found.value, set
}

// Set sets an element.
func (t *Table) Set(key, value string) {
	if t.entries == nil {
		t.entries, t.buckets = map[string]entry{}, 1024
	}
	old, found := t.entries[key]
	if !found {
		if len(t.entries) >= 2*int(t.buckets) {
			t.buckets *= 4
		}
		t.added++
		old.age = t.added
		t.size += int64(len(key)) + entryOverhead
	}
	t.size += int64(len(value) - len(old.value))
	t.entries[key] = entry{value, old.age}
}

// Delete removes an element.
func (t *Table) Delete(key string) {
	if old, found := t.entries[key]; found {
		t.size -= int64(len(key)+len(old.value)) + entryOverhead
		delete(t.entries, key)
	}
}

// Keys returns the keys in the order of bash's hash table: by bucket, and in each the newest first.
func (t *Table) Keys() []string {
	type place struct {
		key    string
		bucket uint32
		age    int
	}
	places := make([]place, 0, len(t.entries))
	for key, found := range t.entries {
		hash := uint32(2166136261) // FNV-1, over signed bytes
		for i := range len(key) {
			hash = hash*16777619 ^ uint32(int8(key[i]))
		}
		places = append(places, place{key, hash & (t.buckets - 1), found.age})
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(a.bucket, b.bucket), b.age-a.age) })
	keys := make([]string, len(places))
	for i, found := range places {
		keys[i] = found.key
	}
	return keys
}
