package objectstore

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"
	"sync/atomic"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// PackHeaderSize is the length of what PackHeader returns.
const PackHeaderSize = 12

// A batch writes its objects loose unless they pass one of these limits.
const (
	maxLooseObjects = 32
	maxLooseBytes   = 8 << 20
)

// PackHeader returns the start of a pack of count objects.
func PackHeader(count int) []byte {
	return binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(count))
}

// WriteEntry writes an object as a pack holds it whole.
func WriteEntry(to io.Writer, kind object.Type, size int64, content io.Reader) error {
	header := []byte{byte(kind)<<4 | byte(size&15)}
	if size > 15 {
		header[0] |= 0x80
		header = binary.AppendUvarint(header, uint64(size>>4))
	}
	if _, err := to.Write(header); err != nil {
		return err
	}
	return deflate(to, func(compressor io.Writer) error {
		_, err := io.Copy(compressor, content)
		return err
	})
}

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
	file      *temporary
	writer    *bufio.Writer
	size      int64
	objects   []PackedObject
}

type heldObject struct {
	id object.ID
	loaded
}

// WriteBatch calls fill, whose objects can all be read once WriteBatch returns.
func (s *Store) WriteBatch(fill func(batch *Batch)) {
	batch := &Batch{store: s, seen: map[object.ID]bool{}}
	batch.buffers.New = func() any { return new(bytes.Buffer) }
	defer func() {
		if batch.file != nil {
			batch.file.discard()
		}
	}()
	fill(batch)
	for _, held := range batch.held {
		s.WriteStream(held.kind, int64(len(held.data)), bytes.NewReader(held.data))
	}
	if batch.file != nil {
		batch.finish()
	}
}

// Write is [Store.Write]. It does not keep data.
func (b *Batch) Write(kind object.Type, data []byte) object.ID {
	id := object.Hash(kind, data)
	// A pack may repeat a loose object, since looking for each costs more than that wastes.
	if _, packed := b.store.findPacked(id, false); packed || !b.packing.Load() && b.store.Has(id) {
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
	checksum := crc32.ChecksumIEEE(entry)
	b.lock.Lock()
	defer b.lock.Unlock()
	if b.file == nil {
		b.file = b.store.createTemporary(b.store.dir+"/pack", "tmp_pack_*")
		b.writer, b.size = bufio.NewWriterSize(b.file, 1<<20), PackHeaderSize
		checkPackWrite(b.writer.Write(PackHeader(0)))
	}
	b.objects = append(b.objects, PackedObject{ID: id, Offset: b.size, CRC: checksum})
	b.size += int64(len(entry))
	checkPackWrite(b.writer.Write(entry))
}

// finish fills in the count, which the checksum covers, and names the pack before its index.
func (b *Batch) finish() {
	checkPackWrite(0, b.writer.Flush())
	checkPackWrite(b.file.WriteAt(PackHeader(len(b.objects)), 0))
	hash := sha1.New()
	fatal.Must(io.CopyBuffer(hash, io.NewSectionReader(b.file, 0, b.size), make([]byte, 256<<10)))
	checksum := object.ID(hash.Sum(nil))
	checkPackWrite(b.file.WriteAt(checksum[:], b.size))

	index := b.store.createTemporary(b.store.dir+"/pack", "tmp_idx_*")
	defer index.discard()
	checkPackWrite(index.Write(EncodePackIndex(b.objects, checksum)))
	base := b.store.dir + "/pack/pack-" + checksum.String()
	b.file.keepAs(base + ".pack")
	index.keepAs(base + ".idx")
	b.store.openPacks(true)
}

func checkPackWrite(_ int, err error) {
	if err != nil {
		fatal.Stopf("unable to write pack: %w", err)
	}
}
