package index

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/object"
)

const (
	magic      = "DIRC"
	headerSize = 12
	// fixedSize is the part of an entry before its extended flags and its path.
	fixedSize = 62

	flagAssumeUnchanged = 0x8000
	flagExtended        = 0x4000
	stageShift          = 12
	lengthMask          = 0xfff
	flagSkipWorktree    = 0x4000
	flagIntentToAdd     = 0x2000
)

var errCorrupt = errors.New("index file corrupt")

// Decode reads an index file of version 2, 3 or 4. It drops the optional extensions that are
// only caches. Like git, it does not spend time on the checksum.
func Decode(data []byte) (*Index, error) {
	entries, extensions, err := decodeEntries(data)
	if err != nil {
		return nil, err
	}
	index := &Index{Entries: make([]*Entry, len(entries))}
	if err := index.decodeExtensions(extensions); err != nil {
		return nil, err
	}
	// The order is checked last, since a split index, which an extension names, has entries with no path.
	for i := range entries {
		if i > 0 && Compare(&entries[i-1], &entries[i]) >= 0 {
			return nil, errCorrupt
		}
		index.Entries[i] = &entries[i]
	}
	return index, nil
}

// SameEntries reports whether two index files have the same entries, but for their Stat.
// It ignores extensions, so it also compares the indexes that only real git can use.
func SameEntries(first, second []byte) bool {
	these, err := newDecoder(first)
	if err != nil {
		return false
	}
	those, err := newDecoder(second)
	if err != nil || these.count != those.count {
		return false
	}
	for range these.count {
		var this, that Entry
		if !these.next(&this) || !those.next(&that) {
			return false
		}
		this.Stat = that.Stat
		if this != that {
			return false
		}
	}
	return true
}

func decodeEntries(data []byte) (entries []Entry, extensions []byte, err error) {
	d, err := newDecoder(data)
	if err != nil {
		return nil, nil, err
	}
	entries = make([]Entry, d.count)
	for i := range entries {
		if !d.next(&entries[i]) {
			return nil, nil, errCorrupt
		}
	}
	return entries, d.rest, nil
}

// decoder reads an index file's entries in turn.
type decoder struct {
	version uint32
	count   int
	rest    []byte
	// paths holds all the entries' paths, which spares an allocation for each.
	paths    strings.Builder
	previous string
}

func newDecoder(data []byte) (*decoder, error) {
	if len(data) < headerSize+sha1.Size || string(data[:4]) != magic {
		return nil, errCorrupt
	}
	d := &decoder{
		version: binary.BigEndian.Uint32(data[4:]), count: int(binary.BigEndian.Uint32(data[8:])),
		rest: data[headerSize : len(data)-sha1.Size],
	}
	if d.version < 2 || d.version > 4 {
		return nil, fmt.Errorf("bad index version %d", d.version)
	}
	if d.count > len(d.rest)/fixedSize {
		return nil, errCorrupt
	}
	d.paths.Grow(len(d.rest) - d.count*fixedSize)
	return d, nil
}

// next fills in an empty entry, or reports that the file is malformed.
func (d *decoder) next(e *Entry) bool {
	data, shared := d.rest, ""
	if len(data) < fixedSize+2 {
		return false
	}
	word := func(i int) uint32 { return binary.BigEndian.Uint32(data[4*i:]) }
	e.Stat = Stat{word(0), word(1), word(2), word(3), word(4), word(5), word(7), word(8), word(9)}
	e.Mode, e.ID = object.Mode(word(6)).Canonical(), object.ID(data[40:])
	flags, at := binary.BigEndian.Uint16(data[60:]), fixedSize
	e.Stage, e.AssumeUnchanged = int(flags>>stageShift&3), flags&flagAssumeUnchanged != 0
	if flags&flagExtended != 0 {
		more := binary.BigEndian.Uint16(data[at:])
		e.SkipWorktree, e.IntentToAdd = more&flagSkipWorktree != 0, more&flagIntentToAdd != 0
		at += 2
	}
	if d.version == 4 {
		// The path is the previous one, less a count of bytes, plus a suffix.
		dropped := -1
		for more := true; more; at++ {
			if at == len(data) {
				return false
			}
			dropped, more = (dropped+1)<<7|int(data[at]&0x7f), data[at]&0x80 != 0
			if dropped > len(d.previous) {
				return false
			}
		}
		shared = d.previous[:len(d.previous)-dropped]
	}
	length := bytes.IndexByte(data[at:], 0)
	size := at + length + 1
	if d.version < 4 {
		size = (size + 7) &^ 7
	}
	if length < 0 || size > len(data) {
		return false
	}
	start := d.paths.Len()
	d.paths.WriteString(shared)
	d.paths.Write(data[at : at+length])
	e.Path = d.paths.String()[start:]
	d.previous, d.rest = e.Path, data[size:]
	return true
}

func (x *Index) decodeExtensions(data []byte) (err error) {
	for len(data) > 0 {
		if len(data) < 8 || int(binary.BigEndian.Uint32(data[4:])) > len(data)-8 {
			return errCorrupt
		}
		end := 8 + int(binary.BigEndian.Uint32(data[4:]))
		switch name := string(data[:4]); {
		case name == resolvedExtension:
			if x.Resolved, err = decodeResolved(data[8:end]); err != nil {
				return err
			}
		case name == splitExtension:
			return errors.New("a split index is not supported: run git update-index --no-split-index on a mount")
		case name == sparseExtension:
			return errors.New("a sparse index is not supported: run git sparse-checkout disable on a mount")
		case name[0] < 'A' || name[0] > 'Z':
			return fmt.Errorf("index uses %q extension, which we do not understand", name)
		}
		data = data[end:]
	}
	return nil
}

// Encode returns the index's file.
func (x *Index) Encode() []byte {
	data := append(make([]byte, 0, 64+112*len(x.Entries)), magic+"\x00\x00\x00\x02"...)
	data = binary.BigEndian.AppendUint32(data, uint32(len(x.Entries)))
	for _, entry := range x.Entries {
		if entry.IntentToAdd || entry.SkipWorktree {
			data[7] = 3 // the version that has extended flags
		}
		data = entry.appendTo(data)
	}
	if resolved := encodeResolved(x.Resolved); len(resolved) > 0 {
		data = binary.BigEndian.AppendUint32(append(data, resolvedExtension...), uint32(len(resolved)))
		data = append(data, resolved...)
	}
	checksum := sha1.Sum(data)
	return append(data, checksum[:]...)
}

func (e *Entry) appendTo(data []byte) []byte {
	start, s := len(data), &e.Stat
	for _, word := range [...]uint32{
		s.CtimeSeconds, s.CtimeNanos, s.MtimeSeconds, s.MtimeNanos, s.Device, s.Inode, uint32(e.Mode),
		s.UID, s.GID, s.Size,
	} {
		data = binary.BigEndian.AppendUint32(data, word)
	}
	more := flagIf(e.SkipWorktree, flagSkipWorktree) | flagIf(e.IntentToAdd, flagIntentToAdd)
	flags := uint16(min(len(e.Path), lengthMask)|e.Stage<<stageShift) |
		flagIf(e.AssumeUnchanged, flagAssumeUnchanged) | flagIf(more != 0, flagExtended)
	data = binary.BigEndian.AppendUint16(append(data, e.ID[:]...), flags)
	if more != 0 {
		data = binary.BigEndian.AppendUint16(data, more)
	}
	data = append(data, e.Path...)
	return append(data, make([]byte, 8-(len(data)-start)%8)...)
}

func flagIf(set bool, flag uint16) uint16 {
	if set {
		return flag
	}
	return 0
}
