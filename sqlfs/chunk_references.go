package sqlfs

import (
	"maps"
	"slices"
)

// referChunk changes a chunk's reference count, and deletes it at none. Chunk 0 is a hole.
//
// New references wait in the batch. A copy and a command's history refer to long runs of chunks
// that were stored together, and one statement counts a whole run.
func (t *transaction) referChunk(id, change int64) {
	if id == 0 || change == 0 {
		return
	}
	current := t.batch
	change += current.references[id]
	if change >= 0 {
		if current.references == nil {
			current.references = map[int64]int64{}
		}
		current.references[id] = change
		current.changed = true
		return
	}
	delete(current.references, id)
	if t.exec("UPDATE chunks SET refs = refs + ?1 WHERE id = ?2 AND refs + ?1 > 0", change, id) {
		return
	}
	t.charge(-chunkCost - t.number("SELECT size FROM chunks WHERE id = ?", id))
	t.exec("DELETE FROM chunks WHERE id = ?", id)
	t.exec("DELETE FROM contents WHERE id = ?", id)
}

// flushReferences brings the stored counts up to date. It comes before a query that relies on them.
func (t *transaction) flushReferences() {
	gained := t.batch.references
	t.batch.references = nil
	ids := slices.Sorted(maps.Keys(gained))
	for len(ids) > 0 {
		first, length := ids[0], 1
		for length < len(ids) && ids[length] == first+int64(length) && gained[ids[length]] == gained[first] {
			length++
		}
		if gained[first] != 0 {
			t.exec("UPDATE chunks SET refs = refs + ? WHERE id BETWEEN +? AND +?", gained[first], first, ids[length-1])
		}
		ids = ids[length:]
	}
}
