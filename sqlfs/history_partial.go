package sqlfs

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/pathname"
)

// A partial undo puts back some of a command's saved rows, and leaves the command's history as it is.
// Its line in the log has the command's id negated, as what it undoes. The rows that it saved in turn
// are those that it took, and a later undo of the same command passes over them.

// keepOnly narrows an undo to the rows of some paths. It reports whether any other change is left, and
// if none is it narrows nothing. A row that has no path is never chosen.
func (u *undoing) keepOnly(paths []string) (partial bool, err error) {
	chosen, err := u.choose(paths)
	if err != nil || !chosen.leavesSome() {
		return false, err
	}
	u.layers, u.takenPaths = u.addedLayers(), append(chosen.paths(), paths...)
	u.entries = chosen.placedEntries()
	u.inodes = slices.DeleteFunc(u.inodes, func(saved savedInode) bool { return !chosen.inodes[saved.id] })
	u.listed = slices.DeleteFunc(u.listed, func(listed change) bool { return !isWithinAny(listed.path, paths) })
	return true, nil
}

func isWithinAny(name string, dirs []string) bool {
	return name != "" && slices.ContainsFunc(dirs, func(dir string) bool { return pathname.IsWithin(name, dir) })
}

// choice is a part of a command's rows that can be put back without the rest.
type choice struct {
	*undoing
	entries map[entryName]savedEntry
	inodes  map[Ino]bool

	// These index the entries that are not as they were: by the file that each named, by the file
	// that it names now, and by its directory.
	named, naming, inDir map[Ino][]savedEntry
	changed              []savedEntry
	// whole has the entries that are taken with all that goes with them.
	whole map[entryName]bool
}

func (u *undoing) choose(paths []string) (*choice, error) {
	c := &choice{
		undoing: u, entries: map[entryName]savedEntry{}, inodes: map[Ino]bool{}, whole: map[entryName]bool{},
		named: map[Ino][]savedEntry{}, naming: map[Ino][]savedEntry{}, inDir: map[Ino][]savedEntry{},
	}
	for _, saved := range u.entries {
		if live := u.t.entry(saved.entryName).ino; live != saved.ino {
			c.changed = append(c.changed, saved)
			c.named[saved.ino] = append(c.named[saved.ino], saved)
			c.naming[live] = append(c.naming[live], saved)
			c.inDir[saved.Dir] = append(c.inDir[saved.Dir], saved)
		}
	}
	delete(c.named, 0)
	delete(c.naming, 0)
	unmatched := map[string]bool{}
	for _, name := range paths {
		unmatched[name] = true
	}
	wanted := maps.Clone(unmatched)
	matches := func(names ...string) (found bool) {
		for _, name := range names {
			for ; name != ""; name = parentPath(name) {
				found = found || wanted[name]
				delete(unmatched, name)
			}
		}
		return found
	}
	for _, saved := range c.changed {
		if matches(u.before.path(saved.entryName), u.live.path(saved.entryName)) {
			c.take(saved)
		}
	}
	for _, saved := range u.inodes {
		if saved.claim != claimTimes && matches(append(u.before.paths(saved.id), u.live.paths(saved.id)...)...) {
			c.inodes[saved.id] = true
		}
	}
	if err := c.checkMoves(paths); err != nil {
		return nil, err
	}
	if len(unmatched) > 0 {
		return nil, u.nothingAt(slices.Min(slices.Collect(maps.Keys(unmatched))))
	}
	return c, nil
}

// parentPath returns "" for the root.
func parentPath(name string) string {
	if name == "/" {
		return ""
	}
	return path.Dir(name)
}

// take chooses an entry, with the other half of a move, and all in a directory that came or went.
func (c *choice) take(saved savedEntry) {
	if c.whole[saved.entryName] {
		return
	}
	c.whole[saved.entryName] = true
	c.takeName(saved)
	others := c.naming[saved.ino]
	if c.live.inode(saved.ino) == nil {
		others = slices.Concat(others, c.inDir[saved.ino])
	}
	for _, other := range others {
		c.take(other)
	}
}

// takeName chooses an entry, with the directories above it, and gives a home to the file that it displaces.
func (c *choice) takeName(saved savedEntry) {
	if _, taken := c.entries[saved.entryName]; taken {
		return
	}
	c.entries[saved.entryName], c.inodes[saved.ino] = saved, true
	if saved.ino != 0 {
		c.clearPlace(saved)
		c.takeHostsFiles(saved.ino)
	}
	displaced := c.t.storedInode(c.t.entry(saved.entryName).ino)
	if displaced == nil {
		return
	}
	others := c.named[displaced.id]
	if displaced.creator == c.target.ID {
		c.inodes[displaced.id] = true
		others = slices.Concat(others, c.inDir[displaced.id])
	}
	for _, other := range others {
		c.take(other)
	}
}

// clearPlace chooses what must be put back before an entry can be, in its home.
func (c *choice) clearPlace(saved savedEntry) {
	home := entryName{c.homeOf(saved.Dir), saved.Name}
	for _, other := range c.naming[c.t.entry(home).ino] {
		if other.entryName == home && home != saved.entryName {
			c.take(other)
		}
	}
}

