package jq

import (
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

func (c *compiler) term(t *gojq.Term) *filter {
	result, suffixes := identity(), t.SuffixList
	if t.Type == gojq.TermTypeIndex {
		suffixes = append([]*gojq.Suffix{{Index: t.Index}}, suffixes...)
	} else {
		result = c.primary(t)
	}
	checkLimit(len(suffixes), maxNesting, "nesting")
	for i := 0; i < len(suffixes); i++ {
		c.size++
		suffix := suffixes[i]
		if suffix.Optional {
			result = try(result, empty())
			continue
		}
		// A question mark after an index excuses that index alone.
		optional := i+1 < len(suffixes) && suffixes[i+1].Optional
		i += countTrue(optional)
		if suffix.Iter {
			result = pipe(result, c.iteration(optional))
		} else {
			result = indexing(result, c.subscript(suffix.Index), optional)
		}
	}
	return result
}

func (c *compiler) subscript(x *gojq.Index) *filter {
	bound := func(q *gojq.Query) *filter {
		if q == nil {
			return constant(nil)
		}
		return c.query(q)
	}
	switch {
	case x.Str != nil:
		return c.interpolation(x.Str, "@text")
	case x.Name != "":
		return constant(x.Name)
	case !x.IsSlice:
		return c.query(x.Start)
	}
	return combine(bound(x.End), bound(x.Start), func(_, end, start value) (value, error) {
		return objectOf(member{"start", start}, member{"end", end}), nil
	})
}

func (c *compiler) primary(t *gojq.Term) *filter {
	defer c.enter()()
	switch t.Type {
	case gojq.TermTypeIdentity:
		return identity()
	case gojq.TermTypeRecurse:
		return c.descent()
	case gojq.TermTypeNull:
		return constant(nil)
	case gojq.TermTypeTrue, gojq.TermTypeFalse:
		return constant(t.Type == gojq.TermTypeTrue)
	case gojq.TermTypeNumber:
		number, _ := parseNumber(t.Number)
		return constant(number)
	case gojq.TermTypeString:
		return c.interpolation(t.Str, "@text")
	case gojq.TermTypeFormat:
		if t.Str != nil {
			return c.interpolation(t.Str, t.Format)
		}
		return formatting(identity(), t.Format)
	case gojq.TermTypeFunc:
		return c.call(t.Func.Name, t.Func.Args)
	case gojq.TermTypeObject:
		return c.object(t.Object.KeyVals)
	case gojq.TermTypeArray:
		return c.array(t.Array.Query)
	case gojq.TermTypeUnary:
		if t.Unary.Op == gojq.OpAdd {
			return c.term(t.Unary.Term)
		}
		return transform(c.term(t.Unary.Term), negate)
	case gojq.TermTypeQuery:
		return c.query(t.Query)
	}
	return c.construct(t)
}

// construct compiles the terms that open with a keyword.
func (c *compiler) construct(t *gojq.Term) *filter {
	defer c.nest()()
	switch t.Type {
	case gojq.TermTypeIf:
		result := c.query(t.If.Else)
		for _, arm := range slices.Backward(t.If.Elif) {
			result = conditional(c.query(arm.Cond), c.query(arm.Then), result)
		}
		return conditional(c.query(t.If.Cond), c.query(t.If.Then), result)
	case gojq.TermTypeTry:
		if t.Try.Catch == nil {
			return try(c.query(t.Try.Body), empty())
		}
		return try(c.query(t.Try.Body), c.query(t.Try.Catch))
	case gojq.TermTypeReduce:
		return c.loop(t.Reduce.Query, t.Reduce.Start, t.Reduce.Patterns, t.Reduce.Update).reduce()
	case gojq.TermTypeForeach:
		f := t.Foreach
		return c.loop(f.Query, f.Start, f.Patterns, f.Update).foreach(c.query(f.Extract))
	case gojq.TermTypeLabel:
		return label(c.declare("label "+t.Label.Ident), c.query(t.Label.Body))
	}
	target := c.lookUp("label "+t.Break, 0)
	if target == nil {
		c.undefined("break", "$*label-"+t.Break[1:])
	}
	return breakTo(target)
}

func (c *compiler) loop(source, start *gojq.Query, patterns []*gojq.Pattern, update *gojq.Query) loop {
	return loop{source: c.query(source), start: c.query(start), bind: c.binder(patterns), update: c.query(update)}
}

func formatting(f *filter, format string) *filter {
	return transform(f, func(v value) (value, error) { return applyFormat(v, format[1:]) })
}

func (c *compiler) interpolation(s *gojq.String, format string) *filter {
	if s.Queries == nil {
		return constant(validText(s.Str))
	}
	var parts []*filter
	for _, q := range slices.Backward(s.Queries) {
		if q.Term.Type == gojq.TermTypeString {
			parts = append(parts, c.query(q))
		} else {
			parts = append(parts, formatting(c.query(q), format))
		}
	}
	return product(parts, func(texts []value) (value, error) {
		var joined strings.Builder
		for _, text := range slices.Backward(texts) {
			joined.WriteString(text.(string))
			checkBytes(joined.Len())
		}
		return joined.String(), nil
	})
}

func (c *compiler) array(q *gojq.Query) *filter {
	if q == nil {
		return constant(arrayOf())
	}
	return collecting(c.query(q))
}

// collecting is [items].
func collecting(items *filter) *filter {
	return computed(func(s *scope, in value) (value, error) {
		collected, err := items.collect(s, in)
		return arrayOf(collected...), err
	})
}

func (c *compiler) object(entries []*gojq.ObjectKeyVal) *filter {
	var parts []*filter
	for _, entry := range entries {
		key, v := c.objectEntry(entry)
		parts = append(parts, key, v)
	}
	return product(parts, func(values []value) (value, error) {
		built := &object{members: make([]member, 0, len(entries))}
		for i := 0; i < len(values); i += 2 {
			key, ok := values[i].(string)
			if !ok {
				return nil, failf("Cannot use %s as object key", describe(values[i]))
			}
			built.set(key, values[i+1])
		}
		return built, nil
	})
}

func (c *compiler) objectEntry(entry *gojq.ObjectKeyVal) (key, v *filter) {
	switch {
	case entry.KeyString != nil:
		key = c.interpolation(entry.KeyString, "@text")
	case entry.KeyQuery != nil:
		key = c.query(entry.KeyQuery)
	case entry.Key[0] != '$':
		key = constant(entry.Key)
	case entry.Val == nil:
		return constant(entry.Key[1:]), c.call(entry.Key, nil)
	default:
		key = c.call(entry.Key, nil)
	}
	if entry.Val == nil {
		return key, indexing(identity(), key, false)
	}
	return key, c.query(entry.Val)
}

// product builds a value from each combination of the results of parts. The first is the outer loop.
func product(parts []*filter, build func(values []value) (value, error)) *filter {
	if !slices.ContainsFunc(parts, func(f *filter) bool { return f.one == nil }) {
		return computed(func(s *scope, in value) (_ value, err error) {
			values := make([]value, len(parts))
			for i, part := range parts {
				if values[i], err = part.one(s, in); err != nil {
					return nil, err
				}
			}
			return build(values)
		})
	}
	return &filter{each: func(s *scope, in value, at *trail, out emit) error {
		return combinations(parts, s, in, make([]value, 0, len(parts)), func(values []value) error {
			v, err := build(values)
			if err != nil {
				return err
			}
			return out(v, at)
		})
	}}
}

func combinations(parts []*filter, s *scope, in value, chosen []value, use func([]value) error) error {
	if len(chosen) == len(parts) {
		return use(chosen)
	}
	return parts[len(chosen)].values(s, in, func(v value) error {
		return combinations(parts, s, in, append(chosen, v), use)
	})
}
