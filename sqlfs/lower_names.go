package sqlfs

import (
	"cmp"
	"path"
	"strings"
	"syscall"
)

// unrecorded runs do as no command's work. The acting mount is still not told of it.
func (t *transaction) unrecorded(do func()) {
	defer func(acting *writer) { t.writer = acting }(t.writer)
	t.writer = &writer{watcher: t.writer.watcher}
	do()
}

// rowFor returns a file's row. For a host's file that has none, it makes a mirror, and those of the
// directories above. Nobody can see them, so they may stay if the operation is then refused.
func (t *transaction) rowFor(ino Ino) (*inode, error) {
	host, row, err := t.hostOf(ino)
	if err != nil || row != nil {
		return row, err
	}
	dir, err := t.rowFor(host.at.Dir)
	if err != nil {
		return nil, err
	}
	l := t.view.lower
	occupant := t.storedInode(t.entry(host.at).ino)
	l.mutex.Lock()
	hasName := l.unstored[host.at] == host
	l.mutex.Unlock()
	if occupant != nil && (occupant.has(markWhiteout) || !t.hides(occupant.id, occupant.mode, occupant.marks())) {
		hasName = false
	}
	if !hasName && host.opens.Load() == 0 {
		return nil, syscall.ENOENT
	}
	t.unrecorded(func() {
		row = t.addMirror(host)
		if hasName {
			t.putUnseen(dir, host.at.Name, row)
		}
	})
	host.stored.Store(true)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.unstored[host.at] == host {
		delete(l.unstored, host.at)
	}
	return row, nil
}

// addMirror makes a row, with no name yet, under a number that was handed out earlier.
func (t *transaction) addMirror(host *hostFile) *inode {
	state, file := t.batch.state, host.last.Load()
	if host.ino < state.snapshotLimit {
		t.saveInode(snapshotOwner(state.snapshot), &inodeRow{id: host.ino}, claimFull, stampGone)
	}
	state.nextInode = max(state.nextInode, host.ino+1)
	row := t.addInode(inodeRow{
		id: host.ino, mode: Mode(file.Mode), atime: nanoseconds(file.Atime), mtime: nanoseconds(file.Mtime),
		creator: t.stamp(), writer: t.stamp(),
	})
	row.mark(markMirror)
	if host.isTop {
		row.mark(markIgnored)
	}
	t.setOrigin(row, host.serial(), "")
	if !row.mode.IsDir() {
		row.size = file.Size
		t.setData(row, []byte(file.Target), 0)
	}
	return row
}

// placeOf returns the place of a sight, with rows for its directory and for what it showed.
func (t *transaction) placeOf(s *sight) (at place, err error) {
	at.name = s.name
	if at.dir, err = t.rowFor(s.dir.ino); err != nil {
		return at, err
	}
	if s.shown != nil && s.shown.marks&markMirror != 0 {
		mirror, err := t.rowFor(s.shown.Ino)
		if err == nil && t.entry(entryName{at.dir.id, at.name}).ino == mirror.id {
			at.node = mirror
			return at, nil
		}
	}
	at.node, err = t.child(at.dir, at.name)
	return at, err
}

// whiteOut hides the host's file at a name that is free.
func (t *transaction) whiteOut(dir *inode, name string) {
	whiteout := t.newInode(Node{Mode: TypeChar})
	whiteout.mark(markWhiteout)
	t.put(dir, name, whiteout)
}

// reserveToRemove lets the removal of a host's file pass the cap, but only by so much: it adds rows.
func (t *transaction) reserveToRemove(s *sight) error {
	if state := t.batch.state; !isServed(s.host) || state.used < state.quota+state.quota/25 {
		return nil
	}
	return t.reserve(makeCost(s.name))
}

// ignores reports whether the host's git would ignore a file at a sight.
func (v layerView) ignores(s *sight, isDir bool) bool {
	return s.dir.ignored || v.ignoresPath(path.Join(s.dir.path, s.name), isDir)
}

func (v layerView) ignoresPath(name string, isDir bool) bool {
	relative, isInside := strings.CutPrefix(name, strings.TrimSuffix(v.root, "/")+"/")
	return isInside && v.host.Ignores(relative, isDir)
}

// vacancy is look for a name that must be free.
func (v layerView) vacancy(dir Ino, name string) (*sight, error) {
	s, err := v.look(dir, name, true)
	if err == nil && s.shown != nil {
		err = syscall.EEXIST
	}
	return s, err
}

// make makes a file. use, if set, gets it in the same transaction.
func (v layerView) make(dir Ino, name string, node Node, use func(*transaction, *inode) error) (attr Attr, err error) {
	s, err := v.vacancy(dir, name)
	if err != nil {
		return attr, err
	}
	isTop := !s.dir.ignored && v.ignores(s, node.Mode.IsDir())
	// A directory of the checkout that was removed and is made again, as git does, comes back empty.
	// It is not made opaque, since the host may yet put other ignored files there.
	var covered []string
	if node.Mode.IsDir() && isHostDir(s.host) && !s.host.Served {
		covered, _ = v.host.Names(s.hostPath(), true) // what cannot be listed does not show
	}
	err = v.view.write(func(t *transaction) error {
		at, err := t.placeOf(s)
		if err != nil {
			return err
		}
		made, err := t.make(at, node)
		if err != nil {
			return err
		}
		if isTop {
			made.mark(markIgnored)
		}
		for _, name := range covered {
			t.whiteOut(made, name)
		}
		attr = made.layeredAttr()
		if use == nil {
			return nil
		}
		return use(t, made)
	})
	return attr, err
}

func (v layerView) link(ino, dir Ino, name string) (attr Attr, err error) {
	s, err := v.vacancy(dir, name)
	if err == nil {
		_, attr, err = v.hostOf(ino)
	}
	if err == nil && attr.Mode.IsDir() {
		err = syscall.EPERM
	}
	if err == nil {
		err = v.copyIn(ino, nil, true)
	}
	if err != nil {
		return attr, err
	}
	isIgnored := v.ignores(s, false)
	err = onInode(v.view.write, ino, func(t *transaction, node *inode) error {
		at, err := t.placeOf(s)
		if err == nil {
			err = cmp.Or(node.ownedOrRewound(), t.addName(node, at))
		}
		if err == nil && !isIgnored && node.has(markIgnored) {
			t.claim(node)
			node.unmark(markIgnored)
		}
		attr = node.layeredAttr()
		return err
	})
	return attr, err
}

// checkEmpty returns ENOTEMPTY for a directory that shows anything.
func (v layerView) checkEmpty(dir *Attr) error {
	if !dir.Mode.IsDir() {
		return nil
	}
	entries, err := inodeView{v.view}.List(dir.Ino, "", 1)
	if len(entries) > 0 {
		return syscall.ENOTEMPTY
	}
	return err
}

// remove takes a name away by way of unlink or rmdir.
func (v layerView) remove(dir Ino, name string, isDir bool) error {
	s, err := v.look(dir, name, true)
	if err != nil {
		return err
	}
	if s.shown == nil {
		return syscall.ENOENT
	}
	remove := (*transaction).unlink
	if isDir {
		remove = (*transaction).rmdir
		if err := v.checkEmpty(s.shown); err != nil {
			return err
		}
	}
	return v.view.write(func(t *transaction) error {
		if err := t.reserveToRemove(s); err != nil {
			return err
		}
		at, err := t.placeOf(s)
		if err == nil {
			err = remove(t, at)
		}
		if err == nil && isServed(s.host) {
			t.whiteOut(at.dir, name)
		}
		return err
	})
}
