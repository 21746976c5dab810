// Package objectstore reads and writes a repository's objects, loose and packed.
//
// Reading an object that is missing or damaged is fatal; ask Has first where one may be absent.
// A Store is safe for concurrent use.
package objectstore

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/sqlfs"
)

// MaxLoaded bounds an object that is read whole. Open streams larger ones.
const MaxLoaded = 1 << 30

// Store is an objects directory, with those that it borrows from.
type Store struct {
	fs  *sqlfs.FS
	dir string
	// dirs returns dir and its alternates.
	dirs    func() []string
	shallow func() map[object.ID]bool
	overlay func() Overlay

	packsLock sync.Mutex // guards packs
	packs     []*pack
	scanned   atomic.Bool
	// checksNames is set by CheckNames.
	checksNames bool

	blocks  cache[packPlace, []byte]
	bases   cache[packPlace, loaded]
	commits cache[object.ID, *object.Commit]
	trees   cache[object.ID, object.Tree]
	// listings holds the loose objects by their first byte, for abbreviations.
	listings cache[byte, []object.ID]
}

type loaded struct {
	kind object.Type
	data []byte
}

// New returns the store of the repository whose common directory is given. It reads nothing yet.
func New(files *sqlfs.FS, commonDir string) *Store {
	s := &Store{fs: files, dir: commonDir + "/objects"}
	s.dirs = sync.OnceValue(s.readAlternates)
	s.Reload()
	return s
}

// Reload notices new packs and a changed shallow file. Nothing else may be using the store.
func (s *Store) Reload() {
	s.scanned.Store(false)
	s.commits.clear()
	s.listings.clear()
	s.shallow = sync.OnceValue(func() map[object.ID]bool {
		data, _ := lockfile.Read(s.fs, path.Dir(s.dir)+"/shallow")
		boundary := map[object.ID]bool{}
		for word := range strings.FieldsSeq(string(data)) {
			if id, ok := object.ParseID(word); ok {
				boundary[id] = true
			}
		}
		return boundary
	})
}

// Close closes the packs.
func (s *Store) Close() {
	for _, pack := range s.packs {
		_ = pack.file.Close() // it was only read
	}
	s.packs = nil
	s.scanned.Store(false)
}

// Dir returns the objects directory.
func (s *Store) Dir() string { return s.dir }

// Shallow returns the commits whose parents were left out of a shallow clone, in order.
func (s *Store) Shallow() []object.ID {
	return slices.SortedFunc(maps.Keys(s.shallow()), object.ID.Compare)
}

// IsShallow reports whether a commit's parents were left out of a shallow clone.
func (s *Store) IsShallow(id object.ID) bool { return s.shallow()[id] }

