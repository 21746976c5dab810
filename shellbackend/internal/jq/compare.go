package jq

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

func compareKeys(a, b member) int { return strings.Compare(a.key, b.key) }

func compare(a, b value) int { return compareAt(a, b, 0) }
func equal(a, b value) bool  { return compareAt(a, b, 0) == 0 }

func compareAt(a, b value, depth int) int {
	if order := cmp.Compare(kindOf(a), kindOf(b)); order != 0 || a == nil {
		return order
	}
	switch x := a.(type) {
	case bool:
		return cmp.Compare(countTrue(x), countTrue(b.(bool)))
	case string:
		return strings.Compare(x, b.(string))
	case *array:
		depth = deeper(depth)
		return slices.CompareFunc(x.items, b.(*array).items, func(a, b value) int { return compareAt(a, b, depth) })
	case *object:
		return compareObjects(x.sorted(), b.(*object).sorted(), deeper(depth))
	}
	return compareNumbers(a, b)
}

func countTrue(truth bool) int {
	if truth {
		return 1
	}
	return 0
}

func compareObjects(a, b []member, depth int) int {
	if order := slices.CompareFunc(a, b, compareKeys); order != 0 {
		return order
	}
	return slices.CompareFunc(a, b, func(a, b member) int { return compareAt(a.value, b.value, depth) })
}

func compareNumbers(a, b value) int {
	x, _ := asNumber(a)
	y, _ := asNumber(b)
	if math.IsNaN(x) {
		return -1 // below every number, itself included
	}
	first, firstIsLiteral := a.(literal)
	second, secondIsLiteral := b.(literal)
	if x != y || !firstIsLiteral || !secondIsLiteral {
		return cmp.Compare(x, y)
	}
	return compareLiterals(first, second)
}

func (m *machine) contains(whole, part value, depth int) bool {
	m.tick()
	if kindOf(whole) != kindOf(part) {
		return false
	}
	switch whole := whole.(type) {
	case string:
		return strings.Contains(whole, part.(string))
	case *array:
		return !slices.ContainsFunc(part.(*array).items, func(wanted value) bool {
			return !slices.ContainsFunc(whole.items, func(v value) bool { return m.contains(v, wanted, deeper(depth)) })
		})
	case *object:
		return !slices.ContainsFunc(part.(*object).members, func(wanted member) bool {
			return whole.position(wanted.key) < 0 || !m.contains(whole.get(wanted.key), wanted.value, deeper(depth))
		})
	}
	return equal(whole, part)
}
