package objectstore

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// A batch writes its objects loose unless they pass one of these limits.
const (
	maxLooseObjects = 32
	maxLooseBytes   = 8 << 20
)

// Batch writes a few objects loose, or many as one pack. It is safe for concurrent use, and each
// caller's goroutine does its own hashing and compressing.
type Batch struct {
	store   *Store
	buffers sync.Pool
	// packing is set once the limits are passed.
	packing atomic.Bool

	lock sync.Mutex // guards all below
	seen map[object.ID]bool
	// held are the first objects, which wait to learn how they will be stored.
	held      []heldObject
	heldBytes int
	pack      *packWriter
}

type heldObject struct {
	id object.ID
	loaded
}

// WriteBatch calls fill, whose objects can all be read once WriteBatch returns.
func (s *Store) WriteBatch(fill func(batch *Batch)) {
	batch := &Batch{store: s, seen: map[object.ID]bool{}, pack: s.newPackWriter()}
	batch.buffers.New = func() any { return new(bytes.Buffer) }
	defer batch.pack.discard()
	fill(batch)
	for _, held := range batch.held {
		s.WriteStream(held.kind, int64(len(held.data)), bytes.NewReader(held.data))
	}
	batch.pack.finish()
}

// Write is [Store.Write]. It does not keep data.
func (b *Batch) Write(kind object.Type, data []byte) object.ID {
	id := object.Hash(kind, data)
	// A pack may repeat a loose object, since looking for each costs more than that wastes.
	if b.store.IsPacked(id) || !b.packing.Load() && b.store.Has(id) {
		return id
	}
	for _, due := range b.claim(heldObject{id, loaded{kind, data}}) {
		entry := b.buffers.Get().(*bytes.Buffer)
		entry.Reset()
		fatal.Check(WriteEntry(entry, due.kind, int64(len(due.data)), bytes.NewReader(due.data)))
		b.append(due.id, entry.Bytes())
		b.buffers.Put(entry)
	}
	return id
}

// claim takes an object, and returns those that the caller must now put in the pack.
func (b *Batch) claim(next heldObject) (due []heldObject) {
	b.lock.Lock()
	defer b.lock.Unlock()
	if b.seen[next.id] {
		return nil
	}
	b.seen[next.id], b.heldBytes = true, b.heldBytes+len(next.data)
	if len(b.seen) <= maxLooseObjects && b.heldBytes <= maxLooseBytes {
		next.data = bytes.Clone(next.data)
		b.held = append(b.held, next)
		return nil
	}
	b.packing.Store(true)
	due, b.held = append(b.held, next), nil
	return due
}

func (b *Batch) append(id object.ID, entry []byte) {
	b.lock.Lock()
	defer b.lock.Unlock()
	b.pack.begin(id)
	checkPackWrite(b.pack.Write(entry))
}
