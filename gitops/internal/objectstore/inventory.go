package objectstore

import (
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/sqlfs"
)

// Inventory is the files of the store's own directory at one moment.
type Inventory struct {
	store *Store
	Loose map[object.ID]sqlfs.Attr
	Packs []PackFiles
	// Garbage holds the paths of temporary files, which a killed git leaves behind.
	Garbage map[string]sqlfs.Attr
}

// PackFiles is a pack and its index.
type PackFiles struct {
	pack     *pack
	Size     int64
	Modified time.Time
	// Kept is set by a .keep file, which asks that the pack be left alone, or by a partial
	// clone's .promisor file.
	Kept bool
}

// Inventory lists the store's files. Nothing else may be using the store.
func (s *Store) Inventory() *Inventory {
	v := &Inventory{store: s, Loose: map[object.ID]sqlfs.Attr{}, Garbage: map[string]sqlfs.Attr{}}
	for _, entry := range lockfile.List(s.fs, s.dir) {
		v.noteGarbage(s.dir, entry)
		if len(entry.Name) != 2 {
			continue
		}
		for _, file := range lockfile.List(s.fs, s.dir+"/"+entry.Name) {
			if id, ok := object.ParseID(entry.Name + file.Name); ok {
				v.Loose[id] = file.Attr
			}
		}
	}
	files := map[string]sqlfs.Attr{}
	for _, entry := range lockfile.List(s.fs, s.dir+"/pack") {
		v.noteGarbage(s.dir+"/pack", entry)
		files[s.dir+"/pack/"+entry.Name] = entry.Attr
	}
	for _, pack := range s.openPacks(true) {
		if attr, own := files[pack.base+".pack"]; own {
			_, kept := files[pack.base+".keep"]
			_, promised := files[pack.base+".promisor"]
			kept = kept || promised
			v.Packs = append(v.Packs, PackFiles{pack, attr.Size + files[pack.base+".idx"].Size, attr.Mtime, kept})
		}
	}
	return v
}

func (v *Inventory) noteGarbage(dir string, entry sqlfs.Entry) {
	if strings.HasPrefix(entry.Name, "tmp_") && entry.Mode.IsRegular() {
		v.Garbage[dir+"/"+entry.Name] = entry.Attr
	}
}

// Newer returns the objects whose files were written after a time.
func (v *Inventory) Newer(than time.Time) (ids []object.ID) {
	for id, attr := range v.Loose {
		if attr.Mtime.After(than) {
			ids = append(ids, id)
		}
	}
	for _, files := range v.Packs {
		for at := 0; files.Modified.After(than) && at < files.pack.index.count; at++ {
			ids = append(ids, files.pack.index.id(at))
		}
	}
	return ids
}

// Packed returns the objects that the packs hold.
func (v *Inventory) Packed() []object.ID {
	return (&Inventory{Packs: v.Packs}).Newer(time.Time{})
}

// Kept returns the objects of the packs that are left alone.
func (v *Inventory) Kept() []object.ID {
	kept := slices.DeleteFunc(slices.Clone(v.Packs), func(files PackFiles) bool { return !files.Kept })
	return (&Inventory{Packs: kept}).Packed()
}
