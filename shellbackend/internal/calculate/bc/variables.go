package bc

import (
	"fmt"
	"math"

	"github.com/computerfs/computerfs/shellbackend/internal/calculate/decimal"
)

const largestIndex = 1<<24 - 1

// slot holds the variable and the array that have one name. A call saves and restores them.
type slot struct {
	name  string
	value decimal.Number
	array map[int]decimal.Number
	// setting is where scale, ibase and obase really live.
	setting *setting
}

type setting struct {
	value       *int
	least, most int
}

func (m *Machine) slot(name string) *slot {
	found := m.slots[name]
	if found != nil {
		return found
	}
	found = &slot{name: name, array: map[int]decimal.Number{}}
	switch name {
	case "scale":
		found.setting = &setting{&m.scale, 0, math.MaxInt32}
	case "ibase":
		found.setting = &setting{&m.inputBase, 2, 36}
	case "obase":
		found.setting = &setting{&m.outputBase, 2, math.MaxInt32}
	}
	m.slots[name] = found
	return found
}

// place is a variable, an element of an array, or (as an argument) a whole array.
type place struct {
	slot       *slot
	index      expression
	wholeArray bool
	address    int
}

// locate returns the index of an element, and -1 for a variable.
func (p *place) locate(m *Machine) int {
	if p.wholeArray {
		m.fail("array %s[] is used as a number", p.slot.name)
	} else if p.index == nil {
		return -1
	}
	index := p.index.evaluate(m).Int()
	m.address = p.address
	if index < 0 || index > largestIndex {
		m.fail("Array %s subscript out of bounds.", p.slot.name)
	}
	return index
}

func (p *place) evaluate(m *Machine) decimal.Number { return p.load(p.locate(m)) }

func (p *place) load(index int) decimal.Number {
	if index >= 0 {
		return p.slot.array[index]
	}
	if p.slot.setting != nil {
		return decimal.Of(*p.slot.setting.value)
	}
	return p.slot.value
}

func (p *place) store(m *Machine, index int, value decimal.Number) {
	switch {
	case index >= 0:
		p.slot.array[index] = value
	case p.slot.setting != nil:
		m.set(p.slot.name, p.slot.setting, value.Int())
	default:
		p.slot.value = value
	}
}

func (m *Machine) set(name string, s *setting, value int) {
	switch {
	case name == "scale" && value > decimal.MaxDigits:
		m.check(decimal.ErrTooLarge)
	case value < 0:
		m.tell("warning", fmt.Sprintf("negative %s, set to %d", name, s.least))
	case value < s.least:
		m.tell("warning", fmt.Sprintf("%s too small, set to %d", name, s.least))
	case value > s.most:
		m.tell("warning", fmt.Sprintf("%s too large, set to %d", name, s.most))
	}
	*s.value = min(max(value, s.least), s.most)
}
