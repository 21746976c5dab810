package jq

import (
	"math"
	"slices"
	"unicode/utf8"
)

// indexing is container[key]. Both run on the same input.
func indexing(container, key *filter, optional bool) *filter {
	each := func(s *scope, in value, at *trail, out emit) error {
		return key.values(s, in, func(k value) error {
			return container.each(s, in, at, func(v value, at *trail) error {
				if !at.leadsTo(v) {
					return failf("Invalid path expression near attempt to access element %s of %s",
						abbreviate(k, 14), abbreviate(v, pathValueWidth))
				}
				part, err := index(v, k)
				if err == nil {
					return out(part, at.extend(k, part))
				}
				if optional {
					return nil
				}
				return err
			})
		})
	}
	if optional {
		return &filter{each: each}
	}
	return generating(each, combine(container, key, func(_, v, k value) (value, error) { return index(v, k) }).one)
}

// pathValueWidth is how much of a value is shown by a message about a path.
const pathValueWidth = 29

// iteration is .[].
func (m *machine) iteration(optional bool) *filter {
	return &filter{each: func(_ *scope, in value, at *trail, out emit) error {
		if !at.leadsTo(in) {
			return failf("Invalid path expression near attempt to iterate through %s", abbreviate(in, pathValueWidth))
		}
		if kindOf(in) < arrayKind && !optional {
			return cannotIterate(in)
		}
		return m.children(in, at, out)
	}}
}

func (m *machine) children(in value, at *trail, out emit) (err error) {
	var where *trail
	switch in := in.(type) {
	case *array:
		for i := 0; i < len(in.items) && err == nil; i++ {
			m.tick()
			if at != nil {
				where = at.extend(float64(i), in.items[i])
			}
			err = out(in.items[i], where)
		}
	case *object:
		for i := 0; i < len(in.members) && err == nil; i++ {
			m.tick()
			if at != nil {
				where = at.extend(in.members[i].key, in.members[i].value)
			}
			err = out(in.members[i].value, where)
		}
	}
	return err
}

// descent is the filter "..".
func (m *machine) descent() *filter {
	return &filter{each: func(_ *scope, in value, at *trail, out emit) error {
		var visit emit
		depth := 0
		visit = func(v value, at *trail) error {
			err := out(v, at)
			depth = deeper(depth)
			if err == nil {
				err = m.children(v, at, visit)
			}
			depth--
			return err
		}
		return visit(in, at)
	}}
}

func index(container, key value) (value, error) {
	switch c := container.(type) {
	case *object:
		if name, ok := key.(string); ok {
			return c.get(name), nil
		}
	case *array:
		if number, ok := asNumber(key); ok {
			if i := itemIndex(number, len(c.items)); i >= 0 && i < len(c.items) {
				return c.items[i], nil
			}
			return nil, nil
		}
		if sought, ok := key.(*array); ok {
			return subarrayIndices(c.items, sought.items), nil
		}
		if bounds, ok := key.(*object); ok {
			start, end, err := sliceBounds(bounds, len(c.items))
			return arrayOf(c.items[start:end]...), err
		}
	case string:
		if bounds, ok := key.(*object); ok {
			return sliceText(c, bounds)
		}
	case nil:
		if k := kindOf(key); k == stringKind || k == numberKind || k == objectKind {
			return nil, nil
		}
	}
	return nil, cannotIndex(container, key)
}

func cannotIndex(container, key value) error {
	const longKey = 30
	if name, ok := key.(string); ok && len(name) < longKey {
		return failf("Cannot index %s with string \"%s\"", kindOf(container), name)
	}
	return failf("Cannot index %s with %s", kindOf(container), kindOf(key))
}

// itemIndex turns a subscript, which counts from the end if it is negative, into an offset.
func itemIndex(subscript float64, length int) int {
	if i := toInt(subscript); i >= 0 {
		return i
	}
	return toInt(subscript) + length
}

func sliceBounds(bounds *object, length int) (start, end int, err error) {
	size := float64(length)
	limits := [2]float64{0, size}
	for i, name := range [...]string{"start", "end"} {
		given := bounds.get(name)
		number, ok := asNumber(given)
		if bounds.position(name) < 0 || !ok && given != nil {
			return 0, 0, failf("Array/string slice indices must be integers")
		}
		if number < 0 {
			limits[i] = max(0, number+size)
		} else if ok && !math.IsNaN(number) {
			limits[i] = min(number, size)
		}
	}
	return int(limits[0]), max(int(limits[0]), int(math.Ceil(limits[1]))), nil
}

func sliceText(text string, bounds *object) (value, error) {
	length := utf8.RuneCountInString(text)
	start, end, err := sliceBounds(bounds, length)
	if length == len(text) {
		return text[start:end], err
	}
	return string([]rune(text)[start:end]), err
}

func subarrayIndices(items, sought []value) value {
	found := &array{}
	for i := 0; len(sought) > 0 && i+len(sought) <= len(items); i++ {
		if slices.EqualFunc(items[i:i+len(sought)], sought, equal) {
			found.items = append(found.items, float64(i))
		}
	}
	return found
}
