package packing

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/sqlfs"
)

// A thin pack has deltas on objects that only the receiver has. A stored pack may not, so those
// bases are added to its end.

// resolveThin names the deltas that stand on the repository's objects, and notes those in borrowed.
func (x *indexer) resolveThin() error {
	// leadsTo holds, for an object that was named here, the borrowed one that its chain starts from.
	leadsTo := map[object.ID]object.ID{}
	for _, id := range slices.SortedFunc(maps.Keys(x.byID), object.ID.Compare) {
		deltas := x.byID[id]
		if len(deltas) == 0 || !x.repo.Objects.Has(id) {
			continue
		}
		delete(x.byID, id)
		kind, data := x.repo.Objects.Read(id)
		if err := x.descend(deltas, kind, data, func(named object.ID) { leadsTo[named] = id }); err != nil {
			return err
		}
		x.borrowed = append(x.borrowed, id)
	}
	// A base that the pack turned out to hold is not added, so it must not stand on itself.
	for _, id := range x.borrowed {
		for steps := 0; !id.IsZero(); steps++ {
			if steps > len(x.borrowed) {
				return errors.New("its deltas stand on each other")
			}
			id = leadsTo[id]
		}
	}
	x.borrowed = slices.DeleteFunc(x.borrowed, func(id object.ID) bool { return !leadsTo[id].IsZero() })
	return nil
}

// complete appends the borrowed objects to the pack's file, and returns its new checksum.
func (x *indexer) complete(file *sqlfs.File) (checksum object.ID, err error) {
	end := x.size - checksumSize
	for _, id := range x.borrowed {
		var entry bytes.Buffer
		content := x.repo.Objects.OpenSound(id)
		err := objectstore.WriteEntry(&entry, content.Type, content.Size, content)
		content.Close()
		if err != nil {
			return checksum, err
		}
		if _, err := file.WriteAt(entry.Bytes(), end); err != nil {
			return checksum, err
		}
		x.objects = append(x.objects, objectstore.PackedObject{ID: id, Offset: end, CRC: crc32.ChecksumIEEE(entry.Bytes())})
		end += int64(entry.Len())
	}
	if _, err := file.WriteAt(objectstore.PackHeader(len(x.objects)), 0); err != nil {
		return checksum, err
	}
	sum := sha1.New()
	if _, err := io.CopyBuffer(sum, io.NewSectionReader(file, 0, end), x.buffer); err != nil {
		return checksum, err
	}
	checksum = object.ID(sum.Sum(nil))
	_, err = file.WriteAt(checksum[:], end)
	return checksum, err
}
