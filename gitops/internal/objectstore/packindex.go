package objectstore

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"slices"
	"sort"

	"github.com/computerfs/computerfs/gitops/internal/object"
)

const (
	indexMagic  = "\xfftOc\x00\x00\x00\x02"
	idSize      = len(object.ID{})
	namesStart  = len(indexMagic) + 256*4
	largeOffset = 1 << 31
)

// packIndex is a version 2 .idx file, searched where it lies.
type packIndex struct {
	count                 int
	names, offsets, large []byte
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
		count: count, names: tables, offsets: tables[count*(idSize+4):], large: tables[count*(idSize+8):],
	}, nil
}

func (x *packIndex) id(at int) object.ID { return object.ID(x.names[at*idSize:]) }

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

// EncodePackIndex returns the .idx file of the pack with these objects and checksum. It sorts them.
func EncodePackIndex(objects []PackedObject, checksum object.ID) []byte {
	slices.SortFunc(objects, func(a, b PackedObject) int { return a.ID.Compare(b.ID) })
	data := append(make([]byte, 0, namesStart+len(objects)*(idSize+8)+2*idSize), indexMagic...)
	for first := range 256 {
		count := sort.Search(len(objects), func(i int) bool { return int(objects[i].ID[0]) > first })
		data = binary.BigEndian.AppendUint32(data, uint32(count))
	}
	for _, packed := range objects {
		data = append(data, packed.ID[:]...)
	}
	for _, packed := range objects {
		data = binary.BigEndian.AppendUint32(data, packed.CRC)
	}
	var large []byte
	for _, packed := range objects {
		offset := uint32(packed.Offset)
		if packed.Offset >= largeOffset {
			offset = largeOffset | uint32(len(large)/8)
			large = binary.BigEndian.AppendUint64(large, uint64(packed.Offset))
		}
		data = binary.BigEndian.AppendUint32(data, offset)
	}
	data = append(append(data, large...), checksum[:]...)
	sum := sha1.Sum(data)
	return append(data, sum[:]...)
}
