package reseed

// The offsets in a PySetObject. Its table's entries are a key and a hash.
const (
	setFilled = 8
	setUsed   = 12
	setMask   = 16
	setTable  = 20
	setHash   = 24
	setEntry  = 8
	// linearProbes is how many neighbours are tried before a jump.
	linearProbes = 9
)

type member struct{ key, hash uint32 }

// members leaves out the entries that were deleted, which have no hash.
func (m memory) members(set uint32) (found []member) {
	table := m.word(set + setTable)
	for number := range m.word(set+setMask) + 1 {
		entry := table + number*setEntry
		if key, hash := m.word(entry), m.word(entry+4); key != 0 && hash != noHash {
			found = append(found, member{key, hash})
		}
	}
	return found
}

// searchSet returns the first entry on a hash's path that is empty or has the key. One must be empty.
func (m memory) searchSet(set uint32, wanted member) uint32 {
	table, mask := m.word(set+setTable), m.word(set+setMask)
	number := wanted.hash & mask
	for perturb := wanted.hash; ; {
		last := number
		if number+linearProbes <= mask {
			last += linearProbes
		}
		for entry := table + number*setEntry; entry <= table+last*setEntry; entry += setEntry {
			if key := m.word(entry); key == 0 || key == wanted.key {
				return entry
			}
		}
		perturb >>= perturbShift
		number = (number*5 + 1 + perturb) & mask
	}
}

func (m memory) isSet(set uint32) bool {
	mask, table := m.word(set+setMask), m.word(set+setTable)
	if mask < 7 || mask > 1<<16 || mask&(mask+1) != 0 || !m.holds(table, (mask+1)*setEntry) {
		return false
	}
	var filled uint32
	for number := range mask + 1 {
		if m.word(table+number*setEntry) != 0 {
			filled++
		}
	}
	members := m.members(set)
	if filled > mask || filled != m.word(set+setFilled) || uint32(len(members)) != m.word(set+setUsed) {
		return false
	}
	for _, each := range members {
		if m.word(m.searchSet(set, each)) != each.key {
			return false
		}
	}
	return len(members) > 0
}

func (p *Plan) rebuildSet(m memory, set uint32) {
	members := m.members(set)
	clear(m[m.word(set+setTable):][:(m.word(set+setMask)+1)*setEntry])
	for _, each := range members {
		each.hash = p.hashOf(m, each.key, each.hash)
		entry := m.searchSet(set, each)
		m.setWord(entry, each.key)
		m.setWord(entry+4, each.hash)
	}
	m.setWord(set+setFilled, uint32(len(members)))
	m.setWord(set+setHash, noHash)
}
