package stream

import "slices"

// MaxDescriptors is the number above the highest descriptor.
const MaxDescriptors = 1024

// Table is a process's descriptors. It holds a reference to each file.
type Table struct{ slots []slot }

type slot struct {
	number int
	file   *File
}

// Get returns the file at a descriptor, or nil.
func (t *Table) Get(number int) *File {
	for _, s := range t.slots {
		if s.number == number {
			return s.file
		}
	}
	return nil
}

// Swap takes over a reference to file, which may be nil, and hands back that of the old one.
func (t *Table) Swap(number int, file *File) *File {
	for i, s := range t.slots {
		if s.number != number {
			continue
		}
		t.slots[i].file = file
		if file == nil {
			t.slots = slices.Delete(t.slots, i, i+1)
		}
		return s.file
	}
	if file != nil {
		t.slots = append(t.slots, slot{number, file})
	}
	return nil
}

// Set is [Table.Swap] that releases the old file.
func (t *Table) Set(number int, file *File) { t.Swap(number, file).Release() }

// Free returns the first unused descriptor in steps from start, or -1.
func (t *Table) Free(start, step int) int {
	for number := start; 2 < number && number < MaxDescriptors; number += step {
		if t.Get(number) == nil {
			return number
		}
	}
	return -1
}

// Clone returns a table with references of its own.
func (t *Table) Clone() Table {
	for _, s := range t.slots {
		s.file.Retain()
	}
	return Table{slices.Clone(t.slots)}
}

// Close releases every file.
func (t *Table) Close() {
	for _, s := range t.slots {
		s.file.Release()
	}
	t.slots = nil
}
