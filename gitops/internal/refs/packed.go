package refs

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/sqlfs"
)

// packedRefs is the packed-refs file, and the attributes that it had when it was read.
type packedRefs struct {
	attr sqlfs.Attr
	ids  map[string]object.ID
}

func (s *Store) packedPath() string { return s.CommonDir + "/packed-refs" }

func (s *Store) readPacked() map[string]object.ID {
	name := s.packedPath()
	attr, err := s.FS.Stat(name)
	if lockfile.IsAbsent(err) {
		return nil
	}
	fatal.Check(err)
	if attr.Ino == s.packed.attr.Ino && attr.Ctime.Equal(s.packed.attr.Ctime) {
		return s.packed.ids
	}
	data, _ := lockfile.Read(s.FS, name)
	if last := data[bytes.LastIndexByte(data, '\n')+1:]; len(last) > 0 {
		fatal.Stopf("unterminated line in %s: %s", name, last)
	}
	ids := map[string]object.ID{}
	for line := range strings.SplitSeq(string(data), "\n") {
		digits, ref, _ := strings.Cut(line, " ")
		if id, ok := object.ParseID(digits); ok && ValidName(ref) {
			ids[ref] = id
		} else if line != "" && line[0] != '#' && line[0] != '^' {
			fatal.Stopf("unexpected line in %s: %s", name, line)
		}
	}
	s.packed = packedRefs{attr, ids}
	return ids
}

// removePacked drops a reference's line, and the peeled value that may follow it.
func (s *Store) removePacked(name string) error {
	if _, ok := s.readPacked()[name]; !ok {
		return nil
	}
	return s.editPacked(func(old []byte) (kept []byte, _ error) {
		dropping := false
		for line := range strings.Lines(string(old)) {
			if line[0] != '^' {
				_, ref, _ := strings.Cut(line, " ")
				dropping = strings.TrimSuffix(ref, "\n") == name
			}
			if !dropping {
				kept = append(kept, line...)
			}
		}
		return kept, nil
	})
}

// Packing says what [Store.Pack] does.
type Packing struct {
	// All packs branches too, and not only tags. KeepLoose leaves the files of what was packed.
	All, KeepLoose bool
	// Peel returns what an object leads to once tags are followed, or false if it is missing.
	Peel func(id object.ID) (object.ID, bool)
}

// Pack moves loose references into packed-refs. Each is locked from before it is read until its file
// is gone, so that nothing which another git changes or deletes meanwhile can come back. One whose
// lock is taken stays loose.
func (s *Store) Pack(how Packing) error {
	loose, locks := map[string]Ref{}, map[string]*lockfile.Lock{}
	s.listLoose(s.CommonDir, "refs/", loose)
	defer func() {
		for name, lock := range locks {
			lock.Release()
			s.removeEmptyParents(name)
		}
	}()
	err := s.editPacked(func([]byte) ([]byte, error) {
		ids := map[string]object.ID{}
		maps.Copy(ids, s.readPacked())
		for name := range loose {
			if isPrivate(name) || !how.All && !strings.HasPrefix(name, Tags) {
				continue
			}
			lock, err := lockfile.Take(s.FS, s.path(name))
			if err != nil {
				continue
			}
			ref, _ := s.Read(name)
			if _, sound := how.Peel(ref.ID); !sound {
				lock.Release()
				continue
			}
			ids[name], locks[name] = ref.ID, lock
		}
		return encodePacked(ids, how.Peel), nil
	})
	if err != nil || how.KeepLoose {
		return err
	}
	for name := range locks {
		if err := s.FS.Unlink(s.path(name)); err != nil && !lockfile.IsAbsent(err) {
			return err
		}
	}
	return nil
}

func encodePacked(ids map[string]object.ID, peel func(object.ID) (object.ID, bool)) []byte {
	data := []byte("# pack-refs with: peeled fully-peeled sorted \n")
	for _, name := range slices.Sorted(maps.Keys(ids)) {
		data = fmt.Appendf(data, "%s %s\n", ids[name], name)
		if peeled, ok := peel(ids[name]); ok && peeled != ids[name] {
			data = fmt.Appendf(data, "^%s\n", peeled)
		}
	}
	return data
}