func (s *Store) readAlternates() []string {
	dirs := []string{s.dir}
	for i := 0; i < len(dirs); i++ {
		data, _ := lockfile.Read(s.fs, dirs[i]+"/info/alternates")
		for line := range strings.SplitSeq(string(data), "\n") {
			if line == "" || line[0] == '#' {
				continue
			}
			if !path.IsAbs(line) {
				line = dirs[i] + "/" + line
			}
			dir, err := s.fs.RealPath(line, sqlfs.MissingNone)
			if errors.Is(err, fs.ErrNotExist) {
				fatal.Stopf("%s/info/alternates borrows objects from %s, which is not in the workspace", dirs[i], line)
			}
			fatal.Check(err)
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// openPacks returns the packs, looking for new ones on the first call or when asked to.
func (s *Store) openPacks(rescan bool) []*pack {
	s.packsLock.Lock()
	defer s.packsLock.Unlock()
	if s.scanned.Load() && !rescan {
		return s.packs
	}
	for _, dir := range s.dirs() {
		for _, entry := range lockfile.List(s.fs, dir+"/pack") {
			base, isIndex := strings.CutSuffix(dir+"/pack/"+entry.Name, ".idx")
			if !isIndex || slices.ContainsFunc(s.packs, func(p *pack) bool { return p.base == base }) {
				continue
			}
			if pack, ok := openPack(s, base); ok {
				s.packs = append(s.packs, pack)
			}
		}
	}
	s.scanned.Store(true)
	return s.packs
}

func (s *Store) findPacked(id object.ID, rescan bool) (packPlace, bool) {
	for _, pack := range s.openPacks(rescan) {
		if offset, ok := pack.index.find(id); ok {
			return packPlace{pack, offset}, true
		}
	}
	return packPlace{}, false
}

// Has reports whether the object is stored.
func (s *Store) Has(id object.ID) bool {
	return s.IsPacked(id) || slices.ContainsFunc(s.dirs(), func(dir string) bool {
		_, err := s.fs.Lstat(loosePath(dir, id))
		return err == nil
	})
}

// IsPacked reports whether a pack holds the object.
func (s *Store) IsPacked(id object.ID) bool {
	_, ok := s.findPacked(id, false)
	return ok
}

// Reader is the content of an object, as a stream.
type Reader struct {
	io.Reader
	Type  object.Type
	Size  int64
	close func()
}

// Close frees the reader.
func (r *Reader) Close() {
	if r.close != nil {
		r.close()
		r.close = nil
	}
}

// locate finds an object, either as a place in a pack or as an open loose file.
func (s *Store) locate(id object.ID) (packPlace, *Reader) {
	// A command that needs only loose objects never reads the packs' indexes.
	if s.scanned.Load() {
		if place, ok := s.findPacked(id, false); ok {
			return place, nil
		}
	}
	if id == object.EmptyTree {
		return packPlace{}, &Reader{Reader: bytes.NewReader(nil), Type: object.TypeTree}
	}
	if reader, ok := s.openLoose(id); ok {
		return packPlace{}, reader
	}
	// The packs are still unread, or another git has packed it just now.
	place, ok := s.findPacked(id, true)
	if !ok {
		fatal.Stopf("bad object %s", id)
	}
	return place, nil
}

// Open streams an object. Only one stored as a delta is loaded whole.
func (s *Store) Open(id object.ID) *Reader {
	place, reader := s.locate(s.replace(id))
	if reader != nil {
		return reader
	}
	return place.open()
}

// Info returns an object's type and size without reading its content.
func (s *Store) Info(id object.ID) (object.Type, int64) {
	place, reader := s.locate(s.replace(id))
	if reader == nil {
		return place.info()
	}
	defer reader.Close()
	return reader.Type, reader.Size
}

// Read returns an object's type and content. The content may be shared, and must not be changed.
// If the first copy is damaged, it looks for another.
func (s *Store) Read(id object.ID) (object.Type, []byte) {
	id = s.replace(id)
	var found loaded
	err := fatal.Catch(func() error {
		found = s.readFirst(id)
		return nil
	})
	if err != nil && len(s.copies(id, nil)) == 0 {
		fatal.Check(err)
	}
	if err != nil || s.checksNames && object.Hash(found.kind, found.data) != id {
		found = s.readSound(id)
	}
	return found.kind, found.data
}

func (s *Store) readFirst(id object.ID) loaded {
	place, reader := s.locate(id)
	if reader == nil {
		return place.load()
	}
	defer reader.Close()
	data, err := readWhole(reader, reader.Size)
	if err != nil {
		fatal.Stopf("unable to read object %s: %w", id, err)
	}
	return loaded{reader.Type, data}
}

// WithPrefix returns the objects whose names start with two or more lower-case digits.
func (s *Store) WithPrefix(prefix string) []object.ID {
	lowest, ok := object.ParseID((prefix + strings.Repeat("0", object.HexSize))[:object.HexSize])
	if !ok || len(prefix) < 2 {
		return nil
	}
	var found []object.ID
	for _, id := range s.listLoose(lowest[0]) {
		if sharedDigits(id, lowest) >= len(prefix) {
			found = append(found, id)
		}
	}
	for _, pack := range s.openPacks(false) {
		at, _ := pack.index.search(lowest)
		for ; at < pack.index.count && sharedDigits(pack.index.id(at), lowest) >= len(prefix); at++ {
			found = append(found, pack.index.id(at))
		}
	}
	slices.SortFunc(found, object.ID.Compare)
	return slices.Compact(found)
}

// Abbreviate returns the shortest start of id, of at least length digits, that no other object has.
func (s *Store) Abbreviate(id object.ID, length int) string {
	text := id.String()
	length = min(max(length, 4), object.HexSize)
	for _, other := range s.WithPrefix(text[:length]) {
		if other != id {
			length = max(length, sharedDigits(id, other)+1)
		}
	}
	return text[:length]
}

// PackedCount returns how many objects are in packs.
func (s *Store) PackedCount() (count int) {
	for _, pack := range s.openPacks(false) {
		count += pack.index.count
	}
	return count
}

func sharedDigits(a, b object.ID) int {
	for i := range a {
		difference := a[i] ^ b[i]
		if difference > 0xf {
			return 2 * i
		}
		if difference != 0 {
			return 2*i + 1
		}
	}
	return object.HexSize
}

// All returns the name of every object, in order.
func (s *Store) All() (ids []object.ID) {
	for first := range 256 {
		ids = append(ids, s.WithPrefix(object.ID{byte(first)}.String()[:2])...)
	}
	return ids
}
