package jq

// emit receives a result. Its error ends the filter that produced it.
type emit func(v value, at *trail) error

type (
	generator func(s *scope, in value, at *trail, out emit) error
	single    func(s *scope, in value) (value, error)
	editing   func(s *scope, in value, e *editor) (value, error)
)

// filter is a compiled expression.
type filter struct {
	// each runs the filter. Inside path(f), at is where in came from; elsewhere it is nil.
	each generator
	// one is set if the filter always has exactly one result, and is the faster way to it.
	one single
	// edit, if set, is like one for an input that the caller will not look at again.
	edit editing
}

// trail is a path, from its last key backwards, and the value that lies there.
type trail struct {
	parent *trail
	key    value
	value  value
}

func (t *trail) extend(key, v value) *trail {
	if t == nil {
		return nil
	}
	return &trail{t, key, v}
}

// leadsTo reports whether v came from the end of the path, and was not computed.
func (t *trail) leadsTo(v value) bool { return t == nil || t.value == v || isNaN(v) && isNaN(t.value) }

func (t *trail) keys() []value {
	length := 0
	for step := t; step.parent != nil; step = step.parent {
		length++
	}
	keys := make([]value, length)
	for step := t; step.parent != nil; step = step.parent {
		length--
		keys[length] = step.key
	}
	return keys
}

// scope is a chain of the variables, labels and filter arguments that are in force.
type scope struct {
	parent *scope
	name   *symbol
	value  value
	// A filter argument runs in the scope of the call that passed it.
	argument *filter
	caller   *scope
}

func (s *scope) bind(name *symbol, v value) *scope { return &scope{parent: s, name: name, value: v} }

// find returns the link for a name, which the compiler has seen to be in the chain. Nil finds nil.
func (s *scope) find(name *symbol) *scope {
	if name == nil {
		return nil
	}
	for s.name != name {
		s = s.parent
	}
	return s
}

// computed makes a filter whose one result is not part of its input.
func computed(one single) *filter {
	return &filter{one: one, each: func(s *scope, in value, at *trail, out emit) error {
		v, err := one(s, in)
		if err != nil {
			return err
		}
		return out(v, at)
	}}
}

// generating makes a filter that may have a shortcut, for when no path is being followed.
func generating(each generator, one single) *filter {
	if one == nil {
		return &filter{each: each}
	}
	direct := computed(one).each
	return &filter{one: one, each: func(s *scope, in value, at *trail, out emit) error {
		if at == nil {
			return direct(s, in, nil, out)
		}
		return each(s, in, at, out)
	}}
}

// ifSingle returns one if each of parts has one result, and else nil.
func ifSingle(one single, parts ...*filter) single {
	for _, part := range parts {
		if part.one == nil {
			return nil
		}
	}
	return one
}

func constant(v value) *filter {
	return computed(func(*scope, value) (value, error) { return v, nil })
}

func identity() *filter {
	return &filter{
		each: func(_ *scope, in value, at *trail, out emit) error { return out(in, at) },
		one:  func(_ *scope, in value) (value, error) { return in, nil },
		edit: func(_ *scope, in value, _ *editor) (value, error) { return in, nil },
	}
}

func empty() *filter {
	return &filter{each: func(*scope, value, *trail, emit) error { return nil }}
}

// values runs the filter aside from any path.
func (f *filter) values(s *scope, in value, use func(v value) error) error {
	return f.each(s, in, nil, func(v value, _ *trail) error { return use(v) })
}

func (f *filter) collect(s *scope, in value) (items []value, err error) {
	err = f.each(s, in, nil, func(v value, _ *trail) error {
		checkItems(len(items))
		items = append(items, v)
		return nil
	})
	return items, err
}

// stop is an error that ends a filter early. Each is known by its address.
type stop struct{ _ byte }

func (*stop) Error() string { return "break" }

// absorb returns err, unless it is this stop.
func (s *stop) absorb(err error) error {
	if err == error(s) { //nolint:errorlint // a stop is never wrapped
		return nil
	}
	return err
}

// first returns the filter's first result, if it has one.
func (f *filter) first(s *scope, in value) (result value, found bool, err error) {
	if f.one != nil {
		result, err = f.one(s, in)
		return result, true, err
	}
	return f.firstOfMany(s, in)
}

func (f *filter) firstOfMany(s *scope, in value) (result value, found bool, err error) {
	done := &stop{}
	err = f.each(s, in, nil, func(v value, _ *trail) error {
		result, found = v, true
		return done
	})
	return result, found, done.absorb(err)
}

// attempt runs the filter, and returns a failure of its own apart from any other error, such as
// one of the filters that take its results.
func (f *filter) attempt(s *scope, in value, at *trail, out emit) (caught *failure, err error) {
	var downstream error
	err = f.each(s, in, at, func(v value, at *trail) error {
		downstream = out(v, at)
		return downstream
	})
	if failed, ok := err.(*failure); ok && downstream == nil { //nolint:errorlint // failures are never wrapped
		return failed, nil
	}
	return nil, err
}

// combine applies a function to each pair of results of a and b. As in jq, b is the outer loop.
func combine(a, b *filter, apply func(in, a, b value) (value, error)) *filter {
	if a.one != nil && b.one != nil {
		return computed(func(s *scope, in value) (value, error) {
			y, err := b.one(s, in)
			if err != nil {
				return nil, err
			}
			x, err := a.one(s, in)
			if err != nil {
				return nil, err
			}
			return apply(in, x, y)
		})
	}
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		return b.values(s, in, func(y value) error {
			return a.values(s, in, func(x value) error {
				v, err := apply(in, x, y)
				if err != nil {
					return err
				}
				return out(v, at)
			})
		})
	}}
}

// transform applies a function to each result of f.
func transform(f *filter, apply func(v value) (value, error)) *filter {
	return pipe(f, computed(func(_ *scope, in value) (value, error) { return apply(in) }))
}
