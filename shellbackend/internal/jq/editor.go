package jq

import (
	"math"
	"slices"
)

// editor changes values along paths. It copies a container the first time that it changes it, and
// then owns the copy and changes that in place, which keeps a long run of changes linear. Nothing
// but the value being edited may refer to an owned container: see [editor.share].
type editor struct {
	// owns is false until the editor has made a copy.
	owns bool
}

// share gives up all that is owned inside a value, which can then be kept anywhere.
func (e *editor) share(v value) value {
	if e.owns {
		e.disown(v, true, 0)
	}
	return v
}

// disown gives up v. Owned containers lie only inside owned ones, unless v was built by a filter.
func (e *editor) disown(v value, built bool, depth int) {
	switch v := v.(type) {
	case *array:
		if built || v.owner == e {
			v.owner = nil
			for _, item := range v.items {
				e.disown(item, built, deeper(depth))
			}
		}
	case *object:
		if built || v.owner == e {
			v.owner = nil
			for _, m := range v.members {
				e.disown(m.value, built, deeper(depth))
			}
		}
	}
}

func (e *editor) array(v value) *array {
	original, ok := v.(*array)
	e.owns = true
	if !ok {
		return &array{owner: e}
	}
	if original.owner == e {
		return original
	}
	return &array{items: slices.Clone(original.items), owner: e}
}

func (e *editor) object(v value) *object {
	original, ok := v.(*object)
	e.owns = true
	if !ok {
		return &object{owner: e}
	}
	if original.owner == e {
		return original
	}
	return &object{members: slices.Clone(original.members), owner: e}
}

func getPath(v value, keys []value) (_ value, err error) {
	for i := 0; i < len(keys) && err == nil; i++ {
		v, err = index(v, keys[i])
	}
	return v, err
}

func (e *editor) setPath(container value, keys []value, v value) (value, error) {
	if len(keys) == 0 {
		return v, nil
	}
	checkLimit(len(keys), maxNesting, "nesting")
	part, err := index(container, keys[0])
	if err == nil {
		part, err = e.setPath(part, keys[1:], v)
	}
	if err != nil {
		return nil, err
	}
	return e.set(container, keys[0], part)
}

// set stores v under a key that index accepts for the container.
func (e *editor) set(container, key, v value) (value, error) {
	switch key := key.(type) {
	case string:
		changed := e.object(container)
		changed.set(key, v)
		return changed, nil
	case *object:
		return e.setSlice(container, key, v)
	case *array:
		return nil, failf("Cannot update field at array index of array")
	}
	number, _ := asNumber(key)
	changed := e.array(container)
	i := itemIndex(number, len(changed.items))
	switch {
	case math.IsNaN(number):
		return nil, failf("Cannot set array element at NaN index")
	case i < 0:
		return nil, failf("Out of bounds negative array index")
	case i >= maxItems:
		return nil, failf("Array index too large")
	case i >= len(changed.items):
		changed.items = append(changed.items, make([]value, i+1-len(changed.items))...)
	}
	changed.items[i] = v
	return changed, nil
}

func (e *editor) setSlice(container value, bounds *object, v value) (value, error) {
	replacement, ok := v.(*array)
	if kindOf(container) == stringKind {
		return nil, failf("Cannot update field at object index of string")
	}
	if !ok {
		return nil, failf("A slice of an array can only be assigned another array")
	}
	changed := e.array(container)
	start, end, err := sliceBounds(bounds, len(changed.items))
	changed.items = slices.Concat(changed.items[:start], replacement.items, changed.items[end:])
	checkItems(len(changed.items))
	return changed, err
}

// add is a + b, where a may be changed.
func (e *editor) add(a, b value) (value, error) {
	switch {
	case kindOf(a) == arrayKind && kindOf(b) == arrayKind:
		sum := e.array(a)
		checkItems(len(sum.items) + len(b.(*array).items))
		sum.items = append(sum.items, b.(*array).items...)
		return sum, nil
	case kindOf(a) == objectKind && kindOf(b) == objectKind:
		sum := e.object(a)
		for _, m := range b.(*object).members {
			sum.set(m.key, m.value)
		}
		return sum, nil
	}
	return addScalars(a, b)
}

// deletePaths removes what the paths lead to, all as of the same moment.
func deletePaths(v value, paths [][]value) (value, error) {
	if slices.ContainsFunc(paths, func(keys []value) bool { return len(keys) == 0 }) {
		return nil, nil
	}
	slices.SortStableFunc(paths, func(a, b []value) int { return compare(a[0], b[0]) })
	var doomed []value
	e := &editor{}
	for len(paths) > 0 {
		key, whole := paths[0][0], false
		var rests [][]value
		for ; len(paths) > 0 && (rests == nil || equal(paths[0][0], key)); paths = paths[1:] {
			checkLimit(len(paths[0]), maxNesting, "nesting")
			rests, whole = append(rests, paths[0][1:]), whole || len(paths[0]) == 1
		}
		var err error
		if whole {
			doomed = append(doomed, key)
		} else if v, err = e.deleteBelow(v, key, rests); err != nil {
			return nil, err
		}
	}
	return deleteKeys(v, doomed)
}

func (e *editor) deleteBelow(container, key value, paths [][]value) (value, error) {
	part, err := index(container, key)
	if err != nil || part == nil {
		return container, err
	}
	if part, err = deletePaths(part, paths); err != nil {
		return nil, err
	}
	return e.set(container, key, part)
}

func deleteKeys(container value, keys []value) (value, error) {
	if container == nil || len(keys) == 0 {
		return container, nil
	}
	switch c := container.(type) {
	case *array:
		return deleteItems(c.items, keys)
	case *object:
		doomed := make([]bool, len(c.members))
		for _, key := range keys {
			name, ok := key.(string)
			if !ok {
				return nil, failf("Cannot delete %s field of object", kindOf(key))
			}
			if i := c.position(name); i >= 0 {
				doomed[i] = true
			}
		}
		return objectOf(survivors(c.members, doomed)...), nil
	}
	return nil, failf("Cannot delete fields from %s", kindOf(container))
}

func deleteItems(items, keys []value) (value, error) {
	doomed := make([]bool, len(items))
	for _, key := range keys {
		var start, end int
		var err error
		if number, ok := asNumber(key); ok {
			start = min(itemIndex(number, len(items)), len(items))
			end = start + 1
		} else if bounds, ok := key.(*object); !ok {
			return nil, failf("Cannot delete %s element of array", kindOf(key))
		} else if start, end, err = sliceBounds(bounds, len(items)); err != nil {
			return nil, err
		}
		for i := max(start, 0); i < min(end, len(items)); i++ {
			doomed[i] = true
		}
	}
	return arrayOf(survivors(items, doomed)...), nil
}

func survivors[T any](items []T, doomed []bool) (kept []T) {
	for i, item := range items {
		if !doomed[i] {
			kept = append(kept, item)
		}
	}
	return kept
}
