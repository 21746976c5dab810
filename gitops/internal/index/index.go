// Package index is git's staging area in memory, and its file format.
package index

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/sqlfs"
)

// The stages of an entry. A path is either merged, or has some of the other three.
const (
	Merged = iota
	Base
	Ours
	Theirs
)

// Entry is a staged file.
type Entry struct {
	Path  string
	ID    object.ID
	Mode  object.Mode
	Stage int
	// Stat describes the working file when it last had this content. A zero Stat matches no file.
	Stat Stat
	// IntentToAdd marks the empty placeholder that "add -N" makes.
	IntentToAdd bool
	// With either of these, the working file is taken to be unchanged.
	AssumeUnchanged, SkipWorktree bool
	// Verified says that this process has compared Stat with the working file. It is not stored.
	Verified bool
}

// Version returns the entry as a flattened tree would hold it.
func (e *Entry) Version() object.Entry { return object.Entry{Name: e.Path, Mode: e.Mode, ID: e.ID} }

// NewEntry returns the entry for a file of a flattened tree.
func NewEntry(file object.Entry) *Entry { return &Entry{Path: file.Name, Mode: file.Mode, ID: file.ID} }

// Stat is the part of a file's attributes that the index keeps, cut to 32 bits.
type Stat struct {
	CtimeSeconds, CtimeNanos, MtimeSeconds, MtimeNanos uint32
	Device, Inode, UID, GID, Size                      uint32
}

// StatOf returns what the index keeps of attr.
func StatOf(attr sqlfs.Attr) Stat {
	return Stat{
		CtimeSeconds: uint32(attr.Ctime.Unix()), CtimeNanos: uint32(attr.Ctime.Nanosecond()),
		MtimeSeconds: uint32(attr.Mtime.Unix()), MtimeNanos: uint32(attr.Mtime.Nanosecond()),
		Inode: uint32(attr.Ino), UID: attr.UID, GID: attr.GID, Size: uint32(attr.Size),
	}
}

// Matches reports whether a file is as it was. The device and owner are left out, as they depend
// on who has mounted the workspace; a change of owner shows in the change time.
func (s Stat) Matches(attr sqlfs.Attr) bool {
	now := StatOf(attr)
	now.Device, now.UID, now.GID = s.Device, s.UID, s.GID
	return s == now
}

// Index is a list of entries.
type Index struct {
	// Entries is ordered by path, then stage.
	Entries []*Entry
	// Resolved has the conflicts that have been settled since the last checkout, to bring them back.
	Resolved map[string]Conflict
	// Written is the time of the file that the index was read from.
	Written time.Time
}

// FromFiles returns the index of a flattened tree.
func FromFiles(files []object.Entry) *Index {
	entries := make([]*Entry, len(files))
	for i, file := range files {
		entries[i] = NewEntry(file)
	}
	return &Index{Entries: entries}
}

// Compare is the order of an index.
func Compare(a, b *Entry) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Stage-b.Stage) }

// Clone returns a copy that shares nothing.
func (x *Index) Clone() *Index {
	copies := make([]Entry, len(x.Entries))
	clone := &Index{Entries: make([]*Entry, len(copies)), Resolved: maps.Clone(x.Resolved), Written: x.Written}
	for i, entry := range x.Entries {
		copies[i], clone.Entries[i] = *entry, &copies[i]
	}
	return clone
}

func (x *Index) search(path string) int {
	return sort.Search(len(x.Entries), func(i int) bool { return x.Entries[i].Path >= path })
}

func (x *Index) span(path string) (start, end int) {
	start = x.search(path)
	for end = start; end < len(x.Entries) && x.Entries[end].Path == path; {
		end++
	}
	return start, end
}

// Stages returns a path's entries: none, the merged one, or those of a conflict.
func (x *Index) Stages(path string) []*Entry {
	start, end := x.span(path)
	return x.Entries[start:end]
}

