package objectstore

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// PackHeaderSize is the length of what PackHeader returns.
const PackHeaderSize = 12

// looseLimit is how many objects of a batch are written loose before a pack is begun.
const looseLimit = 32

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

// Batch writes many objects, most of them into one pack. It is safe for concurrent use, and each
// caller's goroutine does its own hashing and compressing.
type Batch struct {
	store   *Store
	buffers sync.Pool

	lock    sync.Mutex // guards all below
	seen    map[object.ID]bool
	file    *temporary
	writer  *bufio.Writer
	size    int64
	objects []PackedObject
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
	if batch.file != nil {
		batch.finish()
	}
}

// Write is [Store.Write]. It does not keep data.
func (b *Batch) Write(kind object.Type, data []byte) object.ID {
	id := object.Hash(kind, data)
	if b.store.Has(id) {
		return id
	}
	switch count, isNew := b.claim(id); {
	case !isNew:
	case count <= looseLimit:
		b.store.WriteStream(kind, int64(len(data)), bytes.NewReader(data))
	default:
		entry := b.buffers.Get().(*bytes.Buffer)
		defer b.buffers.Put(entry)
		entry.Reset()
		fatal.Check(WriteEntry(entry, kind, int64(len(data)), bytes.NewReader(data)))
		b.append(id, entry.Bytes())
	}
	return id
}

func (b *Batch) claim(id object.ID) (count int, isNew bool) {
	b.lock.Lock()
	defer b.lock.Unlock()
	isNew = !b.seen[id]
	b.seen[id] = true
	return len(b.seen), isNew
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
