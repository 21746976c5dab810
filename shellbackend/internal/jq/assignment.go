package jq

import "github.com/itchyny/gojq"

// eachPath calls use with each path that f stands for in the input.
func (f *filter) eachPath(s *scope, in value, use func(keys []value) error) error {
	return f.each(s, in, &trail{value: in}, func(v value, at *trail) error {
		if !at.leadsTo(v) {
			return failf("Invalid path expression with result %s", abbreviate(v, pathValueWidth))
		}
		return use(at.keys())
	})
}

// change gives the new value at a path. If it keeps nothing, the path is deleted.
type change func(old value) (v value, keep bool, err error)

func (e *editor) rewrite(target *filter, s *scope, in value, apply change) (value, error) {
	var paths, doomed [][]value
	// All are found first, since the input may be about to change in place.
	err := target.eachPath(s, in, func(keys []value) error {
		checkItems(len(paths))
		paths = append(paths, keys)
		return nil
	})
	for i := 0; i < len(paths) && err == nil; i++ {
		var v value
		var keep bool
		if v, err = getPath(in, paths[i]); err == nil {
			v, keep, err = apply(v)
		}
		if keep && err == nil {
			in, err = e.setPath(in, paths[i], v)
		} else {
			doomed = append(doomed, paths[i])
		}
	}
	if err != nil || doomed == nil {
		return in, err
	}
	e.disown(in, false, 0)
	return deletePaths(in, doomed)
}

// modification is target |= f.
func modification(target, f *filter) *filter {
	edit := func(s *scope, in value, e *editor) (value, error) {
		return e.rewrite(target, s, in, func(old value) (value, bool, error) {
			e.disown(old, false, 0)
			if slice, ok := old.(*array); ok {
				for _, item := range slice.items { // a slice is not owned, though its items may be
					e.disown(item, false, 0)
				}
			}
			return f.first(s, old)
		})
	}
	modified := computed(func(s *scope, in value) (value, error) { return edit(s, in, &editor{}) })
	modified.edit = edit
	return modified
}

// updater combines the old value at a path with the right side of an assignment.
type updater func(e *editor, old, operand value) (value, error)

// updateOperator returns nil if op is not an assignment.
func updateOperator(op gojq.Operator) updater {
	switch op {
	case gojq.OpAssign:
		return func(_ *editor, _, operand value) (value, error) { return operand, nil }
	case gojq.OpUpdateAdd:
		return (*editor).add
	case gojq.OpUpdateAlt:
		return func(_ *editor, old, operand value) (value, error) {
			if truthy(old) {
				return old, nil
			}
			return operand, nil
		}
	case gojq.OpUpdateSub, gojq.OpUpdateMul, gojq.OpUpdateDiv, gojq.OpUpdateMod:
		operate := binaryOperator(op - gojq.OpUpdateSub + gojq.OpSub)
		return func(e *editor, old, operand value) (value, error) { return operate(e.share(old), operand) }
	}
	return nil
}

func assignment(target, source *filter, update updater) *filter {
	assign := func(s *scope, in, operand value, e *editor) (value, error) {
		return e.rewrite(target, s, in, func(old value) (value, bool, error) {
			v, err := update(e, old, operand)
			return v, true, err
		})
	}
	if source.one != nil {
		return editingWith(source, assign)
	}
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		return source.values(s, in, func(operand value) error {
			v, err := assign(s, in, operand, &editor{})
			if err != nil {
				return err
			}
			return out(v, at)
		})
	}}
}

// editingWith makes a filter that changes its input by the one result of source.
func editingWith(source *filter, apply func(s *scope, in, operand value, e *editor) (value, error)) *filter {
	edit := func(s *scope, in value, e *editor) (value, error) {
		operand, err := source.one(s, in)
		if err != nil {
			return nil, err
		}
		return apply(s, in, e.share(operand), e)
	}
	made := computed(func(s *scope, in value) (value, error) { return edit(s, in, &editor{}) })
	made.edit = edit
	return made
}

// addition is left + right. In a reduce, . + [$x] need not copy.
func addition(left, right *filter) *filter {
	sum := combine(left, right, func(_, a, b value) (value, error) { return add(a, b) })
	if left.edit != nil && right.one != nil {
		sum.edit = editingWith(right, func(s *scope, in, operand value, e *editor) (value, error) {
			v, err := left.edit(s, in, e)
			if err != nil {
				return nil, err
			}
			return e.add(v, operand)
		}).edit
	}
	return sum
}
