package objectstore

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	blockSize = 64 << 10
	// maxDeltaChain is far above what git makes, and ends a chain that loops.
	maxDeltaChain = 10_000
)

// The two kinds of pack entry that are not objects.
const (
	OffsetDelta    object.Type = 6
	ReferenceDelta object.Type = 7
)

type pack struct {
	store *Store
	// base is the path without .pack or .idx.
	base  string
	file  *sqlfs.File
	index packIndex
	// layout is made on first use.
	layout func() packLayout
}

// packLayout is the order of a pack's entries.
type packLayout struct {
	// rows holds the index's rows by their offsets, and end is where the last entry ends.
	rows []int32
	end  int64
}

// openPack returns false if another git has just removed the pack.
func openPack(store *Store, base string) (*pack, bool) {
	data, ok := lockfile.Read(store.fs, base+".idx")
	if !ok {
		return nil, false
	}
	index, err := parsePackIndex(data)
	if err != nil {
		fatal.Stopf("cannot read the pack index %s.idx: %w", base, err)
	}
	file, err := store.fs.Open(base + ".pack")
	if lockfile.IsAbsent(err) {
		return nil, false
	}
	opened := &pack{store: store, base: base, file: fatal.Must(file, err), index: index}
	opened.layout = sync.OnceValue(opened.readLayout)
	return opened, true
}

func (p *pack) readLayout() packLayout {
	rows := make([]int32, p.index.count)
	for row := range rows {
		rows[row] = int32(row)
	}
	slices.SortFunc(rows, func(a, b int32) int { return cmp.Compare(p.index.offset(int(a)), p.index.offset(int(b))) })
	return packLayout{rows: rows, end: fatal.Must(p.file.Stat()).Size - int64(idSize)}
}

// rowAt returns the index's row for the entry at an offset, and where that entry ends.
func (p *pack) rowAt(offset int64) (row int, end int64) {
	layout := p.layout()
	at, found := slices.BinarySearchFunc(layout.rows, offset, func(row int32, offset int64) int {
		return cmp.Compare(p.index.offset(int(row)), offset)
	})
	if !found {
		packPlace{p, offset}.check(errors.New("the index has no such entry"))
	}
	if at+1 == len(layout.rows) {
		return int(layout.rows[at]), layout.end
	}
	return int(layout.rows[at]), p.index.offset(int(layout.rows[at+1]))
}

// packPlace is an offset in a pack. As a reader, it advances.
type packPlace struct {
	pack   *pack
	offset int64
}

