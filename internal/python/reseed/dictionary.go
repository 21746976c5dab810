package reseed

import "encoding/binary"

// keys is a PyDictKeysObject: a table of indexes, and then the entries in the order of their insertion.
type keys struct {
	m       memory
	address uint32
	// slots is 0 if the address cannot be that of one.
	slots, indexSize, entrySize uint32
}

const (
	keysCount   = 16
	keysIndexes = 20
	// A general entry is a hash, a key and a value. One that can only have a string leaves out the hash.
	generalEntry = 12
	stringEntry  = 8
	emptySlot    = -1
	deletedSlot  = -2
)

func (m memory) keysAt(address uint32) keys {
	logSlots, logBytes, kind := m[address+4], m[address+5], m[address+6]
	k := keys{m: m, address: address, indexSize: 1, entrySize: stringEntry}
	if logSlots >= 8 {
		k.indexSize = 2
	}
	if kind == 0 {
		k.entrySize = generalEntry
	}
	if 3 <= logSlots && logSlots < 16 && kind <= 2 && k.indexSize<<logSlots == 1<<logBytes {
		k.slots = 1 << logSlots
	}
	return k
}

func (k keys) count() uint32 { return k.m.word(k.address + keysCount) }

func (k keys) entry(index uint32) uint32 {
	return k.address + keysIndexes + k.slots*k.indexSize + index*k.entrySize
}

func (k keys) key(index uint32) uint32 { return k.m.word(k.entry(index) + k.entrySize - 8) }

func (k keys) hash(index uint32) uint32 {
	if k.entrySize == generalEntry {
		return k.m.word(k.entry(index))
	}
	return k.m.word(k.key(index) + textHash)
}

func (k keys) slot(number uint32) int {
	at := k.m[k.address+keysIndexes+number*k.indexSize:]
	if k.indexSize == 1 {
		return int(int8(at[0]))
	}
	return int(int16(binary.LittleEndian.Uint16(at)))
}

func (k keys) setSlot(number uint32, index int) {
	at := k.m[k.address+keysIndexes+number*k.indexSize:]
	if k.indexSize == 1 {
		at[0] = byte(index)
	} else {
		binary.LittleEndian.PutUint16(at, uint16(index))
	}
}

// search returns the first slot on a hash's path that is empty or has the index. One must be empty.
func (k keys) search(hash uint32, index int) uint32 {
	number := hash & (k.slots - 1)
	for k.slot(number) != emptySlot && k.slot(number) != index {
		hash >>= perturbShift
		number = (number*5 + hash + 1) & (k.slots - 1)
	}
	return number
}

// isSound reports whether there are keys, and the indexes are just those that lead to them.
func (k keys) isSound() bool {
	if k.slots == 0 || k.count() >= k.slots || !k.m.holds(k.entry(0), k.count()*k.entrySize) {
		return false
	}
	used, empty := 0, 0
	for number := range k.slots {
		switch k.slot(number) {
		case emptySlot:
			empty++
		case deletedSlot:
		default:
			used++
		}
	}
	if used == 0 || empty == 0 {
		return false
	}
	for index := range k.count() {
		if k.key(index) == 0 {
			continue
		}
		if k.slot(k.search(k.hash(index), int(index))) == emptySlot {
			return false
		}
		used--
	}
	return used == 0
}

func (p *Plan) rebuildKeys(k keys) {
	for number := range k.slots {
		k.setSlot(number, emptySlot)
	}
	for index := range k.count() {
		if k.key(index) == 0 {
			continue
		}
		if k.entrySize == generalEntry {
			k.m.setWord(k.entry(index), p.hashOf(k.m, k.key(index), k.hash(index)))
		}
		k.setSlot(k.search(k.hash(index), emptySlot), int(index))
	}
}
