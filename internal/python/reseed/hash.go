package reseed

import "encoding/binary"

// secretSize is the size of _Py_HashSecret.
const secretSize = 24

// hash is Py_HashBuffer under the secret that the memory has now. A build that needs aligned reads, as
// this one does, uses CPython's variant of FNV. Calling the interpreter's own for each text would be a
// tenth of the time that a start takes.
func (p *Plan) hash(m memory, address, length uint32) uint32 {
	const multiplier = 1000003
	text := m[address:][:length]
	sum := m.word(p.Secret) ^ uint32(text[0])<<7
	for ; len(text) > 4; text = text[4:] {
		sum = multiplier*sum ^ binary.LittleEndian.Uint32(text)
	}
	for _, each := range text {
		sum = multiplier*sum ^ uint32(each)
	}
	sum ^= length ^ m.word(p.Secret+4)
	if sum == noHash {
		return noHash - 1
	}
	return sum
}