// homeOf returns the directory in which a directory's entries are put back. That is another one if
// the command removed it, and a new one has its path. If none has, it is chosen to come back too.
func (c *choice) homeOf(dir Ino) Ino {
	if c.live.dirPath(dir) != "" || len(c.named[dir]) == 0 {
		return dir
	}
	former := c.named[dir][0]
	if _, taken := c.entries[former.entryName]; taken {
		return dir
	}
	successor := c.t.storedInode(c.t.entry(entryName{c.homeOf(former.Dir), former.Name}).ino)
	if successor != nil && successor.mode.IsDir() {
		return successor.id
	}
	c.takeName(former)
	return dir
}

// placedEntries returns the chosen entries, each in its home.
func (c *choice) placedEntries() []savedEntry {
	rows := maps.Clone(c.entries)
	for _, saved := range c.changed {
		if _, taken := c.entries[saved.entryName]; !taken || saved.ino == 0 || c.homeOf(saved.Dir) == saved.Dir {
			continue
		}
		delete(rows, saved.entryName)
		saved.Dir = c.homeOf(saved.Dir)
		// The place must be as the command left it, which is free unless it has a row of its own.
		own := c.entries[saved.entryName]
		saved.claim, saved.stamp = max(own.claim, claimFull), own.stamp
		rows[saved.entryName] = saved
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b savedEntry) int {
		return cmp.Or(cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.Name, b.Name))
	})
}

// paths returns the names that are put back with all below them.
func (c *choice) paths() (paths []string) {
	for name := range c.whole {
		paths = append(paths, c.before.path(name), c.live.path(name))
	}
	return paths
}

// checkMoves refuses a path in a directory that the command moved, and that would stay where it is.
func (c *choice) checkMoves(paths []string) error {
	for _, saved := range c.changed {
		if _, taken := c.entries[saved.entryName]; taken || len(c.naming[saved.ino]) == 0 {
			continue
		}
		was := c.before.path(saved.entryName)
		for _, name := range paths {
			if was != "" && strings.HasPrefix(name, was+"/") {
				return refuse(fs.ErrInvalid, "command %d moved the directory %s, which can only be undone whole: "+
					"name it in place of %s", c.target.ID, was, name)
			}
		}
	}
	return nil
}

// leavesSome reports whether a change that has a path is not chosen.
func (c *choice) leavesSome() bool {
	return slices.ContainsFunc(c.changed, func(saved savedEntry) bool {
		_, taken := c.entries[saved.entryName]
		return !taken && c.before.path(saved.entryName)+c.live.path(saved.entryName) != ""
	}) || slices.ContainsFunc(c.undoing.inodes, func(saved savedInode) bool {
		return !c.inodes[saved.id] && saved.claim != claimTimes && len(c.before.paths(saved.id)) > 0
	})
}

// nothingAt is the error for a path at which the command has no change left.
func (u *undoing) nothingAt(name string) error {
	reason := fmt.Sprintf("command %d has no change to undo at %s", u.target.ID, name)
	other := u.t.number(`SELECT id FROM commands WHERE id != ?1 AND kept = 1 AND undoes = 0 AND undone_by = 0
		AND EXISTS (SELECT 1 FROM changes WHERE command = id AND path >= ?2 AND path < ?2 || '0'
			AND (path = ?2 OR path > ?2 || '/'))
		ORDER BY id DESC LIMIT 1`, u.target.ID, name)
	if other != 0 {
		reason += fmt.Sprintf(" (command %d changed it)", other)
	}
	return refuse(ErrNoChange, "%s", reason)
}

// passOverTaken drops the rows that earlier undos of the command have put back.
func (u *undoing) passOverTaken() {
	t, id := u.t, u.target.ID
	if t.number("SELECT 1 FROM commands WHERE id > ?1 AND undoes = -?1", id) == 0 {
		return
	}
	entries, inodes, paths := map[entryName]bool{}, map[Ino]bool{}, map[string]bool{}
	for _, undo := range t.numbers("SELECT id FROM commands WHERE id > ?1 AND abs(undoes) = ?1 AND undone_by = 0", id) {
		for _, saved := range t.savedEntries(beforeOwner(undo)) {
			entries[saved.entryName] = true
		}
		for _, saved := range t.allSavedInodes(beforeOwner(undo)) {
			inodes[saved.id] = inodes[saved.id] || saved.claim != claimTimes
		}
		for _, listed := range t.changesOf(undo) {
			paths[listed.path] = true
		}
	}
	u.entries = slices.DeleteFunc(u.entries, func(saved savedEntry) bool { return entries[saved.entryName] })
	u.inodes = slices.DeleteFunc(u.inodes, func(saved savedInode) bool { return inodes[saved.id] })
	u.listed = slices.DeleteFunc(u.listed, func(listed change) bool { return paths[listed.path] })

	// A file that was put back in its directory's successor must leave that, when its own comes back.
	for _, saved := range u.entries {
		if saved.ino == 0 || t.storedInode(saved.Dir) != nil {
			continue
		}
		for _, name := range t.names(saved.ino) {
			if entries[name] && name.Name == saved.Name {
				delete(entries, name)
				u.entries = append(u.entries, savedEntry{entryName: name, claim: claimFull, stamp: t.entry(name).writer})
			}
		}
	}
}
