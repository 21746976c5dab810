package packing

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zlib"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

const checksumSize = int64(len(object.ID{}))

var errCutShort = errors.New("it is cut short")

// indexer names the objects of a stored pack. Of their content it holds only the deltas' bases
// that it is working on.
type indexer struct {
	Arrival
	repo *repo.Repo
	file io.ReaderAt
	size int64

	objects []objectstore.PackedObject
	// kinds runs beside objects. That of a delta is its base's, once it is resolved.
	kinds []object.Type
	// The deltas that wait for a base, by their places in objects.
	byOffset map[int64][]int
	byID     map[object.ID][]int
	// Of all the deltas, so many are resolved.
	deltas, resolved int
	resolving        meter
	// borrowed holds the bases that the repository has, and the pack lacks.
	borrowed []object.ID
	// linked holds what the objects refer to.
	linked map[object.ID]struct{}

	inflater io.ReadCloser
	buffer   []byte
	rereader *bufio.Reader
}

func (x *indexer) index() (objects []objectstore.PackedObject, checksum object.ID, err error) {
	x.byOffset, x.byID, x.linked = map[int64][]int{}, map[object.ID][]int{}, map[object.ID]struct{}{}
	x.buffer, x.rereader = make([]byte, 64<<10), bufio.NewReaderSize(nil, 64<<10)
	if checksum, err = x.scan(); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutShort
	}
	if err == nil {
		err = x.resolve()
	}
	if err == nil {
		err = x.checkLinks()
	}
	return x.objects, checksum, err
}

// scan reads the pack from end to end, and names the objects that are stored whole.
func (x *indexer) scan() (checksum object.ID, err error) {
	if x.size < objectstore.PackHeaderSize+checksumSize {
		return checksum, errCutShort
	}
	// The parser cannot tell which bytes it took, so a second reader follows it for the checksums.
	section, sum := io.NewSectionReader(x.file, 0, x.size-checksumSize), sha1.New()
	parser := bufio.NewReaderSize(section, bufferSize)
	follower := bufio.NewReaderSize(io.TeeReader(io.NewSectionReader(x.file, 0, section.Size()), sum), bufferSize)
	header := make([]byte, objectstore.PackHeaderSize)
	if _, err := io.ReadFull(parser, header); err != nil {
		return checksum, err
	}
	if !bytes.HasPrefix(header, objectstore.PackHeader(0)[:8]) {
		return checksum, errors.New("it is not a pack of version 2")
	}
	_, _ = follower.Discard(len(header)) // a failure comes again at the next read
	offset, count := int64(len(header)), int(binary.BigEndian.Uint32(header[8:]))
	shown, crc := meter{to: x.Progress, title: "Indexing objects"}, crc32.NewIEEE()
	for at := range count {
		x.repo.CheckInterrupt()
		x.objects = append(x.objects, objectstore.PackedObject{Offset: offset})
		if err := x.scanEntry(parser, at); err != nil {
			return checksum, err
		}
		end, _ := section.Seek(0, io.SeekCurrent) // it moves nowhere
		end -= int64(parser.Buffered())
		crc.Reset()
		if _, err := io.CopyBuffer(crc, io.LimitReader(follower, end-offset), x.buffer); err != nil {
			return checksum, err
		}
		x.objects[at].CRC, offset = crc.Sum32(), end
		shown.count(at+1, count)
	}
	if _, err := io.ReadFull(io.NewSectionReader(x.file, offset, checksumSize), checksum[:]); err != nil {
		return checksum, err
	}
	if offset != section.Size() || checksum != object.ID(sum.Sum(nil)) {
		return checksum, errors.New("its checksum is wrong")
	}
	return checksum, nil
}

func (x *indexer) scanEntry(parser *bufio.Reader, at int) error {
	header, err := objectstore.ReadEntryHeader(parser)
	if err != nil {
		return err
	}
	x.kinds = append(x.kinds, header.Type)
	switch header.Type {
	case objectstore.OffsetDelta:
		base := x.objects[at].Offset - header.BaseDistance
		x.byOffset[base] = append(x.byOffset[base], at)
	case objectstore.ReferenceDelta:
		x.byID[header.BaseID] = append(x.byID[header.BaseID], at)
	case object.TypeBlob:
		hasher := object.NewHasher(header.Type, header.Size)
		err := x.inflate(hasher, parser, header.Size)
		x.objects[at].ID = hasher.ID()
		return err
	default:
		data, err := x.load(parser, header.Size)
		if err != nil {
			return err
		}
		return x.name(at, header.Type, data)
	}
	x.deltas++
	return x.inflate(io.Discard, parser, header.Size)
}

