package jq

func (l library) addGenerators() {
	l["empty/0"] = func(*compiler, []*filter) *filter { return empty() }
	l["range/3"] = func(c *compiler, arguments []*filter) *filter { return c.numberRange(arguments) }
	l["limit/2"] = func(_ *compiler, arguments []*filter) *filter { return limit(arguments[0], arguments[1]) }
	l["path/1"] = func(_ *compiler, arguments []*filter) *filter { return pathsOf(arguments[0]) }
	l["getpath/1"] = func(_ *compiler, arguments []*filter) *filter { return following(arguments[0]) }
	l["setpath/2"] = func(_ *compiler, arguments []*filter) *filter { return setting(arguments[0], arguments[1]) }
	l["fromstream/1"] = func(_ *compiler, arguments []*filter) *filter { return fromStream(arguments[0]) }
	l["recurse/1"] = func(c *compiler, arguments []*filter) *filter {
		return c.looping(c.builtin("_recurse", arguments...), constant(true), arguments[0], true)
	}
	l["while/2"] = func(c *compiler, arguments []*filter) *filter {
		return c.looping(c.builtin("_while", arguments...), arguments[0], arguments[1], true)
	}
	l["until/2"] = func(c *compiler, arguments []*filter) *filter {
		return c.looping(c.builtin("_until", arguments...), arguments[0], arguments[1], false)
	}
	l.plain("error", func(in value) (value, error) { return nil, &failure{in} })
	l.unary("delpaths", deleteListed)
}

func (m *machine) numberRange(arguments []*filter) *filter {
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		return combinations(arguments, s, in, nil, func(bounds []value) (err error) {
			next, end, ok := bothNumbers(bounds[0], bounds[1])
			step, isNumber := asNumber(bounds[2])
			if !ok || !isNumber {
				return failf("Range bounds must be numeric")
			}
			for ; err == nil && (step > 0 && next < end || step < 0 && next > end); next += step {
				m.tick()
				err = out(next, at)
			}
			return err
		})
	}}
}

// limit gives the first results of f, or all of them if the count is negative.
func limit(count, f *filter) *filter {
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		return count.values(s, in, func(wanted value) error {
			left, ok := asNumber(wanted)
			if compare(wanted, 0.0) < 0 {
				return f.each(s, in, at, out)
			}
			if !ok {
				return wrongTypes(wanted, 1.0, "cannot be subtracted")
			}
			if left == 0 {
				return nil
			}
			done := &stop{}
			return done.absorb(f.each(s, in, at, func(v value, at *trail) error {
				left--
				if err := out(v, at); err != nil || left > 0 {
					return err
				}
				return done
			}))
		})
	}}
}

// looping is while, or until if it goes on while test is false. It needs no stack when test and
// next have one result each. Otherwise it is the recursive definition.
func (m *machine) looping(recursive, test, next *filter, while bool) *filter {
	if test.one == nil || next.one == nil {
		return recursive
	}
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		if at != nil {
			return recursive.each(s, in, at, out)
		}
		for ; ; m.tick() {
			verdict, err := test.one(s, in)
			if err == nil && truthy(verdict) {
				err = out(in, nil)
			}
			if err != nil || truthy(verdict) != while {
				return err
			}
			if in, err = next.one(s, in); err != nil {
				return err
			}
		}
	}}
}

func pathsOf(f *filter) *filter {
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		return f.eachPath(s, in, func(keys []value) error { return out(arrayOf(keys...), at) })
	}}
}

func pathKeys(path value) ([]value, error) {
	if keys, ok := path.(*array); ok {
		return keys.items, nil
	}
	return nil, failf("Path must be specified as an array")
}

// following is getpath, which may itself be part of a path.
func following(path *filter) *filter {
	follow := func(v, path value, at *trail) (value, *trail, error) {
		keys, err := pathKeys(path)
		for i := 0; i < len(keys) && err == nil; i++ {
			intact := at.leadsTo(v)
			v, err = index(v, keys[i])
			if intact {
				at = at.extend(keys[i], v)
			}
		}
		return v, at, err
	}
	return generating(func(s *scope, in value, at *trail, out emit) error {
		return path.values(s, in, func(keys value) error {
			v, at, err := follow(in, keys, at)
			if err != nil {
				return err
			}
			return out(v, at)
		})
	}, combine(identity(), path, func(in, _, keys value) (value, error) {
		v, _, err := follow(in, keys, nil)
		return v, err
	}).one)
}

// setting is setpath.
func setting(path, source *filter) *filter {
	set := func(e *editor, in, path, v value) (value, error) {
		keys, err := pathKeys(path)
		if err != nil {
			return nil, err
		}
		return e.setPath(in, keys, v)
	}
	if path.one == nil || source.one == nil {
		return combine(path, source, func(in, path, v value) (value, error) { return set(&editor{}, in, path, v) })
	}
	return editingWith(source, func(s *scope, in, v value, e *editor) (value, error) {
		keys, err := path.one(s, in)
		if err != nil {
			return nil, err
		}
		return set(e, in, e.share(keys), v)
	})
}

func deleteListed(in, list value) (value, error) {
	listed, ok := list.(*array)
	if !ok {
		return nil, failf("Paths must be specified as an array")
	}
	paths := make([][]value, len(listed.items))
	for i, path := range listed.items {
		keys, ok := path.(*array)
		if !ok {
			return nil, failf("Path must be specified as array, not %s", kindOf(path))
		}
		paths[i] = keys.items
	}
	return deletePaths(in, paths)
}

func fromStream(events *filter) *filter {
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		built, e := value(nil), &editor{}
		return events.values(s, in, func(event value) error {
			path, err := index(event, 0.0)
			if err != nil {
				return err
			}
			keys, err := pathKeys(path)
			if err != nil {
				return err
			}
			parts, closingDepth := event.(*array).items, 1
			if len(parts) == 2 {
				closingDepth = 0
				built, err = e.setPath(built, keys, parts[1])
			}
			if err != nil || len(keys) != closingDepth {
				return err
			}
			whole := built
			built, e = nil, &editor{}
			return out(whole, at)
		})
	}}
}
