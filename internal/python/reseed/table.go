package reseed

import "bytes"

// The offsets in a _Py_hashtable_t, and in an entry of a bucket's chain, which starts with the next.
const (
	tableCount       = 0
	tableBucketCount = 4
	tableBuckets     = 8
	entryHash        = 4
	entryKey         = 8
)

// tableEntries returns the entries of a table, or none if that is not what the address has.
func (m memory) tableEntries(table uint32) (entries []uint32) {
	count, size, buckets := m.word(table+tableCount), m.word(table+tableBucketCount), m.word(table+tableBuckets)
	if size < 16 || size > 1<<16 || size&(size-1) != 0 || count > size {
		return nil
	}
	for number := range size {
		for entry := m.word(buckets + 4*number); entry != 0; entry = m.word(entry) {
			if uint32(len(entries)) == count || m.word(entry+entryHash)&(size-1) != number {
				return nil
			}
			entries = append(entries, entry)
		}
	}
	if uint32(len(entries)) != count {
		return nil
	}
	return entries
}

func (m memory) nameLength(name uint32) uint32 {
	if !m.holds(name, 1) {
		return 0
	}
	return uint32(max(0, bytes.IndexByte(m[name:], 0)))
}

// surveyTable notes a table whose hashes are those of its keys' text. Others hash a pointer.
func (p *Plan) surveyTable(m memory, table uint32) {
	entries := m.tableEntries(table)
	if len(entries) == 0 {
		return
	}
	key, stored := m.word(entries[0]+entryKey), m.word(entries[0]+entryHash)
	if p.isText(m, key) && m.word(key+textHash) == stored {
		p.TextTables = append(p.TextTables, table)
	} else if length := m.nameLength(key); length > 0 && p.hash(m, key, length) == stored {
		p.NameTables = append(p.NameTables, table)
	}
}

func (m memory) rebuildTable(table uint32, hashOf func(key uint32) uint32) {
	entries := m.tableEntries(table)
	size, buckets := m.word(table+tableBucketCount), m.word(table+tableBuckets)
	clear(m[buckets:][:4*size])
	for _, entry := range entries {
		hash := hashOf(m.word(entry + entryKey))
		bucket := buckets + 4*(hash&(size-1))
		m.setWord(entry+entryHash, hash)
		m.setWord(entry, m.word(bucket))
		m.setWord(bucket, entry)
	}
}
