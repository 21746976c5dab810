package jq

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

func (l library) addCollections() {
	names := arrayFrom([]kind{nullKind, booleanKind, numberKind, stringKind, arrayKind, objectKind},
		func(k kind) value { return k.String() })
	l.plain("type", func(in value) (value, error) { return names.items[kindOf(in)], nil })
	l.plain("length", length)
	l.plain("keys", func(in value) (value, error) { return keysOf(in, true) })
	l.plain("keys_unsorted", func(in value) (value, error) { return keysOf(in, false) })
	l.plain("add", sum)
	l.plain("reverse", reverse)
	l.unary("has", has)
	l.unary("flatten", flatten)
	l.unary("indices", indices)
	l.unary("bsearch", binarySearch)
	l["contains/1"] = func(c *compiler, arguments []*filter) *filter {
		return combine(identity(), arguments[0], func(in, _, part value) (value, error) {
			if kindOf(in) != kindOf(part) || truthy(in) != truthy(part) { // to jq, true and false are two types
				return nil, wrongTypes(in, part, "cannot have their containment checked")
			}
			return c.contains(in, part, 0), nil
		})
	}
	l.addOrderings()
}

func length(in value) (value, error) {
	switch in := in.(type) {
	case bool:
		return nil, wrongType(in, "has no length")
	case string:
		return float64(utf8.RuneCountInString(in)), nil
	case *array:
		return float64(len(in.items)), nil
	case *object:
		return float64(len(in.members)), nil
	}
	number, _ := asNumber(in)
	return math.Abs(number), nil
}

func keysOf(in value, sorted bool) (value, error) {
	switch in := in.(type) {
	case *array:
		offsets := make([]value, len(in.items))
		for i := range offsets {
			offsets[i] = float64(i)
		}
		return arrayOf(offsets...), nil
	case *object:
		members := in.members
		if sorted {
			members = in.sorted()
		}
		return arrayFrom(members, func(m member) value { return m.key }), nil
	}
	return nil, wrongType(in, "has no keys")
}

func has(in, key value) (value, error) {
	switch in := in.(type) {
	case nil:
		return false, nil
	case *array:
		if number, ok := asNumber(key); ok {
			return number >= 0 && number < float64(len(in.items)), nil
		}
	case *object:
		if name, ok := key.(string); ok {
			return in.position(name) >= 0, nil
		}
	}
	return nil, failf("Cannot check whether %s has a %s key", kindOf(in), kindOf(key))
}

func sum(in value) (total value, err error) {
	items, err := elements(in)
	e := &editor{}
	for len(items) > 0 && err == nil {
		next, count := items[0], 1
		if kindOf(next) == stringKind && kindOf(total) == stringKind {
			next, count = joinLeadingTexts(items)
		}
		total, err = e.add(total, next)
		items = items[count:]
	}
	return total, err
}

// joinLeadingTexts joins the strings and nulls that open items, so that a sum of them is linear.
func joinLeadingTexts(items []value) (joined string, count int) {
	var texts strings.Builder
	for ; count < len(items); count++ {
		text, ok := items[count].(string)
		if !ok && items[count] != nil {
			break
		}
		texts.WriteString(text)
		checkBytes(texts.Len())
	}
	return texts.String(), count
}

func reverse(in value) (value, error) {
	switch in := in.(type) {
	case *array:
		items := slices.Clone(in.items)
		slices.Reverse(items)
		return arrayOf(items...), nil
	case string:
		characters := []rune(in)
		slices.Reverse(characters)
		return string(characters), nil
	}
	if size, err := length(in); err != nil || size == 0.0 {
		return arrayOf(), err
	}
	return nil, cannotIndex(in, 0.0)
}

func flatten(in, levels value) (value, error) {
	count, ok := asNumber(levels)
	if !ok || count < 0 {
		return nil, failf("flatten depth must not be negative")
	}
	items, err := elements(in)
	return arrayOf(appendFlat(nil, items, count, 0)...), err
}

func appendFlat(flat, items []value, levels float64, depth int) []value {
	for _, item := range items {
		if inner, ok := item.(*array); ok && levels != 0 {
			flat = appendFlat(flat, inner.items, levels-1, deeper(depth))
		} else {
			checkItems(len(flat))
			flat = append(flat, item)
		}
	}
	return flat
}

func indices(in, sought value) (value, error) {
	if text, part, ok := both[string](in, sought); ok {
		return textIndices(text, part), nil
	}
	if kindOf(in) == arrayKind && kindOf(sought) != arrayKind {
		sought = arrayOf(sought)
	}
	return index(in, sought)
}

func binarySearch(in, sought value) (value, error) {
	sorted, ok := in.(*array)
	if !ok {
		return nil, wrongType(in, "cannot be searched from")
	}
	i, found := slices.BinarySearchFunc(sorted.items, sought, compare)
	if !found {
		i = -1 - i
	}
	return float64(i), nil
}
