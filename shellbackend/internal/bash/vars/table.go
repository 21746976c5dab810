package vars

import (
	"cmp"
	"maps"
	"slices"
)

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