// Has reports whether a path is tracked.
func (x *Index) Has(path string) bool { return len(x.Stages(path)) > 0 }

// Find returns a path's merged entry, or nil.
func (x *Index) Find(path string) *Entry { return x.FindStage(path, Merged) }

// FindStage returns a path's entry at a stage, or nil.
func (x *Index) FindStage(path string, stage int) *Entry {
	for _, entry := range x.Stages(path) {
		if entry.Stage == stage {
			return entry
		}
	}
	return nil
}

// Below returns the entries in a directory, at any depth.
func (x *Index) Below(dir string) []*Entry {
	if dir == "" {
		return x.Entries
	}
	return x.Entries[x.search(dir+"/"):x.search(dir+"0")] // '0' is the byte after '/'
}

// Unmerged returns the paths that are in conflict.
func (x *Index) Unmerged() (paths []string) {
	for _, entry := range x.Entries {
		if entry.Stage != Merged {
			paths = append(paths, entry.Path)
		}
	}
	return slices.Compact(paths)
}

// Remove drops every stage of each path.
func (x *Index) Remove(paths ...string) {
	if len(paths) == 1 {
		start, end := x.span(paths[0])
		x.Entries = slices.Delete(x.Entries, start, end)
		return
	}
	dropped := make(map[string]bool, len(paths))
	for _, path := range paths {
		dropped[path] = true
	}
	x.Entries = slices.DeleteFunc(x.Entries, func(entry *Entry) bool { return dropped[entry.Path] })
}

// Add puts entries in the place of all that the index has at their paths. A merged entry also
// displaces a merged file that is named as one of its directories, and any below its own name.
func (x *Index) Add(entries ...*Entry) {
	displaced := make([]string, 0, len(entries))
	displace := func(others []*Entry) {
		for _, other := range others {
			if other.Stage == Merged {
				displaced = append(displaced, other.Path)
			}
		}
	}
	for _, entry := range entries {
		if x.Has(entry.Path) {
			displaced = append(displaced, entry.Path)
		} else if entry.Stage == Merged {
			displace(x.Below(entry.Path))
			for dir := Parent(entry.Path); dir != ""; dir = Parent(dir) {
				displace(x.Stages(dir))
			}
		}
	}
	if len(displaced) > 0 {
		x.Remove(displaced...)
	}
	if len(entries) == 1 {
		x.Entries = slices.Insert(x.Entries, x.search(entries[0].Path), entries[0])
		return
	}
	x.Entries = append(x.Entries, entries...)
	slices.SortFunc(x.Entries, Compare)
}

// Put applies entries in order. One with no mode removes its path, a merged one replaces all at its
// path, and any other replaces its own stage and the merged entry.
func (x *Index) Put(entries []*Entry) {
	byPath := map[string][]*Entry{}
	for _, entry := range entries {
		stages, seen := byPath[entry.Path]
		if !seen {
			stages = slices.Clone(x.Stages(entry.Path))
		}
		stages = slices.DeleteFunc(stages, func(old *Entry) bool {
			return entry.Mode == 0 || entry.Stage == Merged || old.Stage == Merged || old.Stage == entry.Stage
		})
		if entry.Mode != 0 {
			stages = append(stages, entry)
		}
		byPath[entry.Path] = stages
	}
	x.Remove(slices.Collect(maps.Keys(byPath))...)
	x.Add(slices.Concat(slices.Collect(maps.Values(byPath))...)...)
}

// Parent returns the directory of a path, which is "" at the top.
func Parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// Equal reports whether two entries would be stored alike.
func (e *Entry) Equal(other *Entry) bool {
	same := *other
	same.Verified = e.Verified
	return *e == same
}

// Paths returns each tracked path once.
func (x *Index) Paths() []string {
	paths := make([]string, len(x.Entries))
	for i, entry := range x.Entries {
		paths[i] = entry.Path
	}
	return slices.Compact(paths)
}
