package jq

import (
	"fmt"
	"slices"
)

// value is nil, a bool, a float64, a literal, a string of valid UTF-8, an *array or an *object.
type value = any

type array struct {
	items []value
	owner *editor
}

func arrayOf(items ...value) *array { return &array{items: items} }

func arrayFrom[T any](items []T, convert func(T) value) *array {
	converted := make([]value, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return arrayOf(converted...)
}

func boxed[T any](v T) value { return v }

type member struct {
	key   string
	value value
}

type object struct {
	members []member
	// index is built when a large object is first searched.
	index map[string]int
	owner *editor
}

// objectOf takes members whose keys are distinct.
func objectOf(members ...member) *object { return &object{members: members} }

func (o *object) position(key string) int {
	const smallObject = 24
	if len(o.members) <= smallObject {
		for i := range o.members {
			if o.members[i].key == key {
				return i
			}
		}
		return -1
	}
	if o.index == nil {
		o.index = make(map[string]int, len(o.members))
		for i, m := range o.members {
			o.index[m.key] = i
		}
	}
	if i, ok := o.index[key]; ok {
		return i
	}
	return -1
}

func (o *object) get(key string) value {
	if i := o.position(key); i >= 0 {
		return o.members[i].value
	}
	return nil
}

// set is for an object that nothing else refers to.
func (o *object) set(key string, v value) {
	if i := o.position(key); i >= 0 {
		o.members[i].value = v
		return
	}
	if o.index != nil {
		o.index[key] = len(o.members)
	}
	o.members = append(o.members, member{key, v})
}

func (o *object) sorted() []member {
	return slices.SortedFunc(slices.Values(o.members), compareKeys)
}

// kind is a JSON type. Values of different kinds sort in this order.
type kind int

const (
	nullKind kind = iota
	booleanKind
	numberKind
	stringKind
	arrayKind
	objectKind
)

func (k kind) String() string {
	return [...]string{"null", "boolean", "number", "string", "array", "object"}[k]
}

func kindOf(v value) kind {
	switch v.(type) {
	case nil:
		return nullKind
	case bool:
		return booleanKind
	case string:
		return stringKind
	case *array:
		return arrayKind
	case *object:
		return objectKind
	}
	return numberKind
}

func truthy(v value) bool {
	truth, isBoolean := v.(bool)
	return truth || !isBoolean && v != nil
}

func asNumber(v value) (float64, bool) {
	switch v := v.(type) {
	case float64:
		return v, true
	case literal:
		return v.nearest, true
	}
	return 0, false
}

// elements returns the values that .[] gives.
func elements(v value) ([]value, error) {
	switch v := v.(type) {
	case *array:
		return v.items, nil
	case *object:
		return arrayFrom(v.members, func(m member) value { return m.value }).items, nil
	}
	return nil, cannotIterate(v)
}

func cannotIterate(v value) error { return failf("Cannot iterate over %s", describe(v)) }

// failure is an error that try can catch.
type failure struct{ value value }

func (f *failure) Error() string { return toText(f.value) }

func failf(format string, args ...any) error { return &failure{fmt.Sprintf(format, args...)} }

// describe names a value for a message: string ("abc").
func describe(v value) string {
	const width = 14
	return kindOf(v).String() + " (" + abbreviate(v, width) + ")"
}

func abbreviate(v value, width int) string {
	p := printer{limit: width}
	p.value(v, 0)
	if len(p.out) > width {
		return validText(string(p.out[:width-3])) + "..."
	}
	return string(p.out)
}

func wrongType(v value, complaint string) error { return failf("%s %s", describe(v), complaint) }

func wrongTypes(a, b value, complaint string) error {
	return failf("%s and %s %s", describe(a), describe(b), complaint)
}
