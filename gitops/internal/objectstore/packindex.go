package objectstore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sort"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

const (
	indexMagic  = "\xfftOc\x00\x00\x00\x02"
	idSize      = len(object.ID{})
	namesStart  = len(indexMagic) + 256*4
	largeOffset = 1 << 31
)

// packIndex is a version 2 .idx file, searched where it lies. go-git's reader would copy it first.
type packIndex struct {
	count                       int
	names, crcs, offsets, large []byte
}

func parsePackIndex(data []byte) (packIndex, error) {
	if len(data) < namesStart+2*idSize || string(data[:len(indexMagic)]) != indexMagic {
		return packIndex{}, errors.New("it is not of version 2")
	}
	count := int(binary.BigEndian.Uint32(data[namesStart-4:]))
	tables := data[namesStart : len(data)-2*idSize]
	if len(tables) < count*(idSize+8) {
		return packIndex{}, errors.New("it is cut short")
	}
	return packIndex{
		count: count, names: tables, crcs: tables[count*idSize:],
		offsets: tables[count*(idSize+4):], large: tables[count*(idSize+8):],
	}, nil
}

func (x *packIndex) id(at int) object.ID { return object.ID(x.names[at*idSize:]) }

func (x *packIndex) crc(at int) uint32 { return binary.BigEndian.Uint32(x.crcs[4*at:]) }

func (x *packIndex) search(id object.ID) (at int, found bool) {
	return sort.Find(x.count, func(i int) int { return bytes.Compare(id[:], x.names[i*idSize:(i+1)*idSize]) })
}

func (x *packIndex) find(id object.ID) (offset int64, found bool) {
	at, found := x.search(id)
	if !found {
		return 0, false
	}
	return x.offset(at), true
}

func (x *packIndex) offset(at int) int64 {
	offset := int64(binary.BigEndian.Uint32(x.offsets[4*at:]))
	if slot := 8 * (offset - largeOffset); slot >= 0 && slot+8 <= int64(len(x.large)) {
		offset = int64(binary.BigEndian.Uint64(x.large[slot:]) &^ (1 << 63))
	}
	return offset
}

// PackedObject is a row of a pack's index.
type PackedObject struct {
	ID     object.ID
	Offset int64
	// CRC covers the object's bytes as the pack holds them.
	CRC uint32
}

// EncodePackIndex returns the .idx file of the pack with these objects and checksum.
func EncodePackIndex(objects []PackedObject, checksum object.ID) []byte {
	var writer idxfile.Writer
	fatal.Check(writer.OnHeader(uint32(len(objects))))
	for _, packed := range objects {
		writer.Add(plumbing.Hash(packed.ID), uint64(packed.Offset), packed.CRC)
	}
	fatal.Check(writer.OnFooter(plumbing.Hash(checksum)))
	var data bytes.Buffer
	fatal.Must(idxfile.NewEncoder(&data).Encode(fatal.Must(writer.Index())))
	return data.Bytes()
}
