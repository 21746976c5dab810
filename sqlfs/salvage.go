package sqlfs

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"
)

// Loss is a path that cannot be read, or a directory that can be read only in part.
type Loss struct {
	Path, Reason string
}

// These are the reasons for the loss of part of a directory.
const (
	lostAttributes = "the directory's mode and times are lost"
	lostNames      = "some of the directory's names may be lost"
)

// salvaged is a file that a salvage has reached.
type salvaged struct {
	Attr
	// Path is the root as given, then the names that lead here.
	Path     string
	AttrLost bool

	// inSource says that the directory's entries are not the live stored ones: a source or a
	// snapshot has them.
	inSource bool
}

// salvager receives what a salvage finds. An error from Enter or Leave ends the walk.
// attrLost marks a directory whose inode cannot be read: only its number and type are known.
type salvager interface {
	// Enter sees each file whose attributes can be read, and a directory before its entries.
	// It may return fs.SkipDir to pass over that directory. A file's content may still be damaged.
	Enter(path string, attr Attr, attrLost bool) error
	// Leave sees a directory after its entries.
	Leave(path string, attr Attr, attrLost bool) error
	// Lose sees each other file, and each directory that is not whole.
	Lose(loss Loss)
}

// Salvage walks a tree in name order, and goes on past whatever cannot be read. It follows a
// symlink only at the root, and changes nothing. Others may write meanwhile.
func (internals) Salvage(ctx context.Context, f *FS, root string, to salvager) error {
	view := f.WithContext(ctx).forSalvage()
	walk := newSalvage(view, view.read, to)
	attr, err := view.Stat(root)
	if err != nil && view.snapshot != 0 {
		return err
	}
	if err == nil && (attr.Ino.unstored() || view.snapshot != 0) {
		return walk.visit(&salvaged{Attr: attr, Path: root, inSource: true})
	}
	if err == nil {
		return walk.reach(root, foundName{ino: attr.Ino})
	}
	if code := Errno(err); code != syscall.EIO && code != syscall.ENOENT {
		return err
	}
	name, found := walk.find(root)
	if !found {
		return err
	}
	return walk.reach(root, name)
}

// CarefulLister returns a function that lists a directory, and fails if a name may be missing. Some
// damage hides a row from an ordinary listing, and its file would pass for a deleted one.
func (internals) CarefulLister(f *FS) func(dir Ino) ([]Entry, error) {
	view := f.forSalvage()
	walk := newSalvage(view, view.read, nil)
	return func(dir Ino) ([]Entry, error) {
		entries, err := inodeView{view: f}.List(dir, "", 0)
		if err != nil || dir.unstored() || f.snapshot != 0 {
			return entries, err
		}
		if names, complete := walk.list(dir); !complete || walk.lacksSome(entries, names) {
			return nil, damaged("directory %d has names that cannot be listed", dir)
		}
		return entries, nil
	}
}

// lacksSome reports whether a listing lacks one of the names that a lower layer's rows do not explain.
func (s *salvage) lacksSome(entries []Entry, names []foundName) bool {
	if len(names) <= len(entries) {
		return false
	}
	hidden := 0
	err := s.read(func(t *transaction) error {
		hidden = 0
		for _, name := range names {
			_, listed := slices.BinarySearchFunc(entries, name.Name, func(entry Entry, name string) int {
				return strings.Compare(entry.Name, name)
			})
			if listed {
				continue
			}
			if node := t.storedInode(name.ino); node != nil && node.has(markMirror|markWhiteout) {
				hidden++
			}
		}
		return nil
	})
	return err != nil || len(names) > len(entries)+hidden
}

// survivesAsHidden reports whether a row can be seen to be hidden. A directory that cannot be listed is not.
func (t *transaction) survivesAsHidden(node *inode) (hidden bool) {
	t.survives(func() { hidden = t.hides(node.id, node.mode, node.marks()) })
	return hidden
}

func (f *FS) forSalvage() *FS { return f.with(func(view *FS) { view.salvaging = true }) }

// salvage is one walk.
type salvage struct {
	view *FS
	// read runs a step: in a transaction of its own, or in the one that a check has open.
	read  func(func(*transaction) error) error
	to    salvager
	names nameFinder
	// ancestors holds the directories that the walk is in, since a damaged tree may have a cycle.
	ancestors map[Ino]bool
}

func newSalvage(view *FS, read func(func(*transaction) error) error, to salvager) *salvage {
	return &salvage{view: view, read: read, to: to, ancestors: map[Ino]bool{}}
}

