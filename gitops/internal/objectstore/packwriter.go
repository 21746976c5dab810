package objectstore

import (
	"bufio"
	"crypto/sha1"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// PackHeaderSize is the length of what PackHeader returns.
const PackHeaderSize = 12

// PackHeader returns the start of a pack of count objects.
func PackHeader(count int) []byte {
	return binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(count))
}

// WriteEntry writes an object as a pack holds it whole.
func WriteEntry(to io.Writer, kind object.Type, size int64, content io.Reader) error {
	if _, err := to.Write(encodeEntryHeader(kind, size)); err != nil {
		return err
	}
	return deflate(&fastDeflaters, to, func(compressor io.Writer) error {
		_, err := io.Copy(compressor, content)
		return err
	})
}

func encodeEntryHeader(kind object.Type, size int64) []byte {
	header := []byte{byte(kind)<<4 | byte(size&15)}
	if size > 15 {
		header[0] |= 0x80
		header = binary.AppendUvarint(header, uint64(size>>4))
	}
	return header
}

// entryWriter writes the entries of a pack, and notes what its index needs.
type entryWriter struct {
	// open is called for the first entry. It returns where to write, after the pack's header.
	open    func() io.Writer
	to      io.Writer
	size    int64
	objects []PackedObject
}

// begin starts an object's entry, whose bytes the caller then writes. It returns the offset.
func (w *entryWriter) begin(id object.ID) int64 {
	if w.to == nil {
		w.to, w.size = w.open(), PackHeaderSize
	}
	w.objects = append(w.objects, PackedObject{ID: id, Offset: w.size})
	return w.size
}

func (w *entryWriter) Write(data []byte) (int, error) {
	last := &w.objects[len(w.objects)-1]
	last.CRC = crc32.Update(last.CRC, crc32.IEEETable, data)
	w.size += int64(len(data))
	return w.to.Write(data)
}

// SendPack writes a pack to a stream, and returns what its index is made of. No object may be among
// the items twice.
func (s *Store) SendPack(to io.Writer, contents Contents) (objects []PackedObject, checksum object.ID) {
	sum := sha1.New()
	summed := io.MultiWriter(to, sum)
	checkPackWrite(summed.Write(PackHeader(len(contents.Items))))
	out := &entryWriter{open: func() io.Writer { return summed }}
	s.pack(out, contents, doubtNone)
	checksum = object.ID(sum.Sum(nil))
	checkPackWrite(to.Write(checksum[:]))
	return out.objects, checksum
}

// TakePack stores objects of another store as one pack, which has no use for contents.Bases.
func (s *Store) TakePack(from *Store, contents Contents) {
	writer := s.newPackWriter()
	defer writer.discard()
	contents.Bases = nil
	from.pack(&writer.entryWriter, contents, doubtNone)
	writer.finish()
}

func doubtNone(object.ID) bool { return false }

// packWriter makes a new pack, whose file appears with its first entry. Its user defers discard.
type packWriter struct {
	entryWriter
	store  *Store
	file   *temporary
	buffer *bufio.Writer
}

func (s *Store) newPackWriter() *packWriter {
	w := &packWriter{store: s}
	w.open = func() io.Writer {
		w.file = s.createTemporary(s.dir+"/pack", "tmp_pack_*")
		w.buffer = bufio.NewWriterSize(w.file, 1<<20)
		checkPackWrite(w.buffer.Write(PackHeader(0)))
		return w.buffer
	}
	return w
}

// finish fills in the count, which the checksum covers, and names the pack before its index.
// It returns their path without its extension, or "" if there was no entry.
func (w *packWriter) finish() (base string) {
	if w.file == nil {
		return ""
	}
	checkPackWrite(0, w.buffer.Flush())
	checkPackWrite(w.file.WriteAt(PackHeader(len(w.objects)), 0))
	hash := sha1.New()
	fatal.Must(io.CopyBuffer(hash, io.NewSectionReader(w.file, 0, w.size), make([]byte, 256<<10)))
	checksum := object.ID(hash.Sum(nil))
	checkPackWrite(w.file.WriteAt(checksum[:], w.size))
	index := w.store.createTemporary(w.store.dir+"/pack", "tmp_idx_*")
	defer index.discard()
	checkPackWrite(index.Write(EncodePackIndex(w.objects, checksum)))
	base = w.store.dir + "/pack/pack-" + checksum.String()
	w.file.keepAs(base + ".pack")
	index.keepAs(base + ".idx")
	w.store.openPacks(true)
	return base
}

func (w *packWriter) discard() {
	if w.file != nil {
		w.file.discard()
	}
}

func checkPackWrite(_ int, err error) {
	if err != nil {
		fatal.Stopf("unable to write pack: %w", err)
	}
}
