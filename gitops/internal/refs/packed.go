package refs

import (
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

func (s *Store) readPacked() map[string]object.ID {
	name := s.CommonDir + "/packed-refs"
	attr, err := s.FS.Stat(name)
	if lockfile.IsAbsent(err) {
		return nil
	}
	fatal.Check(err)
	if attr.Ino == s.packed.attr.Ino && attr.Ctime.Equal(s.packed.attr.Ctime) {
		return s.packed.ids
	}
	data, _ := lockfile.Read(s.FS, name)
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
	return lockfile.Edit(s.FS, s.CommonDir+"/packed-refs", func(old []byte) (kept []byte, _ error) {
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
