package jq

import (
	"slices"

	"github.com/itchyny/gojq"
)

// binder destructures a value by the first of its patterns that works.
type binder struct {
	// names holds the variables of all the patterns.
	names    []*symbol
	patterns []destructurer
	// plain is set for a lone variable.
	plain bool
}

// destructurer stores the parts of v in the variables of s, and calls next for each way to do so.
type destructurer func(s *scope, v value, next func() error) error

func (b *binder) retries() bool { return len(b.patterns) > 1 }

func (b *binder) each(s *scope, v value, use func(s *scope) error) (err error) {
	if b.plain {
		return use(s.bind(b.names[0], v))
	}
	for _, destructure := range b.patterns {
		inner := s
		for _, name := range b.names {
			inner = inner.bind(name, nil)
		}
		err = destructure(inner, v, func() error { return use(inner) })
		if _, failed := err.(*failure); !failed { //nolint:errorlint // failures are never wrapped
			break
		}
	}
	return err
}

// binder compiles patterns, and brings their variables into the compiler's scope.
func (c *compiler) binder(patterns []*gojq.Pattern) binder {
	b := binder{plain: len(patterns) == 1 && patterns[0].Name != ""}
	for _, pattern := range patterns {
		b.patterns = append(b.patterns, c.pattern(&b, pattern))
	}
	return b
}

func (c *compiler) pattern(b *binder, pattern *gojq.Pattern) destructurer {
	defer c.enter()()
	if pattern.Name != "" {
		return c.patternVariable(b, pattern.Name)
	}
	var parts []destructurer
	for i, item := range pattern.Array {
		parts = append(parts, destructurePart(constant(float64(i)), c.pattern(b, item)))
	}
	for _, entry := range pattern.Object {
		key := constant(entry.Key)
		switch {
		case entry.KeyString != nil:
			key = c.interpolation(entry.KeyString, "@text")
		case entry.KeyQuery != nil:
			key = c.query(entry.KeyQuery)
		case entry.Key[0] == '$':
			key = constant(entry.Key[1:])
			parts = append(parts, destructurePart(key, c.patternVariable(b, entry.Key)))
		}
		if entry.Val != nil {
			parts = append(parts, destructurePart(key, c.pattern(b, entry.Val)))
		}
	}
	return destructureAll(parts)
}

func (c *compiler) patternVariable(b *binder, text string) destructurer {
	at := slices.IndexFunc(b.names, func(name *symbol) bool { return name.name == text })
	if at < 0 {
		at, b.names = len(b.names), append(b.names, c.declare(text))
	}
	name := b.names[at]
	return func(s *scope, v value, next func() error) error {
		s.find(name).value = v
		return next()
	}
}

func destructurePart(key *filter, inner destructurer) destructurer {
	return func(s *scope, v value, next func() error) error {
		return key.values(s, v, func(k value) error {
			part, err := index(v, k)
			if err != nil {
				return err
			}
			return inner(s, part, next)
		})
	}
}

func destructureAll(parts []destructurer) destructurer {
	if len(parts) == 1 {
		return parts[0]
	}
	first, rest := destructureAll(parts[:len(parts)/2]), destructureAll(parts[len(parts)/2:])
	return func(s *scope, v value, next func() error) error {
		return first(s, v, func() error { return rest(s, v, next) })
	}
}

// binding is source as $name | body.
func binding(source *filter, b binder, body *filter) *filter {
	each := func(s *scope, in value, at *trail, out emit) error {
		return source.values(s, in, func(v value) error {
			return b.each(s, v, func(s *scope) error { return body.each(s, in, at, out) })
		})
	}
	if !b.plain || source.one == nil {
		return &filter{each: each}
	}
	bound := generating(each, ifSingle(func(s *scope, in value) (value, error) {
		v, err := source.one(s, in)
		if err != nil {
			return nil, err
		}
		return body.one(s.bind(b.names[0], v), in)
	}, body))
	if body.edit != nil {
		bound.edit = func(s *scope, in value, e *editor) (value, error) {
			v, err := source.one(s, in)
			if err != nil {
				return nil, err
			}
			return body.edit(s.bind(b.names[0], e.share(v)), in, e)
		}
	}
	return bound
}
