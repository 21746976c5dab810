// Package vars stores a shell's variables: their values, attributes and dynamic scopes.
// A subshell gets a [Store] of its own in constant time, and copies only what it changes.
package vars

import (
	"strconv"
	"strings"
)

// Attributes is a set of the flags that declare gives.
type Attributes uint16

// The attributes, in the order in which declare prints their [Letters].
const (
	Indexed Attributes = 1 << iota
	Associative
	Integer
	Nameref
	Readonly
	Traced
	Exported
	Capitalized
	Lower
	Upper
	// Dynamic marks a variable that the shell computes or watches, such as RANDOM.
	Dynamic
	// Temporary marks an assignment in front of a command.
	Temporary
)

// Letters spells each attribute, from the lowest bit.
const Letters = "aAinrtxclu"

func (a Attributes) String() string {
	var letters []byte
	for i := range len(Letters) {
		if a&(1<<i) != 0 {
			letters = append(letters, Letters[i])
		}
	}
	return string(letters)
}

// Variable is one binding of a name. Only one that [Store.Edit] or the like returned may be changed.
type Variable struct {
	Attributes Attributes
	// Assigned is false for a variable that is declared but has no value.
	Assigned bool
	// Array is set with the attribute Indexed, and Table with Associative.
	Array *Array
	Table *Table

	text string
	// A result of arithmetic stays a number until its text is needed.
	number  int64
	numeric bool
	// growing backs text after an append, so that the next one does not copy.
	growing *strings.Builder

	scope    int
	shadowed *Variable
	owner    *token
}

// Is reports whether the variable, which may be nil, has any of the attributes.
func (v *Variable) Is(attributes Attributes) bool { return v != nil && v.Attributes&attributes != 0 }

// Scope returns the depth of the scope that holds the variable: 0 for a global.
func (v *Variable) Scope() int { return v.scope }

// Shadowed returns the binding that this one hides, or nil.
func (v *Variable) Shadowed() *Variable { return v.shadowed }

// Text returns the value, which for an array is element 0. The variable may be nil.
func (v *Variable) Text() (text string, set bool) {
	switch {
	case v == nil:
		return "", false
	case v.Array != nil:
		return v.Array.Get(0)
	case v.Table != nil:
		return v.Table.Get("0")
	case v.numeric:
		return strconv.FormatInt(v.number, 10), true
	}
	return v.text, v.Assigned
}

// Number returns the value if it was stored as a number.
func (v *Variable) Number() (int64, bool) { return v.number, v.numeric }

// SetText sets the value, or an array's element 0.
func (v *Variable) SetText(text string) {
	v.Assigned = true
	switch {
	case v.Array != nil:
		v.Array.Set(0, text)
	case v.Table != nil:
		v.Table.Set("0", text)
	default:
		v.text, v.numeric, v.growing = text, false, nil
	}
}

// SetNumber sets the value of a variable that is not an array.
func (v *Variable) SetNumber(number int64) {
	v.Assigned, v.text, v.number, v.numeric, v.growing = true, "", number, true, nil
}

// AppendText extends the value of a variable that is not an array.
func (v *Variable) AppendText(text string) {
	if v.growing == nil {
		old, _ := v.Text()
		v.growing = &strings.Builder{}
		v.growing.WriteString(old)
	}
	v.growing.WriteString(text)
	v.Assigned, v.text, v.numeric = true, v.growing.String(), false
}

// MakeArray turns a scalar into an Indexed or Associative array, whose element 0 is its value.
func (v *Variable) MakeArray(kind Attributes) {
	if v.Is(Indexed | Associative) {
		return
	}
	text, set := v.Text()
	v.Attributes, v.text, v.numeric, v.growing = v.Attributes|kind, "", false, nil
	if kind == Indexed {
		v.Array = &Array{}
	} else {
		v.Table = &Table{}
	}
	if set {
		v.SetText(text)
	}
}

// Values returns the elements in order, and for a scalar its value. The caller does not change them.
func (v *Variable) Values() []string {
	if v.Is(Indexed) {
		return v.Array.ordered().values
	}
	if v.Is(Associative) {
		values := v.Table.Keys()
		for i, key := range values {
			values[i], _ = v.Table.Get(key)
		}
		return values
	}
	if text, set := v.Text(); set {
		return []string{text}
	}
	return nil
}

// Keys returns the subscripts of [Variable.Values].
func (v *Variable) Keys() []string {
	if v.Is(Associative) {
		return v.Table.Keys()
	}
	keys := make([]string, v.Len())
	for i := range keys {
		keys[i] = "0"
		if v.Array != nil {
			keys[i] = strconv.FormatInt(v.Array.ordered().indexAt(i), 10)
		}
	}
	return keys
}

// Len returns the number of elements.
func (v *Variable) Len() int {
	if v.Is(Associative) {
		return len(v.Table.entries)
	}
	if v.Is(Indexed) {
		return v.Array.count()
	}
	return len(v.Values())
}

// Size estimates the bytes that the variable holds.
func (v *Variable) Size() int64 {
	switch {
	case v == nil:
		return 0
	case v.Array != nil:
		return variableOverhead + v.Array.size
	case v.Table != nil:
		return variableOverhead + v.Table.size
	}
	return variableOverhead + int64(len(v.text))
}

// What a variable and its elements cost beyond their text, with the slack of growing.
const (
	variableOverhead = 256
	elementOverhead  = 64
	entryOverhead    = 160
)

// CopyFrom gives v the value and the attributes of another variable.
func (v *Variable) CopyFrom(other *Variable) {
	copied := other.clone(v.owner)
	copied.scope, copied.shadowed = v.scope, v.shadowed
	*v = *copied
}

func (v *Variable) clone(owner *token) *Variable {
	copied := *v
	copied.owner, copied.growing = owner, nil
	if v.Array != nil {
		copied.Array = v.Array.Clone()
	} else if v.Table != nil {
		copied.Table = v.Table.clone()
	}
	return &copied
}