// rest returns the bytes from p to the end of its block.
func (p packPlace) rest() ([]byte, error) {
	start := packPlace{p.pack, p.offset &^ (blockSize - 1)}
	block, ok := p.pack.store.blocks.get(start)
	if !ok {
		block = make([]byte, blockSize)
		n, err := p.pack.file.ReadAt(block, start.offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		block = block[:n]
		p.pack.store.blocks.put(start, block, blockSize)
	}
	if within := int(p.offset - start.offset); within < len(block) {
		return block[within:], nil
	}
	return nil, io.ErrUnexpectedEOF
}

func (p *packPlace) Read(buffer []byte) (int, error) {
	rest, err := p.rest()
	n := copy(buffer, rest)
	p.offset += int64(n)
	return n, err
}

func (p *packPlace) ReadByte() (byte, error) {
	rest, err := p.rest()
	if err != nil {
		return 0, err
	}
	p.offset++
	return rest[0], nil
}

func (p packPlace) check(err error) {
	if err != nil {
		fatal.Stopf("cannot read the object at offset %d of %s.pack: %w", p.offset, p.pack.base, err)
	}
}

// EntryHeader opens each entry of a pack. A delta has one of BaseDistance and BaseID.
type EntryHeader struct {
	Type object.Type
	// Size is that of the entry's inflated content.
	Size         int64
	BaseDistance int64
	BaseID       object.ID
}

// ReadEntryHeader reads up to the start of an entry's compressed content.
func ReadEntryHeader(reader io.ByteReader) (header EntryHeader, err error) {
	next := func() (c byte) {
		if err == nil {
			c, err = reader.ReadByte()
		}
		return c
	}
	c := next()
	header.Type, header.Size = object.Type(c>>4&7), int64(c&15)
	for shift := 4; c&0x80 != 0 && shift < 56; shift += 7 {
		c = next()
		header.Size |= int64(c&0x7f) << shift
	}
	malformed := c&0x80 != 0 || header.Type == 0 || header.Type == 5
	switch header.Type {
	case OffsetDelta:
		c = next()
		header.BaseDistance = int64(c & 0x7f)
		for c&0x80 != 0 && header.BaseDistance < 1<<48 {
			c = next()
			header.BaseDistance = (header.BaseDistance+1)<<7 | int64(c&0x7f)
		}
		malformed = malformed || c&0x80 != 0 || header.BaseDistance == 0
	case ReferenceDelta:
		for i := range header.BaseID {
			header.BaseID[i] = next()
		}
	}
	if err == nil && malformed {
		err = errors.New("malformed entry header")
	}
	return header, err
}

// packEntry is a parsed header. base.pack is nil unless the entry is a delta.
type packEntry struct {
	EntryHeader
	start, content, base packPlace
}

func (p packPlace) entry() packEntry {
	entry := packEntry{start: p, content: p}
	var err error
	entry.EntryHeader, err = ReadEntryHeader(&entry.content)
	p.check(err)
	found := true
	switch entry.Type {
	case OffsetDelta:
		entry.base = packPlace{p.pack, p.offset - entry.BaseDistance}
		found = entry.base.offset > 0
	case ReferenceDelta:
		entry.base, found = p.pack.store.findPacked(entry.BaseID, false)
	}
	if !found {
		p.check(errors.New("the base of its delta is missing"))
	}
	return entry
}

// baseID returns the name of a delta's base.
func (e packEntry) baseID() object.ID {
	if e.Type == ReferenceDelta {
		return e.BaseID
	}
	row, _ := e.base.pack.rowAt(e.base.offset)
	return e.base.pack.index.id(row)
}

func (e packEntry) stream() *inflater {
	stream, err := inflate(&e.content)
	e.start.check(err)
	return stream
}

func (e packEntry) inflated() []byte {
	stream := e.stream()
	defer stream.release()
	data, err := readWhole(stream, e.Size)
	e.start.check(err)
	return data
}

func (p packPlace) open() *Reader {
	entry := p.entry()
	if entry.base.pack != nil {
		return p.load().reader()
	}
	stream := entry.stream()
	return &Reader{Reader: stream, Type: entry.Type, Size: entry.Size, close: stream.release}
}

func (p packPlace) info() (object.Type, int64) {
	entry := p.entry()
	size := entry.Size
	if entry.base.pack != nil {
		stream := entry.stream()
		defer stream.release()
		start := make([]byte, min(entry.Size, 2*binary.MaxVarintLen64))
		_, err := io.ReadFull(stream, start)
		p.check(err)
		_, resultSize, _ := deltaSizes(start)
		size = int64(resultSize)
	}
	for depth := 0; entry.base.pack != nil; depth++ {
		p.checkDepth(depth)
		entry = entry.base.entry()
	}
	return entry.Type, size
}

func (p packPlace) checkDepth(depth int) {
	if depth > maxDeltaChain {
		p.check(errors.New("its chain of deltas has no end"))
	}
}

// load follows deltas down to a whole or cached object, and applies them on the way back.
func (p packPlace) load() loaded {
	bases := &p.pack.store.bases
	var deltas []packEntry
	whole, ok := bases.get(p)
	for place := p; !ok; {
		entry := place.entry()
		if entry.base.pack == nil {
			whole = loaded{entry.Type, entry.inflated()}
			if len(deltas) > 0 {
				bases.put(place, whole, len(whole.data))
			}
			break
		}
		p.checkDepth(len(deltas))
		deltas, place = append(deltas, entry), entry.base
		whole, ok = bases.get(place)
	}
	for _, delta := range slices.Backward(deltas) {
		var err error
		whole.data, err = ApplyDelta(whole.data, delta.inflated())
		delta.start.check(err)
		bases.put(delta.start, whole, len(whole.data))
	}
	return whole
}
