package objectstore

import (
	"cmp"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// Repack moves the wanted objects of the inventory into one new pack, leaves the spared ones loose
// so that they go on ageing, and removes the rest. It removes nothing until all is written, and
// nothing that came after the inventory was taken.
func (v *Inventory) Repack(wanted, spared map[object.ID]bool) {
	s := v.store
	r := repacker{packWriter: packWriter{store: s}, wanted: wanted, written: map[object.ID]bool{}}
	defer r.discard()
	old := slices.DeleteFunc(slices.Clone(v.Packs), func(files PackFiles) bool { return files.kept })
	for _, files := range old {
		r.copyPack(files.pack)
		v.loosen(files, spared)
	}
	for _, id := range slices.SortedFunc(maps.Keys(v.Loose), object.ID.Compare) {
		if r.wanted[id] && !r.written[id] {
			r.addWhole(id)
		}
	}
	base := r.finish()
	s.Close()
	defer s.Reload()
	// These files of real git's describe what is about to go.
	for _, name := range [...]string{"info/commit-graph", "info/commit-graphs", "info/packs", "pack/multi-pack-index"} {
		fatal.Check(s.fs.RemoveAll(s.dir + "/" + name))
	}
	for _, files := range old {
		if files.pack.base != base {
			s.removePack(files.pack.base)
		}
	}
	for id := range v.Loose {
		name := loosePath(s.dir, id)
		if !spared[id] {
			fatal.Check(s.fs.RemoveAll(name))
			_ = s.fs.Rmdir(path.Dir(name)) // it stays while it has other objects
		}
	}
}

// loosen gives each spared object of a pack a file of its own, as old as the pack.
func (v *Inventory) loosen(files PackFiles, spared map[object.ID]bool) {
	s := v.store
	for at := range files.pack.index.count {
		id := files.pack.index.id(at)
		if _, isLoose := v.Loose[id]; isLoose || !spared[id] {
			continue
		}
		content := s.Open(id)
		s.WriteStream(content.Type, content.Size, content)
		content.Close()
		fatal.Check(s.fs.Chtimes(loosePath(s.dir, id), files.Modified, files.Modified))
	}
}

// removePack starts with the index, which is what makes a pack count.
func (s *Store) removePack(base string) {
	for _, extension := range [...]string{".idx", ".pack", ".rev", ".bitmap", ".mtimes"} {
		fatal.Check(s.fs.RemoveAll(base + extension))
	}
}

type repacker struct {
	packWriter
	wanted, written map[object.ID]bool
}

// copyPack copies entries as they are compressed. A delta stays one if its base is already written.
func (r *repacker) copyPack(from *pack) {
	ids := make(map[int64]object.ID, from.index.count)
	for at := range from.index.count {
		ids[from.index.offset(at)] = from.index.id(at)
	}
	bounds := append(slices.Sorted(maps.Keys(ids)), fatal.Must(from.file.Stat()).Size-int64(idSize))
	buffer := make([]byte, blockSize)
	for i, offset := range bounds[:len(ids)] {
		id := ids[offset]
		if !r.wanted[id] || r.written[id] {
			continue
		}
		entry := packPlace{from, offset}.entry()
		header := encodeEntryHeader(entry.Type, entry.Size)
		if entry.base.pack != nil {
			base := cmp.Or(entry.BaseID, ids[entry.base.offset])
			if !r.written[base] {
				r.addWhole(id)
				continue
			}
			header = append(encodeEntryHeader(ReferenceDelta, entry.Size), base[:]...)
		}
		r.begin(id)
		checkPackWrite(r.Write(header))
		_, err := io.CopyBuffer(r, io.LimitReader(&entry.content, bounds[i+1]-entry.content.offset), buffer)
		checkPackWrite(0, err)
		r.written[id] = true
	}
}

func (r *repacker) addWhole(id object.ID) {
	content := r.store.Open(id)
	defer content.Close()
	r.begin(id)
	checkPackWrite(0, WriteEntry(r, content.Type, content.Size, content))
	r.written[id] = true
}
