package awk

import (
	"cmp"
	"math/bits"
	"slices"
)

// No order is promised for "for (k in a)", but scripts and their readers come to expect gawk's.
// This file works it out by replaying the insertions into a model of gawk's three kinds of table.

// inHashOrder lists an array's elements as gawk would.
func (a *array) inHashOrder() []entry {
	entries := a.entries()
	if len(a.named)+len(a.sparse) == 0 {
		return entries
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.born, b.born) })
	return tableOrder(entries, true)
}

// tableOrder orders entries, which are oldest first. The first picks the kind of table, and those
// that the table cannot hold go to a second one, which is listed before it.
func tableOrder(entries []entry, treeAllowed bool) []entry {
	if len(entries) == 0 {
		return nil
	}
	first := entries[0].key
	if !first.isInteger {
		return chainOrder(entries, stringHash, 1)
	}
	if treeAllowed && first.integer >= 0 {
		held, others := partition(entries, treeAdmission())
		slices.SortFunc(held, func(a, b entry) int { return cmp.Compare(a.key.integer, b.key.integer) })
		return append(tableOrder(others, false), held...)
	}
	held, others := partition(entries, func(k key) bool { return k.isInteger })
	return append(tableOrder(others, false), chainOrder(held, integerHash, 2)...)
}

func partition(entries []entry, admit func(key) bool) (held, others []entry) {
	for _, e := range entries {
		if admit(e.key) {
			held = append(held, e)
		} else {
			others = append(others, e)
		}
	}
	return held, others
}

// treeAdmission models the table for natural numbers, which refuses keys once its leaves would
// have too many empty places.
func treeAdmission() func(key) bool {
	const smallBits, maxWaste = 10, 2048
	leaves, waste := map[int]bool{}, 0
	return func(k key) bool {
		if !k.isInteger || k.integer < 0 {
			return false
		}
		leafBits := (max(bits.Len(uint(k.integer))-1, smallBits) + 1) / 2
		estimate := leafBits
		if leafBits >= smallBits {
			estimate = (leafBits + 1) / 2
		}
		if waste+1<<estimate > maxWaste {
			return false
		}
		if leafBits > smallBits {
			leafBits = estimate
		}
		if leaf := k.integer >> leafBits << leafBits; !leaves[leaf] {
			leaves[leaf] = true
			waste += 1 << leafBits
		}
		waste--
		return true
	}
}

// chainOrder models a chained hash table whose links hold perLink entries, the newest link first.
func chainOrder(entries []entry, hash func(key) uint32, perLink int) []entry {
	sizes := [...]int{
		13, 127, 1021, 8191, 16381, 32749, 65497, 131101, 262147, 524309, 1048583, 2097169, 4194319, 8388617,
	}
	var listed []entry
	for _, size := range sizes {
		// A table grows before it takes the entry that would make its chains three long.
		listed = append(listed, entries[len(listed):min(len(entries), 3*size-1)]...)
		listed = listBuckets(listed, size, hash, perLink)
		if len(listed) == len(entries) {
			break
		}
	}
	return append(listed, entries[len(listed):]...)
}

func listBuckets(entries []entry, size int, hash func(key) uint32, perLink int) []entry {
	buckets, starts := make([]uint32, len(entries)), make([]int32, size+1)
	for i, e := range entries {
		buckets[i] = hash(e.key) % uint32(size)
		starts[buckets[i]]++
	}
	for bucket := range size {
		starts[bucket+1] += starts[bucket]
	}
	listed := make([]entry, len(entries))
	for i, e := range entries {
		starts[buckets[i]]--
		listed[starts[buckets[i]]] = e
	}
	for bucket := 0; bucket < size && perLink > 1; bucket++ {
		for end := int(starts[bucket+1]); end-perLink >= int(starts[bucket]); end -= perLink {
			slices.Reverse(listed[end-perLink : end])
		}
	}
	return listed
}

func stringHash(k key) (hash uint32) {
	for _, c := range []byte(k.String()) {
		hash = hash*65599 + uint32(int8(c))
	}
	return hash
}

func integerHash(k key) uint32 {
	hash := uint32(k.integer)
	hash ^= hash << 3
	hash += hash >> 5
	hash ^= hash << 4
	hash += hash >> 17
	hash ^= hash << 25
	return hash + hash>>6
}
