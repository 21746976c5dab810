// Package refs reads and changes references: loose files, packed-refs and reflogs, under git's locks.
package refs

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/sqlfs"
)

// The names that git gives a meaning.
const (
	Head    = "HEAD"
	Heads   = "refs/heads/"
	Tags    = "refs/tags/"
	Remotes = "refs/remotes/"
	Stash   = "refs/stash"
)

const maxSymbolicDepth = 5

// Ref is a reference and the object that it leads to.
type Ref struct {
	Name string
	ID   object.ID
	// Target is the name that a symbolic reference holds.
	Target string
}

// Store is the references of one working tree. It belongs to one goroutine.
type Store struct {
	FS                *sqlfs.FS
	GitDir, CommonDir string
	// Signer returns who is changing references, for reflogs.
	Signer func() object.Signature
	// StartsLogs says whether a changed branch gets a reflog if it has none.
	StartsLogs bool
	// LogsAll gives one to every other reference too.
	LogsAll bool
	// Patience is how long to wait for a reference's lock, and PackedPatience for that of packed-refs.
	// A negative one has no end.
	Patience, PackedPatience time.Duration
	// Announce, if set, is told of each change as "prepared", and then as "committed" or "aborted". It
	// gets a line for each reference, and refuses a prepared change by returning false.
	Announce func(state, lines string) bool

	packed packedRefs
}

// home returns the directory that holds a reference: some belong to each working tree.
func (s *Store) home(name string) string {
	if isPrivate(name) {
		return s.GitDir
	}
	return s.CommonDir
}

func isPrivate(name string) bool {
	return !strings.HasPrefix(name, "refs/") || strings.HasPrefix(name, "refs/bisect/") ||
		strings.HasPrefix(name, "refs/worktree/") || strings.HasPrefix(name, "refs/rewritten/")
}

func (s *Store) path(name string) string { return s.home(name) + "/" + name }

// Read returns a reference as it is stored: a symbolic one has a Target and no ID.
func (s *Store) Read(name string) (Ref, bool) {
	if !ValidName(name) {
		return Ref{}, false
	}
	data, ok := lockfile.Read(s.FS, s.path(name))
	if name == Head && !bytes.HasPrefix(data, []byte("ref:")) {
		// With core.preferSymlinkRefs, real git makes HEAD a link to its branch.
		if target, err := s.FS.Readlink(s.path(name)); err == nil && strings.HasPrefix(target, "refs/") {
			return Ref{Name: name, Target: target}, true
		}
	}
	if !ok {
		id, ok := s.readPacked()[name]
		return Ref{Name: name, ID: id}, ok
	}
	if target, ok := strings.CutPrefix(string(data), "ref:"); ok {
		return Ref{Name: name, Target: strings.Trim(target, " \t\r\n")}, true
	}
	id, ok := object.ParseID(string(data[:min(len(data), object.HexSize)]))
	return Ref{Name: name, ID: id}, ok
}

// Resolve follows symbolic references, and returns the last in the chain. If that one does not
// exist, as a branch with no commit does not, it returns its name and false.
func (s *Store) Resolve(name string) (Ref, bool) {
	for range maxSymbolicDepth {
		ref, ok := s.Read(name)
		if ref.Target == "" {
			return Ref{Name: name, ID: ref.ID}, ok
		}
		name = ref.Target
	}
	return Ref{Name: name}, false
}

// ID returns the object that a reference leads to, or the zero ID.
func (s *Store) ID(name string) object.ID {
	ref, _ := s.Resolve(name)
	return ref.ID
}

// Exists reports whether a reference leads to an object.
func (s *Store) Exists(name string) bool { return !s.ID(name).IsZero() }

// List returns the references below a prefix such as "refs/" or Heads, in name order.
// A symbolic one has both its Target and the ID that it leads to.
func (s *Store) List(prefix string) []Ref {
	found := map[string]Ref{}
	s.listLoose(s.CommonDir, prefix, found)
	if s.GitDir != s.CommonDir {
		s.listLoose(s.GitDir, prefix, found)
	}
	// Another git packs a reference before it removes the loose one, so these are read second.
	for name, id := range s.readPacked() {
		if _, isLoose := found[name]; !isLoose && strings.HasPrefix(name, prefix) {
			found[name] = Ref{Name: name, ID: id}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b Ref) int { return strings.Compare(a.Name, b.Name) })
}

func (s *Store) listLoose(home, prefix string, found map[string]Ref) {
	for _, entry := range lockfile.List(s.FS, home+"/"+prefix) {
		name := prefix + entry.Name
		if entry.Mode.IsDir() {
			s.listLoose(home, name+"/", found)
		} else if ref, ok := s.Read(name); ok {
			if ref.Target != "" {
				ref.ID = s.ID(ref.Target)
			}
			if !ref.ID.IsZero() {
				found[name] = ref
			}
		}
	}
}
