package jq

func pipe(left, right *filter) *filter {
	piped := generating(func(s *scope, in value, at *trail, out emit) error {
		if left.one == nil || at != nil {
			return left.each(s, in, at, func(v value, at *trail) error { return right.each(s, v, at, out) })
		}
		v, err := left.one(s, in)
		if err != nil {
			return err
		}
		return right.each(s, v, nil, out)
	}, ifSingle(func(s *scope, in value) (value, error) {
		v, err := left.one(s, in)
		if err != nil {
			return nil, err
		}
		return right.one(s, v)
	}, left, right))
	if left.edit != nil && right.edit != nil {
		piped.edit = func(s *scope, in value, e *editor) (value, error) {
			v, err := left.edit(s, in, e)
			if err != nil {
				return nil, err
			}
			return right.edit(s, v, e)
		}
	}
	return piped
}

func (m *machine) comma(parts []*filter) *filter {
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		for _, part := range parts {
			m.tick()
			if err := part.each(s, in, at, out); err != nil {
				return err
			}
		}
		return nil
	}}
}

func conditional(condition, then, otherwise *filter) *filter {
	branch := func(v value) *filter {
		if truthy(v) {
			return then
		}
		return otherwise
	}
	chosen := generating(func(s *scope, in value, at *trail, out emit) error {
		if condition.one == nil {
			return condition.values(s, in, func(v value) error { return branch(v).each(s, in, at, out) })
		}
		v, err := condition.one(s, in)
		if err != nil {
			return err
		}
		return branch(v).each(s, in, at, out)
	}, ifSingle(func(s *scope, in value) (value, error) {
		v, err := condition.one(s, in)
		if err != nil {
			return nil, err
		}
		return branch(v).one(s, in)
	}, condition, then, otherwise))
	if condition.one != nil && then.edit != nil && otherwise.edit != nil {
		chosen.edit = func(s *scope, in value, e *editor) (value, error) {
			v, err := condition.one(s, in)
			if err != nil {
				return nil, err
			}
			return branch(v).edit(s, in, e)
		}
	}
	return chosen
}

func truthOf(f *filter) *filter { return conditional(f, constant(true), constant(false)) }

// alternative is left // right. As in jq, an error on the left is not caught.
func alternative(left, right *filter) *filter {
	return generating(func(s *scope, in value, at *trail, out emit) error {
		found := false
		err := left.each(s, in, at, func(v value, at *trail) error {
			if !truthy(v) {
				return nil
			}
			found = true
			return out(v, at)
		})
		if err != nil || found {
			return err
		}
		return right.each(s, in, at, out)
	}, ifSingle(func(s *scope, in value) (value, error) {
		if v, err := left.one(s, in); err != nil || truthy(v) {
			return v, err
		}
		return right.one(s, in)
	}, left, right))
}

func try(body, handler *filter) *filter {
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		caught, err := body.attempt(s, in, at, out)
		if caught == nil {
			return err
		}
		return handler.each(s, caught.value, at, out)
	}}
}

func label(name *symbol, body *filter) *filter {
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		exit := &stop{}
		return exit.absorb(body.each(s.bind(name, exit), in, at, out))
	}}
}

func breakTo(name *symbol) *filter {
	return &filter{each: func(s *scope, _ value, _ *trail, _ emit) error { return s.find(name).value.(*stop) }}
}

// loop is the parts of reduce or foreach.
type loop struct {
	source, start, update *filter
	bind                  binder
}

func (l loop) reduce() *filter {
	each := func(s *scope, in value, at *trail, out emit) error {
		return l.start.each(s, in, at, func(state value, at *trail) error {
			state, at, err := l.fold(s, in, state, at)
			if err != nil {
				return err
			}
			return out(state, at)
		})
	}
	return generating(each, ifSingle(func(s *scope, in value) (value, error) {
		state, err := l.start.one(s, in)
		if err == nil {
			state, _, err = l.fold(s, in, state, nil)
		}
		return state, err
	}, l.start))
}

func (l loop) fold(s *scope, in, state value, at *trail) (value, *trail, error) {
	keep := func(v value, where *trail) error {
		state, at = v, where
		return nil
	}
	step := func(s *scope) error {
		previous := state
		state = nil
		return l.update.each(s, previous, at, keep)
	}
	e := new(editor)
	if l.update.edit != nil && at == nil && !l.bind.retries() {
		step = func(s *scope) (err error) {
			state, err = l.update.edit(s, state, e)
			return err
		}
	}
	err := l.source.values(s, in, func(item value) error { return l.bind.each(s, item, step) })
	return state, at, err
}

func (l loop) foreach(extract *filter) *filter {
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		return l.start.values(s, in, func(state value) error {
			return l.source.each(s, in, at, func(item value, at *trail) error {
				return l.bind.each(s, item, func(s *scope) error {
					previous := state
					state = nil
					return l.update.values(s, previous, func(v value) error {
						state = v
						return extract.each(s, v, at, out)
					})
				})
			})
		})
	}}
}
