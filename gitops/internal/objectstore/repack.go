package objectstore

import (
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// Repack moves those of the items that the inventory holds into one new pack, leaves the spared
// objects loose so that they go on ageing, and removes the rest. It removes nothing until a sound
// copy of each is written, and nothing that came after the inventory was taken.
func (v *Inventory) Repack(contents Contents, spared map[object.ID]bool) {
	s := v.store
	old := v.Replaceable()
	for _, files := range old {
		v.loosen(files, spared)
	}
	base := v.Pack(contents)
	s.Close()
	defer s.Reload()
	s.removeSummaries()
	for _, files := range old {
		if files.pack.base != base {
			s.removePack(files.pack.base)
		}
	}
	for id := range v.Loose {
		if !spared[id] {
			v.RemoveLoose(id)
		}
	}
}

// Replaceable returns the packs that are not kept.
func (v *Inventory) Replaceable() []PackFiles {
	return slices.DeleteFunc(slices.Clone(v.Packs), func(files PackFiles) bool { return files.Kept })
}

// Pack writes the items that the inventory holds, but for those of a kept pack. It returns the new
// pack's path without its extension, or "" if there was nothing to write.
func (v *Inventory) Pack(contents Contents) (base string) {
	copies := func(id object.ID, packs []PackFiles) (count int) {
		if _, isLoose := v.Loose[id]; isLoose {
			count++
		}
		for _, files := range packs {
			if _, isPacked := files.pack.index.find(id); isPacked {
				count++
			}
		}
		return count
	}
	old := v.Replaceable()
	hasKept := len(old) < len(v.Packs)
	contents.Items = slices.DeleteFunc(slices.Clone(contents.Items), func(item Item) bool {
		if contents.Borrowed && copies(item.ID, v.Packs) == 0 {
			return !v.store.Has(item.ID)
		}
		replaced := copies(item.ID, old)
		return replaced == 0 || hasKept && copies(item.ID, v.Packs) > replaced && v.isSoundWhereKept(item.ID)
	})
	writer := v.store.newPackWriter()
	defer writer.discard()
	v.store.pack(&writer.entryWriter, contents, func(id object.ID) bool { return copies(id, v.Packs) > 1 })
	return writer.finish()
}

func (v *Inventory) isSoundWhereKept(id object.ID) bool {
	return slices.ContainsFunc(v.Packs, func(files PackFiles) bool {
		offset, isThere := files.pack.index.find(id)
		return files.Kept && isThere && checkCopy(id, packPlace{files.pack, offset}.open) == nil
	})
}

// RemoveLoose removes an object's own file.
func (v *Inventory) RemoveLoose(id object.ID) {
	name := loosePath(v.store.dir, id)
	fatal.Check(v.store.fs.RemoveAll(name))
	_ = v.store.fs.Rmdir(path.Dir(name)) // it stays while it has other objects
}

// removeSummaries removes the files in which real git describes packs and commits that may now go.
func (s *Store) removeSummaries() {
	for _, name := range [...]string{"commit-graph", "commit-graphs", "packs"} {
		fatal.Check(s.fs.RemoveAll(s.dir + "/info/" + name))
	}
	for _, entry := range lockfile.List(s.fs, s.dir+"/pack") {
		if strings.HasPrefix(entry.Name, "multi-pack-index") {
			fatal.Check(s.fs.RemoveAll(s.dir + "/pack/" + entry.Name))
		}
	}
}

// loosen gives each spared object of a pack a sound file of its own, as old as its latest copy.
func (v *Inventory) loosen(files PackFiles, spared map[object.ID]bool) {
	s := v.store
	for at := range files.pack.index.count {
		id := files.pack.index.id(at)
		if !spared[id] {
			continue
		}
		modified := files.Modified
		if attr, err := s.fs.Lstat(loosePath(s.dir, id)); err == nil && attr.Mtime.After(modified) {
			modified = attr.Mtime
		}
		content := s.OpenSound(id)
		s.WriteStream(content.Type, content.Size, content)
		content.Close()
		fatal.Check(s.fs.Chtimes(loosePath(s.dir, id), modified, modified))
	}
}

// removePack starts with the index, which is what makes a pack count.
func (s *Store) removePack(base string) {
	for _, extension := range [...]string{".idx", ".pack", ".rev", ".bitmap", ".mtimes"} {
		fatal.Check(s.fs.RemoveAll(base + extension))
	}
}
