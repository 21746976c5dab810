package awk

import (
	"math"
	"strconv"
	"strings"
)

// cell is a variable or an element of an array. It holds a value or an array.
type cell struct {
	value
	array *array
}

func (c *cell) isArray() bool { return c.array != nil && !c.array.tentative }

// key is a subscript. One that is spelled as a 32-bit integer is held as that integer.
type key struct {
	text      string
	integer   int
	isInteger bool
}

func integerKey(integer int) key { return key{integer: integer, isInteger: true} }

func textKey(text string) key {
	digits := strings.TrimPrefix(text, "-")
	if digits == "" || len(digits) > 10 || digits[0] == '0' && text != "0" {
		return key{text: text}
	}
	integer := 0
	for _, c := range []byte(digits) {
		if c < '0' || c > '9' {
			return key{text: text}
		}
		integer = integer*10 + int(c-'0')
	}
	if len(digits) < len(text) {
		integer = -integer
	}
	if integer < math.MinInt32 || integer > math.MaxInt32 {
		return key{text: text}
	}
	return integerKey(integer)
}

func (m *machine) toKey(v value) key {
	if v.kind == numberKind && v.number == float64(int32(v.number)) {
		return integerKey(int(v.number))
	}
	return textKey(m.toString(v))
}

func (k key) String() string {
	if k.isInteger {
		return strconv.Itoa(k.integer)
	}
	return k.text
}

type element struct {
	cell
	// born numbers the elements as they are added, which decides their order in gawk.
	born int
}

type array struct {
	// dense holds the integer keys below its length, with nil for those that are missing.
	dense          []*element
	sparse         map[int]*element
	named          map[string]*element
	length, births int
	// A tentative array stands in an unset variable that was passed to a function. It becomes
	// real if the function uses it as an array.
	tentative bool
	// spare holds elements that are allocated and not yet used.
	spare []element
}

func (a *array) find(k key) *element {
	switch {
	case !k.isInteger:
		return a.named[k.text]
	case uint(k.integer) < uint(len(a.dense)):
		return a.dense[k.integer]
	}
	return a.sparse[k.integer]
}

// at returns an element, and adds it if it is missing.
func (a *array) at(k key) *cell {
	if found := a.find(k); found != nil {
		return &found.cell
	}
	if len(a.spare) == 0 {
		a.spare = make([]element, min(a.length/2+1, 64))
	}
	added := &a.spare[0]
	a.spare, added.born = a.spare[1:], a.births
	a.length++
	a.births++
	a.insert(k, added)
	return &added.cell
}

func (a *array) insert(k key, added *element) {
	const slack = 16
	switch {
	case !k.isInteger:
		if a.named == nil {
			a.named = map[string]*element{}
		}
		// The key may be part of a large block of input, which it should not keep alive.
		a.named[strings.Clone(k.text)] = added
	case k.integer >= 0 && k.integer < max(len(a.dense), 4*a.length+slack):
		for next := len(a.dense); next <= k.integer; next++ {
			a.dense = append(a.dense, a.sparse[next])
			delete(a.sparse, next)
		}
		a.dense[k.integer] = added
	default:
		if a.sparse == nil {
			a.sparse = map[int]*element{}
		}
		a.sparse[k.integer] = added
	}
}

func (a *array) set(name string, v value) { a.at(textKey(name)).value = v }

func (a *array) remove(k key) {
	switch {
	case a.find(k) == nil:
		return
	case !k.isInteger:
		delete(a.named, k.text)
	case uint(k.integer) < uint(len(a.dense)):
		a.dense[k.integer] = nil
	default:
		delete(a.sparse, k.integer)
	}
	if a.length--; a.length == 0 {
		a.clear()
	}
}

func (a *array) clear() {
	clear(a.dense)
	*a = array{dense: a.dense[:0]}
}

// fill replaces the elements with texts, numbered from first.
func (a *array) fill(first int, texts []string) {
	a.clear()
	a.spare = make([]element, len(texts))
	for i, text := range texts {
		a.at(integerKey(first + i)).value = inputValue(text)
	}
}

type entry struct {
	key key
	*element
}

// entries lists the elements in no useful order.
func (a *array) entries() []entry {
	entries := make([]entry, 0, a.length)
	for integer, found := range a.dense {
		if found != nil {
			entries = append(entries, entry{integerKey(integer), found})
		}
	}
	for integer, found := range a.sparse {
		entries = append(entries, entry{integerKey(integer), found})
	}
	for text, found := range a.named {
		entries = append(entries, entry{key{text: text}, found})
	}
	return entries
}