// find looks up a path by its names alone, for when an inode or an entry on the way cannot be
// read. So it follows no symlink and no "..".
func (s *salvage) find(path string) (current foundName, found bool) {
	current.ino = s.view.cwd
	if strings.HasPrefix(path, "/") {
		current.ino = rootIno
	}
	for part := range strings.SplitSeq(path, "/") {
		if part == "" || part == "." {
			continue
		}
		names, _ := s.list(current.ino)
		at := slices.IndexFunc(names, func(name foundName) bool { return name.Name == part })
		if at < 0 {
			return foundName{}, false
		}
		current = names[at]
	}
	file, _ := s.describe(current)
	return current, path != "" && (file == nil || !file.Mode.IsSymlink())
}

// list returns the names in a stored directory, and whether they are surely all.
func (s *salvage) list(dir Ino) (names []foundName, complete bool) {
	err := s.read(func(t *transaction) error {
		names, complete = s.names.in(t, dir)
		return nil
	})
	return names, complete && err == nil
}

// describe returns the file that has a name, or nil if a writer has removed it since it was listed,
// or if it is hidden.
func (s *salvage) describe(name foundName) (file *salvaged, err error) {
	err = s.read(func(t *transaction) error {
		file = nil
		node := t.storedInode(name.ino)
		if node == nil && name.inTable {
			current := t.entry(name.entryName).ino
			if current == 0 {
				return nil
			}
			node = t.mustInode(current)
		}
		if node == nil {
			return damaged("inode %d is missing", name.ino)
		}
		if t.survivesAsHidden(node) {
			return nil
		}
		file = &salvaged{Attr: node.attr(), inSource: node.isAttachment()}
		return nil
	})
	return file, err
}

// reach visits the stored file that has a name, or reports its loss.
func (s *salvage) reach(path string, name foundName) error {
	if name.failure != nil {
		return s.lose(path, name.failure)
	}
	file, err := s.describe(name)
	if err != nil {
		// Only a directory has entries.
		children, _ := s.list(name.ino)
		if len(children) == 0 && name.ino != rootIno && name.ino != workspaceIno {
			return s.lose(path, err)
		}
		file = &salvaged{Attr: Attr{Ino: name.ino, Mode: TypeDir}, AttrLost: true}
	}
	if file == nil {
		return nil
	}
	file.Path = path
	return s.visit(file)
}

func (s *salvage) visit(file *salvaged) error {
	if err := s.view.ctx.Err(); err != nil {
		return err
	}
	if s.ancestors[file.Ino] {
		return s.lose(file.Path, damaged("directory %d contains itself", file.Ino))
	}
	err := s.to.Enter(file.Path, file.Attr, file.AttrLost)
	if errors.Is(err, fs.SkipDir) {
		return nil
	}
	if err != nil || !file.Mode.IsDir() {
		return err
	}
	s.ancestors[file.Ino] = true
	defer delete(s.ancestors, file.Ino)
	if file.inSource {
		err = s.visitSourceEntries(file)
	} else {
		err = s.visitEntries(file)
	}
	if err != nil {
		return err
	}
	return s.to.Leave(file.Path, file.Attr, file.AttrLost)
}

func (s *salvage) visitEntries(dir *salvaged) error {
	names, complete := s.list(dir.Ino)
	if err := s.view.ctx.Err(); err != nil {
		return err
	}
	if dir.AttrLost {
		s.to.Lose(Loss{dir.Path, lostAttributes})
	}
	if !complete {
		s.to.Lose(Loss{dir.Path, lostNames})
	}
	for _, name := range names {
		if err := s.reach(dir.pathOf(name.Name), name); err != nil {
			return err
		}
	}
	return nil
}

func (s *salvage) visitSourceEntries(dir *salvaged) error {
	entries, err := inodeView{s.view}.List(dir.Ino, "", 0)
	if err != nil {
		return s.lose(dir.Path, err)
	}
	for _, found := range entries {
		child := &salvaged{Attr: found.Attr, Path: dir.pathOf(found.Name), inSource: true}
		if err := s.visit(child); err != nil {
			return err
		}
	}
	return nil
}

// lose reports a loss, unless the walk has been cancelled.
func (s *salvage) lose(path string, cause error) error {
	if err := s.view.ctx.Err(); err != nil {
		return err
	}
	s.to.Lose(Loss{path, reasonOf(cause)})
	return nil
}

func (f *salvaged) pathOf(name string) string { return strings.TrimSuffix(f.Path, "/") + "/" + name }

// LossAt describes a failure to read a file's content or target.
func (internals) LossAt(path string, cause error) Loss { return Loss{path, reasonOf(cause)} }

// reasonOf words an error for a line of a list, without the words that every line would repeat.
func reasonOf(err error) string {
	reason := strings.TrimSuffix(withoutPath(err).Error(), checkHint)
	return strings.TrimPrefix(reason, damagePrefix)
}

// survives runs do, and reports whether storage did not fail in it.
func (t *transaction) survives(do func()) bool {
	return t.run(func(*transaction) error {
		do()
		return nil
	}) == nil
}
