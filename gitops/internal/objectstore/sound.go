package objectstore

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// An object may be stored several times: in more than one pack, and loose. This file finds a copy
// that is not damaged, so that a sound one is never given up for one that is.

// CheckNames makes Read hash what it returns, for a command that deletes objects on the strength
// of what it reads. Nothing else may be using the store.
func (s *Store) CheckNames() {
	s.checksNames = true
	s.commits.clear()
	s.trees.clear()
}

// copies returns a way to open each stored copy of an object. Opening a damaged one may be fatal.
func (s *Store) copies(id object.ID, asking map[object.ID]bool) (all []func() *Reader) {
	for _, pack := range s.openPacks(false) {
		if offset, ok := pack.index.find(id); ok {
			all = append(all, func() *Reader { return packPlace{pack, offset}.openOnSoundBase(asking) })
		}
	}
	for _, dir := range s.dirs() {
		if _, err := s.fs.Lstat(loosePath(dir, id)); err == nil {
			all = append(all, func() *Reader { return s.openLooseIn(dir, id) })
		}
	}
	return all
}

// openOnSoundBase is open, but applies a delta whose own chain is damaged to another copy of its base.
func (p packPlace) openOnSoundBase(asking map[object.ID]bool) (reader *Reader) {
	err := fatal.Catch(func() error {
		reader = p.open()
		return nil
	})
	if err == nil {
		return reader
	}
	entry := p.entry()
	if entry.base.pack == nil {
		fatal.Check(err)
	}
	base := p.pack.store.openSound(entry.baseID(), asking)
	defer base.Close()
	data, err := ApplyDelta(fatal.Must(readWhole(base, base.Size)), entry.inflated())
	p.check(err)
	whole := loaded{base.Type, data}
	p.pack.store.bases.put(p, whole, len(data))
	return whole.reader()
}

func (l loaded) reader() *Reader {
	return &Reader{Reader: bytes.NewReader(l.data), Type: l.kind, Size: int64(len(l.data))}
}

// OpenSound is Open for a copy whose content has been found to match its name.
func (s *Store) OpenSound(id object.ID) *Reader { return s.openSound(id, map[object.ID]bool{}) }

// openSound takes in asking the objects whose deltas wait for this one, or that have no sound copy.
func (s *Store) openSound(id object.ID, asking map[object.ID]bool) (reader *Reader) {
	if id == object.EmptyTree {
		return loaded{kind: object.TypeTree}.reader()
	}
	if asking[id] || len(asking) > maxDeltaChain {
		fatal.Stopf("object %s is corrupt: no delta leads to it", id)
	}
	asking[id] = true
	var first error
	for _, open := range s.copies(id, asking) {
		err := fatal.Catch(func() (err error) {
			reader, err = openChecked(id, open)
			return err
		})
		if err == nil {
			delete(asking, id)
			return reader
		}
		first = cmp.Or(first, err)
	}
	fatal.Check(cmp.Or(first, fmt.Errorf("bad object %s", id)))
	return nil
}

// openChecked hashes a copy before it returns it. A large one is read twice, and not held.
func openChecked(id object.ID, open func() *Reader) (*Reader, error) {
	content := open()
	if content == nil {
		return nil, fmt.Errorf("bad object %s", id)
	}
	defer content.Close()
	var held bytes.Buffer
	hasher := object.NewHasher(content.Type, content.Size)
	to, isSmall := io.Writer(hasher), content.Size <= maxDeltaSize
	if isSmall {
		held.Grow(int(content.Size))
		to = io.MultiWriter(hasher, &held)
	}
	buffer := make([]byte, min(content.Size+1, blockSize))
	if _, err := io.CopyBuffer(to, io.LimitReader(content, content.Size+1), buffer); err != nil {
		return nil, fmt.Errorf("object %s is corrupt: %w", id, err)
	}
	if hasher.ID() != id {
		return nil, fmt.Errorf("object %s is corrupt: its content has another name", id)
	}
	if isSmall {
		return loaded{content.Type, held.Bytes()}.reader(), nil
	}
	return open(), nil
}

func (s *Store) readSound(id object.ID) loaded {
	content := s.OpenSound(id)
	defer content.Close()
	data, err := readWhole(content, content.Size)
	if err != nil {
		fatal.Stopf("unable to read object %s: %w", id, err)
	}
	return loaded{content.Type, data}
}

// intact returns the entry at p and the offset of its end, if its bytes match the index's CRC.
func (p packPlace) intact() (entry packEntry, end int64, ok bool) {
	err := fatal.Catch(func() error {
		var row int
		row, end = p.pack.rowAt(p.offset)
		crc := uint32(0)
		for at := p; at.offset < end; {
			block := fatal.Must(at.rest())
			block = block[:min(int64(len(block)), end-at.offset)]
			crc = crc32.Update(crc, crc32.IEEETable, block)
			at.offset += int64(len(block))
		}
		if crc != p.pack.index.crc(row) {
			return errors.New("its CRC is wrong")
		}
		entry = p.entry()
		if entry.base.pack != nil {
			entry.BaseID = entry.baseID()
		}
		return nil
	})
	return entry, end, err == nil
}
