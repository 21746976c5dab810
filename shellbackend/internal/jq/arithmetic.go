package jq

import (
	"math"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

func binaryOperator(op gojq.Operator) func(a, b value) (value, error) {
	switch op {
	case gojq.OpSub:
		return subtract
	case gojq.OpMul:
		return multiply
	case gojq.OpDiv:
		return divide
	case gojq.OpMod:
		return modulo
	}
	below := op == gojq.OpLt || op == gojq.OpLe || op == gojq.OpNe
	above := op == gojq.OpGt || op == gojq.OpGe || op == gojq.OpNe
	same := op == gojq.OpEq || op == gojq.OpLe || op == gojq.OpGe
	return func(a, b value) (value, error) {
		order := compare(a, b)
		return order < 0 && below || order > 0 && above || order == 0 && same, nil
	}
}

func bothNumbers(a, b value) (x, y float64, ok bool) {
	x, aIsNumber := asNumber(a)
	y, bIsNumber := asNumber(b)
	return x, y, aIsNumber && bIsNumber
}

func both[T any](a, b value) (x, y T, ok bool) {
	x, aIs := a.(T)
	y, bIs := b.(T)
	return x, y, aIs && bIs
}

func add(a, b value) (value, error) {
	if kindOf(a) < arrayKind {
		return addScalars(a, b)
	}
	return new(editor).add(a, b)
}

func addScalars(a, b value) (value, error) {
	if x, y, ok := bothNumbers(a, b); ok {
		return x + y, nil
	}
	if x, y, ok := both[string](a, b); ok {
		checkBytes(len(x) + len(y))
		return x + y, nil
	}
	if a == nil {
		return b, nil
	}
	if b == nil {
		return a, nil
	}
	return nil, wrongTypes(a, b, "cannot be added")
}

func subtract(a, b value) (value, error) {
	if x, y, ok := bothNumbers(a, b); ok {
		return x - y, nil
	}
	x, y, ok := both[*array](a, b)
	if !ok {
		return nil, wrongTypes(a, b, "cannot be subtracted")
	}
	unwanted := slices.SortedFunc(slices.Values(y.items), compare)
	return arrayOf(slices.DeleteFunc(slices.Clone(x.items), func(item value) bool {
		_, found := slices.BinarySearchFunc(unwanted, item, compare)
		return found
	})...), nil
}

func multiply(a, b value) (value, error) {
	if x, y, ok := bothNumbers(a, b); ok {
		return x * y, nil
	}
	if x, y, ok := both[*object](a, b); ok {
		return merge(x, y, 0), nil
	}
	for _, pair := range [...][2]value{{a, b}, {b, a}} {
		text, isText := pair[0].(string)
		if times, ok := asNumber(pair[1]); ok && isText {
			return repeatText(text, times)
		}
	}
	return nil, wrongTypes(a, b, "cannot be multiplied")
}

func repeatText(text string, times float64) (value, error) {
	if times < 0 || math.IsNaN(times) {
		return nil, nil
	}
	if times*float64(len(text)) > maxStringBytes {
		return nil, failf("Repeat string result too long")
	}
	return strings.Repeat(text, toInt(times)), nil
}

func merge(base, overlay *object, depth int) *object {
	merged := objectOf(slices.Clone(base.members)...)
	for _, m := range overlay.members {
		if x, y, ok := both[*object](merged.get(m.key), m.value); ok {
			m.value = merge(x, y, deeper(depth))
		}
		merged.set(m.key, m.value)
	}
	return merged
}

func divide(a, b value) (value, error) {
	x, y, ok := bothNumbers(a, b)
	if ok && y != 0 {
		return x / y, nil
	}
	if ok {
		return nil, wrongTypes(a, b, "cannot be divided because the divisor is zero")
	}
	if x, y, ok := both[string](a, b); ok {
		return splitText(x, y), nil
	}
	return nil, wrongTypes(a, b, "cannot be divided")
}

func modulo(a, b value) (value, error) {
	x, y, ok := bothNumbers(a, b)
	switch {
	case !ok:
		return nil, wrongTypes(a, b, "cannot be divided (remainder)")
	case math.IsNaN(x) || math.IsNaN(y):
		return math.NaN(), nil
	case toInt(y) == 0:
		return nil, wrongTypes(a, b, "cannot be divided (remainder) because the divisor is zero")
	}
	return float64(toInt(x) % toInt(y)), nil
}

func negate(v value) (value, error) {
	if number, ok := asNumber(v); ok {
		return -number, nil
	}
	return nil, wrongType(v, "cannot be negated")
}
