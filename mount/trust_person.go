package mount

import (
	"slices"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// This file records, as trusted, what the person writes through their mount. See [gitGuard].

// madeByPerson notes a file that was just made through this mount.
func (f *fileSystem) madeByPerson(id nodeID) {
	if f.guard != nil {
		f.ledger.with(id, func(known *node) { known.persons.Store(true) })
	}
}

// adoptHook comes before a rename through this mount. A hook that the person chose stays theirs.
func (f *fileSystem) adoptHook(id nodeID) {
	known := f.ledger.find(id)
	if known == nil || known.persons.Load() || !f.mayMatter(id) {
		return
	}
	known.persons.Store(true)                               // first, as in admit
	paths, _ := lowlevel.FS.Inodes(f.view).Paths(f.ino(id)) // with none, it is not theirs
	if !slices.ContainsFunc(paths, f.guard.IsChosenHook) {
		known.persons.Store(false)
	}
}

// noteRename follows a rename through this mount.
func (f *fileSystem) noteRename(to place) {
	if f.guard == nil {
		return
	}
	id := f.ledger.binding(to).node
	if id == 0 { // the old name was an answer that could not be cached
		attr, err := lowlevel.FS.Inodes(f.view).Lookup(f.ino(to.dir), to.name)
		if err != nil {
			return
		}
		id = f.node(attr.Ino)
		f.ledger.with(id, func(known *node) { known.noteName(to) })
	}
	f.acceptIfPersons(id, true)
}

// acceptIfPersons records a file as trusted, if it has a meaning to git and the person wrote all of
// it. renamed says that it has just been given a name. A checkout never does that, and what it writes
// may be a script's commit.
func (f *fileSystem) acceptIfPersons(id nodeID, renamed bool) {
	if !f.mayMatter(id) {
		return
	}
	var persons, isLink bool
	f.ledger.with(id, func(known *node) {
		persons, isLink = known.persons.Load(), known.last != nil && known.last.Mode.IsSymlink()
	})
	if isLink && renamed {
		f.dropPages(id) // it was let through under another name
	}
	if !persons {
		return
	}
	// On any failure the file stays untrusted, and its next reader is told.
	paths, _ := f.guardedPaths(id, isLink)
	paths = slices.DeleteFunc(paths, func(name string) bool { return !renamed && f.guard.InWorkingTree(name) })
	if isLink {
		for _, name := range paths {
			_ = f.guard.Accept(name)
		}
		return
	}
	if len(paths) == 0 {
		return
	}
	content, err := f.readToJudge(id)
	if err != nil || f.guard.CheckContent(paths[0], content) == nil && len(paths) == 1 || !f.stillPersons(id) {
		return
	}
	for _, name := range paths {
		_ = f.guard.AcceptContent(name, content)
	}
}

// stillPersons also looks at the commits that this mount has yet to hear of.
func (f *fileSystem) stillPersons(id nodeID) bool {
	pending, err := lowlevel.FS.Pending(f.view)
	known := f.ledger.find(id)
	return err == nil && !touches(pending, f.ino(id)) && known != nil && known.persons.Load()
}

func touches(stale wiring.Stale, ino sqlfs.Ino) bool {
	return stale.All || slices.Contains(stale.Inodes, uint64(ino))
}
