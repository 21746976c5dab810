// Package reseed gives a saved CPython a new secret for its hashes.
//
// An interpreter that starts from an image of its memory would otherwise hash as every other does.
// [Survey] finds, once, all that depends on the secret: the hashes that strings keep, and the layout of
// dictionaries, sets and CPython's internal tables. [Plan.Apply] works those out again at each start.
//
// Survey searches the memory, and takes for an object only what is laid out as the old secret demands.
// The offsets are those of CPython 3.14 with 32-bit pointers.
package reseed

import (
	"crypto/rand"
	"encoding/binary"
)

// Types has the addresses of CPython's type objects.
type Types struct{ String, Bytes, Set, FrozenSet uint32 }

// Plan has the addresses of what depends on the secret.
type Plan struct {
	Types  Types
	Secret uint32
	// Texts are the strings and bytes objects that have been hashed.
	Texts []uint32
	// Keys are the key tables of dictionaries.
	Keys, Sets []uint32
	// TextTables are the _Py_hashtable_t whose keys are strings, and NameTables those of C strings.
	TextTables, NameTables []uint32
}

// memory is the interpreter's. A word outside it reads as 0, since Survey follows what may be no pointer.
type memory []byte

func (m memory) holds(address, length uint32) bool {
	return uint64(address)+uint64(length) <= uint64(len(m))
}

func (m memory) word(address uint32) uint32 {
	if !m.holds(address, 4) {
		return 0
	}
	return binary.LittleEndian.Uint32(m[address:])
}

func (m memory) setWord(address, value uint32) { binary.LittleEndian.PutUint32(m[address:], value) }

// The offsets in any object, and in a string or a bytes object.
const (
	objectType = 4
	textLength = 8
	textHash   = 12
	// noHash stands for one that has not been worked out.
	noHash = ^uint32(0)
)

// Survey finds what depends on the secret.
func Survey(content []byte, types Types, secret uint32) *Plan {
	m := memory(content)
	p := &Plan{Types: types, Secret: secret}
	for address := uint32(0); m.holds(address, 32); address += 4 {
		switch m.word(address + objectType) {
		case 0:
		case types.String, types.Bytes:
			start, length := p.textOf(m, address)
			if length > 0 && m.holds(start, length) && m.word(address+textHash) == p.hash(m, start, length) {
				p.Texts = append(p.Texts, address)
			}
		case types.Set, types.FrozenSet:
			if m.isSet(address) {
				p.Sets = append(p.Sets, address)
			}
		default:
			if m.keysAt(address).isSound() {
				p.Keys = append(p.Keys, address)
			}
			p.surveyTable(m, address)
		}
	}
	return p
}

// Apply draws a new secret, and brings the memory into line with it.
func (p *Plan) Apply(content []byte) {
	m := memory(content)
	rand.Read(m[p.Secret:][:secretSize])
	for _, address := range p.Texts {
		start, length := p.textOf(m, address)
		m.setWord(address+textHash, p.hash(m, start, length))
	}
	for _, address := range p.Keys {
		p.rebuildKeys(m.keysAt(address))
	}
	for _, address := range p.Sets {
		p.rebuildSet(m, address)
	}
	for _, address := range p.TextTables {
		m.rebuildTable(address, func(key uint32) uint32 { return m.word(key + textHash) })
	}
	for _, address := range p.NameTables {
		m.rebuildTable(address, func(key uint32) uint32 { return p.hash(m, key, m.nameLength(key)) })
	}
}

// textOf returns where the characters of a string or a bytes object are.
func (p *Plan) textOf(m memory, address uint32) (start, length uint32) {
	const compact, ascii = 1 << 5, 1 << 6
	length = m.word(address + textLength)
	if m.word(address+objectType) == p.Types.Bytes {
		return address + 16, length
	}
	state := m.word(address + 16)
	width := state >> 2 & 7
	switch {
	case state&compact == 0:
		return 0, 0
	case state&ascii != 0:
		return address + 20, length
	}
	return address + 28, length * width
}

func (p *Plan) isText(m memory, object uint32) bool {
	kind := m.word(object + objectType)
	return kind == p.Types.String || kind == p.Types.Bytes
}

// hashOf returns the new hash of a key. Only a text's changes: the caller must check that the image has
// no key that holds one, as a tuple may.
func (p *Plan) hashOf(m memory, key, old uint32) uint32 {
	if p.isText(m, key) {
		return m.word(key + textHash)
	}
	return old
}

// perturbShift is how fast the higher bits of a hash come into the search of a dictionary or a set.
const perturbShift = 5
