package sqlfs

import (
	"cmp"
	"fmt"
	"path"
	"slices"
)

// findConflicts notes each path that another writer has changed since the command did.
func (u *undoing) findConflicts() {
	t := u.t
	for _, saved := range u.entries {
		live := t.entry(saved.entryName)
		node := t.storedInode(live.ino)
		path := func() string { return cmp.Or(u.live.path(saved.entryName), u.before.path(saved.entryName)) }
		switch {
		case saved.claim == claimContested || live.writer != saved.stamp:
			if !u.indexRefreshed(path(), live.ino) {
				u.conflictAt(cmp.Or(path(), u.listedPath(saved)), saved.entryName)
			}
		case node != nil && node.creator == u.target.ID && node.writer != u.target.ID:
			u.conflictAt(path(), saved.entryName)
		}
	}
	for _, saved := range u.inodes {
		if saved.claim == claimContested || saved.claim == claimFull && u.changedSince(saved) {
			u.conflictOver(saved.id)
		}
	}
}

// changedSince reports whether a file is no longer as the command left it.
func (u *undoing) changedSince(saved savedInode) bool {
	node := u.t.storedInode(saved.id)
	switch {
	case node == nil:
		return saved.stamp != stampGone
	case node.links > 0:
		return node.writer != saved.stamp
	case saved.stamp != stampGone:
		return true
	}
	// It is an orphan. A command that writes to one does not become its writer, so the time must tell.
	return node.ctime > u.ended() || node.writer != u.target.ID && node.ctime != saved.ctime
}

// indexRefreshed reports whether the path is git's index, with the files that the command left in it.
func (u *undoing) indexRefreshed(path string, live Ino) bool {
	left := Ino(u.t.number("SELECT after FROM changes WHERE command = ? AND path = ?", u.target.ID, path))
	return u.t.onlyRefreshed(path, pastOf(afterOwner(u.target.ID)), left, nil, live)
}

func (u *undoing) conflictAt(path string, name entryName) {
	// A layer of a base may have been deleted since, as a damaged one is.
	if !isDisposable(path) && name.Dir != u.t.baseDir() {
		u.conflicts[cmp.Or(path, name.Name)] = true
	} else if !u.left.entries[name] {
		u.left.entries[name], u.leftMore = true, true
	}
}

// conflictOver notes a changed file under the paths that the command knew it by.
func (u *undoing) conflictOver(ino Ino) {
	paths := u.before.paths(ino)
	if len(paths) == 0 {
		paths = append(u.live.paths(ino), u.listedPaths(ino)...)
	}
	if len(paths) == 0 && u.before.inode(ino) == nil {
		return // the command made it, and its entry tells the rest
	}
	if len(paths) == 0 {
		paths = []string{fmt.Sprint("inode ", ino)}
	}
	if !slices.ContainsFunc(paths, func(path string) bool { return !isDisposable(path) }) {
		u.left.inodes[ino] = true
		return
	}
	if now := u.live.paths(ino); len(now) > 0 && !isDisposable(now[0]) && len(paths) == 1 {
		paths = now[:1] // it is easier to find where it is
	}
	for _, path := range paths {
		u.conflicts[path] = true
	}
}

// home is where a directory was before the undo began.
type home struct {
	name entryName
	path string
}

// directoryHomes returns the directories that the undo will take names from.
func (u *undoing) directoryHomes() map[Ino]home {
	homes := map[Ino]home{}
	for _, saved := range u.entries {
		if node := u.t.storedInode(u.t.entry(saved.entryName).ino); node != nil && node.mode.IsDir() {
			homes[node.id] = home{saved.entryName, u.live.path(saved.entryName)}
		}
	}
	return homes
}

// conflictIn notes what others have put in a directory that the undo would remove.
func (u *undoing) conflictIn(dir *inode, was home) {
	if (isDisposable(was.path) || leadsToCache(was.path)) && !u.left.entries[was.name] {
		u.left.entries[was.name], u.leftMore = true, true
		return
	}
	for _, found := range u.t.list(dir.id, "", 100) {
		u.conflicts[was.path+"/"+found.Name] = true
	}
}

// checkShape notes directories that others' moves have left with two names, or inside themselves.
func (u *undoing) checkShape(force bool) {
	t := u.t
	var placed []savedEntry
	for _, saved := range u.entries {
		node := t.storedInode(saved.ino)
		if node == nil || !node.mode.IsDir() || t.entry(saved.entryName).ino != saved.ino {
			continue
		}
		placed = append(placed, saved)
		if force {
			u.keepOneName(node, saved.entryName)
		}
	}
	after := t.tree(nil)
	for _, saved := range placed {
		if len(t.names(saved.ino)) != 1 || after.dirPath(saved.ino) == "" {
			u.conflicts[cmp.Or(u.before.path(saved.entryName), saved.Name)] = true
		}
	}
}

// listedPaths returns the paths by which the command's changes name a file.
func (u *undoing) listedPaths(ino Ino) []string {
	if u.listedByInode == nil {
		u.listedByInode = map[Ino][]string{}
		for _, changed := range u.listed {
			for _, named := range slices.Compact([]Ino{changed.before, changed.after}) {
				u.listedByInode[named] = append(u.listedByInode[named], changed.path)
			}
		}
	}
	return slices.Clip(u.listedByInode[ino])
}

// formerName is a last name, and the file that it led to before the command.
type formerName struct {
	ino  Ino
	name string
}

// listedPath finds a path for an entry whose directory is gone.
func (u *undoing) listedPath(saved savedEntry) string {
	if u.listedByName == nil {
		u.listedByName = map[formerName]string{}
		for _, changed := range slices.Backward(u.listed) {
			u.listedByName[formerName{changed.before, path.Base(changed.path)}] = changed.path
		}
	}
	return cmp.Or(u.listedByName[formerName{saved.ino, saved.Name}], saved.Name)
}
