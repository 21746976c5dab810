package awk

import (
	"cmp"
	"slices"
	"strings"
)

// traverse lists an array for a loop, in the order that PROCINFO["sorted_in"] asks for.
func (m *machine) traverse(a *array) []entry {
	if order := m.processInfo.find(textKey("sorted_in")); order != nil && order.text != "" {
		return m.sorted(a, order.text)
	}
	return a.inHashOrder()
}

// sorted lists an array by one of gawk's named orders, or by a function of the program.
func (m *machine) sorted(a *array, order string) []entry {
	entries := a.inHashOrder()
	if order == "@unsorted" {
		return entries
	}
	compare := m.comparator(order)
	slices.SortStableFunc(entries, func(a, b entry) int {
		m.tick()
		return compare(a, b)
	})
	return entries
}

func (m *machine) comparator(order string) func(a, b entry) int {
	if ascending, ok := strings.CutSuffix(order, "_desc"); ok && order[0] == '@' {
		compare := m.comparator(ascending + "_asc")
		return func(a, b entry) int { return compare(b, a) }
	}
	switch order {
	case "@ind_str_asc":
		return m.byKeyText
	case "@ind_num_asc":
		return m.byKeyNumber
	case "@val_str_asc":
		return m.byValue(func(a, b value) int { return m.compareText(m.toString(a), m.toString(b)) })
	case "@val_num_asc":
		return m.byValue(m.byNumber)
	case "@val_type_asc":
		return m.byValue(m.byType)
	}
	called := m.functions[order]
	if called == nil {
		m.fatalf("sort comparison function `%s' is not defined", order)
	}
	return func(a, b entry) int {
		arguments := [...]cell{
			{value: stringValue(a.key.String())}, a.cell, {value: stringValue(b.key.String())}, b.cell,
		}
		frame := make([]cell, called.parameters)
		copy(frame, arguments[:])
		return cmp.Compare(m.call(called, frame).toNumber(), 0)
	}
}

func (m *machine) byKeyText(a, b entry) int { return m.compareText(a.key.String(), b.key.String()) }

func (m *machine) byKeyNumber(a, b entry) int {
	number := func(k key) float64 { return float64(k.integer) + leadingNumber(k.text) }
	if order := cmp.Compare(number(a.key), number(b.key)); order != 0 {
		return order
	}
	return m.byKeyText(a, b)
}

// byValue puts scalars before subarrays, and settles ties by key.
func (m *machine) byValue(compare func(a, b value) int) func(a, b entry) int {
	return func(a, b entry) int {
		if a.isArray() || b.isArray() {
			return cmp.Compare(truthNumber(a.isArray()), truthNumber(b.isArray()))
		}
		if order := compare(a.value, b.value); order != 0 {
			return order
		}
		return m.byKeyText(a, b)
	}
}

func (m *machine) byNumber(a, b value) int {
	if order := cmp.Compare(a.toNumber(), b.toNumber()); order != 0 {
		return order
	}
	return m.compareText(m.toString(a), m.toString(b))
}

// byType puts numbers before strings.
func (m *machine) byType(a, b value) int {
	x, aNumeric := a.numeric()
	y, bNumeric := b.numeric()
	if aNumeric || bNumeric {
		return cmp.Or(cmp.Compare(truthNumber(bNumeric), truthNumber(aNumeric)), cmp.Compare(x, y))
	}
	return m.compareText(a.text, b.text)
}

// sortInto is asort, or asorti if it takes the keys.
func (m *machine) sortInto(target, source *array, order string, keys bool) int {
	entries := m.sorted(source, order)
	target.clear()
	for i, e := range entries {
		if keys {
			target.at(integerKey(i + 1)).value = stringValue(e.key.String())
		} else {
			*target.at(integerKey(i + 1)) = m.copyCell(e.cell, 0)
		}
	}
	return len(entries)
}

func (m *machine) copyCell(original cell, depth int) cell {
	const maxSubarrayDepth = 10000
	if !original.isArray() {
		return cell{value: original.value}
	}
	if depth > maxSubarrayDepth {
		m.fatalf("subarrays nest deeper than the limit of %d", maxSubarrayDepth)
	}
	copied := &array{}
	for _, e := range original.array.inHashOrder() {
		*copied.at(e.key) = m.copyCell(e.cell, depth+1)
	}
	return cell{array: copied}
}
