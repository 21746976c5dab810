package jq

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// builder compiles a call of a builtin.
type builder func(c *compiler, arguments []*filter) *filter

// library holds builtins by their signatures, such as "map/1".
type library map[string]builder

//go:embed builtins.jq
var definitions string

var builtins = sync.OnceValue(func() library {
	l := library{}
	l.addGenerators()
	l.addCollections()
	l.addStrings()
	l.addPatterns()
	l.addMathematics()
	l.addDates()
	l.addEnvironment()
	l.addDefinitions()
	l.plain("builtins", func(value) (value, error) {
		private := func(signature string) bool { return signature[0] == '_' }
		return arrayFrom(slices.DeleteFunc(slices.Sorted(maps.Keys(l)), private), boxed), nil
	})
	return l
})

// addDefinitions notes the builtins that are written in jq. Each is parsed only if it is used.
func (l library) addDefinitions() {
	for _, text := range strings.Split(definitions, "\ndef ")[1:] {
		head, _, _ := strings.Cut(text, ":")
		name, parameters, hasParameters := strings.Cut(head, "(")
		arity := countTrue(hasParameters) + strings.Count(parameters, ";")
		l[name+"/"+strconv.Itoa(arity)] = func(c *compiler, arguments []*filter) *filter {
			return c.expand("def "+text, arguments)
		}
	}
}

// plain adds a function of its input alone.
func (l library) plain(name string, apply func(in value) (value, error)) {
	l.method(name, func(_ *machine, in value) (value, error) { return apply(in) })
}

// method adds a function of its input and the machine.
func (l library) method(name string, apply func(m *machine, in value) (value, error)) {
	l[name+"/0"] = func(c *compiler, _ []*filter) *filter {
		m := c.machine
		return computed(func(_ *scope, in value) (value, error) { return apply(m, in) })
	}
}

// unary adds a function of its input and one value.
func (l library) unary(name string, apply func(in, a value) (value, error)) {
	l[name+"/1"] = func(_ *compiler, arguments []*filter) *filter {
		return combine(identity(), arguments[0], func(in, _, a value) (value, error) { return apply(in, a) })
	}
}

// binary adds a function of its input and two values.
func (l library) binary(name string, apply func(in, a, b value) (value, error)) {
	l[name+"/2"] = func(_ *compiler, arguments []*filter) *filter { return combine(arguments[0], arguments[1], apply) }
}
