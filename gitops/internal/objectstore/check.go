package objectstore

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/format/idxfile"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// Damage is a stored file that is not as it was written.
type Damage struct {
	Err    error
	InPack bool
}

// Check looks for damage that reading each object once would miss: in the checksums of packs and
// their indexes, at the end of a loose file, and in a loose copy of what a pack has too.
func (v *Inventory) Check() (found []Damage) {
	for _, files := range v.Packs {
		for _, err := range files.pack.check() {
			found = append(found, Damage{err, true})
		}
	}
	s := v.store
	for _, id := range slices.SortedFunc(maps.Keys(v.Loose), object.ID.Compare) {
		if s.hasTrailingBytes(id) {
			found = append(found, Damage{Err: fmt.Errorf("garbage at end of loose object '%s'", id)})
		}
		if !s.IsPacked(id) {
			continue
		}
		if err := checkCopy(id, func() *Reader { return s.openLooseIn(s.dir, id) }); err != nil {
			found = append(found, Damage{Err: err})
		}
	}
	return found
}

// hasTrailingBytes reports whether a loose file goes on after its content, which real git refuses to read.
func (s *Store) hasTrailingBytes(id object.ID) bool {
	file, err := s.fs.Open(loosePath(s.dir, id))
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	stream, err := inflate(file)
	if err != nil {
		return false
	}
	defer stream.release()
	if _, err := io.Copy(io.Discard, stream); err != nil {
		return false
	}
	_, err = stream.source.ReadByte()
	return err == nil
}

func checkCopy(id object.ID, open func() *Reader) error {
	return fatal.Catch(func() error {
		content, err := openChecked(id, open)
		if err == nil {
			content.Close()
		}
		return err
	})
}

// HasSoundPacked reports whether a pack has a copy of an object that matches its name.
func (s *Store) HasSoundPacked(id object.ID) bool {
	place, ok := s.findPacked(id, false)
	return ok && checkCopy(id, place.open) == nil
}

func (p *pack) check() (found []error) {
	data := fatal.Must(p.store.fs.ReadFile(p.base + ".idx"))
	index := idxfile.NewMemoryIndex()
	body := data[:len(data)-idSize]
	if idxfile.NewDecoder(bytes.NewReader(data)).Decode(index) != nil || sha1.Sum(body) != object.ID(data[len(body):]) {
		return []error{fmt.Errorf("the index %s.idx is corrupt", p.base)}
	}
	end, sum := max(p.layout().end, 0), sha1.New()
	fatal.Must(io.CopyBuffer(sum, io.NewSectionReader(p.file, 0, end), make([]byte, 256<<10)))
	stated := fatal.Must(io.ReadAll(io.NewSectionReader(p.file, end, int64(idSize))))
	if bytes.Equal(sum.Sum(nil), stated) && bytes.Equal(stated, index.PackfileChecksum[:]) {
		return nil
	}
	found = append(found, fmt.Errorf("%s.pack pack checksum mismatch", p.base))
	for row := range p.index.count {
		place := packPlace{p, p.index.offset(row)}
		if _, _, ok := place.intact(); !ok {
			found = append(found, fmt.Errorf("index CRC mismatch for object %s from %s.pack at offset %d",
				p.index.id(row), p.base, place.offset))
		}
	}
	return found
}
