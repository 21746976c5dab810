package worktree

import (
	"cmp"
	"io"
	"slices"
	"sync"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// streamedSize is the size above which a file is not loaded whole, unless it needs converting.
const streamedSize = 8 << 20

// source is all that another goroutine needs in order to read a working file.
type source struct {
	path string
	attr sqlfs.Attr
	conversion
	// staged is the object that the index has at this path; for a nested repository, its commit.
	staged object.ID
	// warning tells of line endings that would not come back as they are.
	warning string
}

func (t *Tree) source(path string) source {
	s := source{path: path}
	s.attr, _ = t.Lstat(path)
	if entry := cmp.Or(t.Staged.Find(path), t.Staged.FindStage(path, index.Ours)); entry != nil &&
		(!t.Renormalize || s.attr.Mode.IsDir()) {
		s.staged = entry.ID
	}
	if s.attr.Mode.IsRegular() && (t.hasSymlinks || t.modeOf(path, s.attr).IsFile()) {
		s.conversion = t.conversion(path)
	} else if s.attr.Mode.IsDir() {
		head, _ := t.NestedHead(path)
		s.staged = cmp.Or(head, s.staged)
	}
	return s
}

// Read returns a working file as it would be staged: a link's target, or converted
// content. For a nested repository it returns the line that a diff shows.
func (t *Tree) Read(path string) []byte {
	s := t.source(path)
	if s.attr.Mode.IsDir() {
		return []byte("Subproject commit " + s.staged.String() + "\n")
	}
	return t.load(&s, false)
}

// Hash returns the object that a working file would be staged as, and stores nothing.
func (t *Tree) Hash(path string) object.ID {
	s := t.source(path)
	return t.hash(&s, nil)
}

func (t *Tree) load(s *source, storing bool) []byte {
	if s.attr.Mode.IsSymlink() {
		return []byte(fatal.Must(t.FS.Readlink(t.FullPath(s.path))))
	}
	if s.attr.Size > objectstore.MaxLoaded {
		fatal.Stopf("'%s' exceeds the limit of %d bytes for a file in memory", s.path, objectstore.MaxLoaded)
	}
	return t.convert(s, fatal.Must(t.FS.ReadFile(t.FullPath(s.path))), storing)
}

// hash names a file's object, and stores it if there is a batch. It is safe for concurrent use,
// unless the conversion needs the session.
func (t *Tree) hash(s *source, batch *objectstore.Batch) object.ID {
	switch {
	case s.attr.Mode.IsDir():
		return s.staged
	case s.attr.Size > streamedSize && !t.mayConvert(s):
		file := fatal.Must(t.FS.Open(t.FullPath(s.path)))
		defer file.Close()
		if batch == nil {
			return objectstore.HashStream(object.TypeBlob, s.attr.Size, file)
		}
		return t.Objects.WriteStream(object.TypeBlob, s.attr.Size, file)
	}
	return nameBlob(t.load(s, batch != nil), batch)
}

func nameBlob(data []byte, batch *objectstore.Batch) object.ID {
	if batch == nil {
		return object.Hash(object.TypeBlob, data)
	}
	return batch.Write(object.TypeBlob, data)
}

// Small files are read in groups of about this size, each in one call to the store.
const (
	groupBytes = 256 << 10
	groupFiles = 64
)

// hashAll is hash for many files, in parallel.
func (t *Tree) hashAll(sources []source, batch *objectstore.Batch) []object.ID {
	var starts []int
	size := int64(0)
	for i, s := range sources {
		if size += s.attr.Size; i == 0 || size > groupBytes || i-starts[len(starts)-1] == groupFiles {
			starts, size = append(starts, i), s.attr.Size
		}
	}
	starts = append(starts, len(sources))
	ids := make([]object.ID, len(sources))
	buffers := sync.Pool{New: func() any { return new([groupBytes]byte) }}
	t.inParallel(len(starts)-1, func(g int) {
		group, ids := sources[starts[g]:starts[g+1]], ids[starts[g]:]
		inos := make([]sqlfs.Ino, len(group))
		for i, s := range group {
			inos[i] = s.attr.Ino
		}
		buffer := buffers.Get().(*[groupBytes]byte)
		defer buffers.Put(buffer)
		for i, data := range fatal.Must(lowlevel.FS.Inodes(t.FS).ReadFiles(inos, buffer[:])) {
			switch {
			case group[i].needsSession():
			case data == nil:
				ids[i] = t.hash(&group[i], batch)
			default:
				ids[i] = nameBlob(t.convert(&group[i], data, batch != nil), batch)
			}
		}
	})
	for i := range sources {
		if sources[i].needsSession() {
			ids[i] = t.hash(&sources[i], batch)
		}
	}
	return ids
}

// mayConvert looks at the start of a large file, which often shows that it is not text.
func (t *Tree) mayConvert(s *source) bool {
	if s.needsSession() || s.ident {
		return true
	}
	if !s.endings.guess {
		return s.endings.convert
	}
	file := fatal.Must(t.FS.Open(t.FullPath(s.path)))
	defer file.Close()
	return !diff.IsBinary(fatal.Must(io.ReadAll(io.LimitReader(file, 8000))))
}

// Store writes working files as objects, and returns their entries. It does not change the index.
func (t *Tree) Store(paths []string) []*index.Entry {
	sources, entries := make([]source, len(paths)), make([]*index.Entry, len(paths))
	for i, path := range paths {
		sources[i] = t.source(path)
		t.refuseLargeFileStorage(&sources[i])
		attr := sources[i].attr
		entries[i] = &index.Entry{Path: path, Mode: t.modeOf(path, attr), Stat: t.statOf(attr), Verified: true}
		if !MayHold(path, entries[i].Mode) {
			fatal.Stopf("invalid path '%s'", path)
		}
		if entries[i].Mode == 0 {
			fatal.Stopf("%s: can only add regular files, symbolic links or git-directories", path)
		}
	}
	t.Objects.WriteBatch(func(batch *objectstore.Batch) {
		for i, id := range t.hashAll(sources, batch) {
			entries[i].ID = id
		}
	})
	for _, s := range sources {
		t.warnOfEndings(s)
	}
	return entries
}

// Outdated returns the tracked paths that match spec and whose files differ from the index or are in
// conflict, in order.
func (t *Tree) Outdated(spec pathspec.Set) (paths []string) {
	for _, change := range t.Changes(spec) {
		paths = append(paths, change.Entry.Path)
	}
	paths = append(paths, slices.DeleteFunc(t.Staged.Unmerged(), func(path string) bool { return !spec.Match(path) })...)
	slices.Sort(paths)
	return paths
}

// Stage makes Staged hold the working file at each path, or nothing where there is none.
func (t *Tree) Stage(paths []string) {
	var present, gone []string
	for _, path := range paths {
		if t.Mode(path) == 0 {
			gone = append(gone, path)
		} else {
			present = append(present, path)
		}
	}
	entries := t.Store(present)
	t.Staged.Remove(gone...)
	t.Staged.Add(entries...)
}

// Scratch returns a view of the same files with an index that may be changed, and is never saved.
func (t *Tree) Scratch(staged *index.Index) *Tree {
	scratch := *t
	scratch.Staged, scratch.attributes = staged, attributeCache{}
	return &scratch
}

// Placeholders returns the entries that record an intent to add these files.
func (t *Tree) Placeholders(paths []string) (entries []*index.Entry) {
	for _, path := range paths {
		entries = append(entries, &index.Entry{
			Path: path, Mode: cmp.Or(t.Mode(path), object.ModeFile), ID: t.Objects.Write(object.TypeBlob, nil),
			IntentToAdd: true,
		})
	}
	return entries
}