// inflate takes exactly one compressed stream from a reader.
func (x *indexer) inflate(to io.Writer, from *bufio.Reader, size int64) (err error) {
	if used, ok := x.inflater.(zlib.Resetter); ok {
		err = used.Reset(from, nil)
	} else {
		x.inflater, err = zlib.NewReader(from)
	}
	for err == nil && size >= 0 {
		x.repo.CheckInterrupt()
		var n int
		n, err = x.inflater.Read(x.buffer)
		_, _ = to.Write(x.buffer[:n]) // a hash or memory
		size -= int64(n)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if size != 0 {
		return errors.New("an object's size is not as recorded")
	}
	return nil
}

func (x *indexer) load(from *bufio.Reader, size int64) ([]byte, error) {
	if size > objectstore.MaxLoaded {
		return nil, fmt.Errorf("%d bytes exceed the limit of %d for an object in memory", size, objectstore.MaxLoaded)
	}
	data := bytes.NewBuffer(make([]byte, 0, min(size, 64<<20))) // the size may be false
	err := x.inflate(data, from, size)
	return data.Bytes(), err
}

// reread returns the inflated content of an entry that scan has passed.
func (x *indexer) reread(at int) ([]byte, error) {
	end := x.size
	if at+1 < len(x.objects) {
		end = x.objects[at+1].Offset
	}
	x.rereader.Reset(io.NewSectionReader(x.file, x.objects[at].Offset, end-x.objects[at].Offset))
	header, err := objectstore.ReadEntryHeader(x.rereader)
	if err != nil {
		return nil, err
	}
	return x.load(x.rereader, header.Size)
}

// pending is a delta and its base, which is freed once no other delta waits for it.
type pending struct {
	at   int
	kind object.Type
	base []byte
}

// takeDeltas returns the deltas that wait for an object, once.
func (x *indexer) takeDeltas(at int) []int {
	base := x.objects[at]
	deltas := append(x.byOffset[base.Offset], x.byID[base.ID]...)
	delete(x.byOffset, base.Offset)
	delete(x.byID, base.ID)
	return deltas
}

// resolve names the deltas, going from each whole object down through all that is built on it.
func (x *indexer) resolve() error {
	x.resolving = meter{to: x.Progress, title: "Resolving deltas"}
	for root, kind := range x.kinds {
		if kind > object.TypeTag {
			continue
		}
		deltas := x.takeDeltas(root)
		if len(deltas) == 0 {
			continue
		}
		data, err := x.reread(root)
		if err != nil {
			return err
		}
		if err := x.descend(deltas, kind, data, func(object.ID) {}); err != nil {
			return err
		}
	}
	if err := x.resolveThin(); err != nil {
		return err
	}
	if x.resolved < x.deltas {
		return fmt.Errorf("it has %s with no base", repo.Plural(x.deltas-x.resolved, "delta"))
	}
	return nil
}

// descend applies the deltas that wait for an object, and those that wait for them in turn.
func (x *indexer) descend(deltas []int, kind object.Type, data []byte, named func(id object.ID)) (err error) {
	var stack []pending
	for {
		for _, at := range deltas {
			stack = append(stack, pending{at, kind, data})
		}
		if len(stack) == 0 {
			return nil
		}
		next := stack[len(stack)-1]
		stack[len(stack)-1], stack = pending{}, stack[:len(stack)-1]
		if data, err = x.apply(next); err != nil {
			return err
		}
		named(x.objects[next.at].ID)
		deltas = x.takeDeltas(next.at)
		x.resolved++
		x.resolving.count(x.resolved, x.deltas)
	}
}

func (x *indexer) apply(delta pending) ([]byte, error) {
	data, err := x.reread(delta.at)
	if err == nil {
		data, err = objectstore.ApplyDelta(delta.base, data)
	}
	if err != nil {
		return nil, err
	}
	return data, x.name(delta.at, delta.kind, data)
}

// name records an object's name, and what it refers to.
func (x *indexer) name(at int, kind object.Type, data []byte) error {
	id := object.Hash(kind, data)
	x.objects[at].ID, x.kinds[at] = id, kind
	links, err := x.links(id, kind, data)
	if err != nil {
		return fmt.Errorf("object %s is corrupt: %w", id, err)
	}
	for _, link := range links {
		x.linked[link] = struct{}{}
	}
	return nil
}

func (x *indexer) links(id object.ID, kind object.Type, data []byte) (links []object.ID, err error) {
	switch kind {
	case object.TypeCommit:
		commit, err := object.ParseCommit(id, data)
		if err != nil {
			return nil, err
		}
		if !x.Shallow[id] && !x.repo.Objects.IsShallow(id) {
			links = commit.Parents
		}
		return append(links, commit.Tree), nil
	case object.TypeTag:
		tag, err := object.ParseTag(id, data)
		if err != nil {
			return nil, err
		}
		return []object.ID{tag.Target}, nil
	case object.TypeTree:
		tree, err := object.ParseTree(data)
		links = make([]object.ID, 0, len(tree))
		for _, entry := range tree {
			if entry.Mode != object.ModeSubmodule {
				links = append(links, entry.ID)
			}
		}
		return links, err
	}
	return nil, nil
}

func (x *indexer) checkLinks() error {
	seen := make(map[object.ID]bool, len(x.objects))
	for _, packed := range x.objects {
		// An index has one row for a name, and git refuses a pack that has more entries than rows.
		if seen[packed.ID] {
			return fmt.Errorf("it holds the object %s twice", packed.ID)
		}
		seen[packed.ID] = true
		delete(x.linked, packed.ID)
	}
	delete(x.linked, object.EmptyTree)
	for id := range x.linked {
		x.repo.CheckInterrupt()
		if !x.repo.Objects.Has(id) {
			return fmt.Errorf("it lacks the object %s", id)
		}
	}
	return nil
}
