package sqlfs

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring"
)

// sight is a name in a directory, with what the host has there and what the view shows. Each may be nil.
type sight struct {
	dir   layerDir
	name  string
	host  *wiring.LowerFile
	shown *Attr
}

func (s *sight) hostPath() string { return path.Join(s.dir.hostPath, s.name) }

// look finds what a name holds. Unless toChange is set, it does not ask the host about a stored file.
func (v layerView) look(dir Ino, name string, toChange bool) (*sight, error) {
	if len(name) > MaxName {
		return nil, syscall.ENAMETOOLONG
	}
	if !(entryName{dir, name}).isValid() {
		return nil, syscall.EINVAL
	}
	s := &sight{name: name}
	isSettled := false
	err := v.view.read(func(t *transaction) (err error) {
		if s.dir, err = t.layerDir(dir); err != nil {
			return err
		}
		row := t.rowIn(s.dir, name)
		isSettled = !s.dir.merged || !toChange && row != nil && !row.has(markMirror)
		if isSettled {
			s.shown = t.shownAt(s.dir, name, row, nil)
		}
		return nil
	})
	if err != nil || isSettled {
		return s, err
	}
	found, err := v.host.Look(s.dir.hostPath, name)
	if err != nil {
		return nil, withoutPath(err)
	}
	s.host = found[0]
	return s, v.view.read(func(t *transaction) (err error) {
		if s.dir, err = t.layerDir(dir); err == nil {
			s.shown = t.shownAt(s.dir, name, t.rowIn(s.dir, name), s.host)
		}
		return err
	})
}

// rowIn returns the row that has a name, hidden or not, or nil.
func (t *transaction) rowIn(dir layerDir, name string) *inode {
	if !dir.hasRow {
		return nil
	}
	if found := t.entry(entryName{dir.ino, name}); found.ino != 0 {
		return t.mustInode(found.ino)
	}
	return nil
}

// shownAt decides between the row and the host's file at a name. Each of the three may be nil.
func (t *transaction) shownAt(dir layerDir, name string, row *inode, file *wiring.LowerFile) *Attr {
	switch {
	case row != nil && row.has(markWhiteout):
		return nil
	case row != nil && row.has(markMirror) && isServed(file) && row.mode.Type() == Mode(file.Mode).Type():
		return new(t.numbered(dir, name, file, row).attr(row))
	case row != nil && !t.hides(row.id, row.mode, row.marks()):
		return new(row.layeredAttr())
	case isServed(file):
		return new(t.numbered(dir, name, file, nil).attr(nil))
	}
	return nil
}

// layeredAttr describes a stored file to a view with a lower layer.
func (n *inode) layeredAttr() Attr {
	attr := n.attr()
	attr.serial, _ = n.origin()
	// The host's subdirectories are not counted, and 1 tells programs that the count says nothing.
	if n.mode.IsDir() {
		attr.Links = min(attr.Links, 1)
	}
	return attr
}

func (v layerView) lookup(dir Ino, name string) (Attr, error) {
	s, err := v.look(dir, name, false)
	if err != nil {
		return Attr{}, err
	}
	if s.shown == nil {
		return Attr{}, syscall.ENOENT
	}
	return *s.shown, nil
}

// hostOf returns the record of a file that is the host's, or else nil, and its attributes as last seen.
func (v layerView) hostOf(ino Ino) (host *hostFile, attr Attr, err error) {
	err = v.view.read(func(t *transaction) (err error) {
		var row *inode
		if host, row, err = t.hostOf(ino); host != nil {
			attr = host.attr(row)
		} else if err == nil {
			attr = row.layeredAttr()
		}
		return err
	})
	return host, attr, err
}

// refresh looks at the host's file again, and reports whether it is still there.
func (v layerView) refresh(host *hostFile) (bool, error) {
	dir, name := path.Split(host.path)
	found, err := v.host.Look(strings.TrimSuffix(dir, "/"), name)
	if err != nil || !host.is(found[0]) {
		return false, withoutPath(err)
	}
	host.last.Store(found[0])
	return true, nil
}

func (v layerView) stat(ino Ino) (Attr, error) {
	host, attr, err := v.hostOf(ino)
	if host == nil {
		return attr, err
	}
	isThere, err := v.refresh(host)
	if err != nil {
		return attr, err
	}
	if isThere {
		_, attr, err = v.hostOf(ino)
		return attr, err
	}
	if host.opens.Load() > 0 {
		attr.Links = 0
		return attr, nil
	}
	err = onInode(v.view.read, ino, func(t *transaction, row *inode) error {
		if t.hides(ino, row.mode, row.marks()) {
			return syscall.ENOENT
		}
		attr = row.layeredAttr()
		return nil
	})
	return attr, err
}

func (v layerView) readlink(ino Ino) (string, error) {
	host, attr, err := v.hostOf(ino)
	switch {
	case err != nil:
		return "", err
	case host == nil:
		return v.plain().Readlink(ino)
	case !attr.Mode.IsSymlink():
		return "", syscall.EINVAL
	}
	_, err = v.refresh(host)
	return host.last.Load().Target, err
}

// list merges the stored entries with the host's, a page of each at a time.
func (v layerView) list(ino Ino, after string, limit int) (entries []Entry, err error) {
	const leastPage = 64
	var dir layerDir
	err = v.view.read(func(t *transaction) (err error) {
		dir, err = t.layerDir(ino)
		return err
	})
	var names []string
	if err == nil && dir.merged {
		names, err = v.host.Names(dir.hostPath, after == "")
		if errors.Is(err, fs.ErrPermission) && !dir.ignored { // the stored files are no less there
			err = nil
		}
	}
	for more := true; err == nil && more && (limit <= 0 || len(entries) < limit); {
		start, found := slices.BinarySearch(names, after)
		if found {
			start++
		}
		next := listPage{after: after, names: names[start:], length: max(limit, leastPage)}
		if len(next.names) > next.length {
			next.names = next.names[:next.length]
			next.last = next.names[next.length-1]
		}
		if len(next.names) > 0 {
			next.files, err = v.host.Look(dir.hostPath, next.names...)
		}
		var merged []Entry
		if err == nil {
			err = v.view.read(func(t *transaction) (err error) {
				merged, after, err = t.mergePage(ino, next)
				return err
			})
		}
		entries, more = append(entries, merged...), after != ""
	}
	return page(entries, "", limit), withoutPath(err)
}

// listPage is some of the host's files in a directory. last is the last name if more follow, and else "".
type listPage struct {
	after, last string
	length      int
	names       []string
	files       []*wiring.LowerFile
}

// mergePage returns the entries up to the name last, which is "" if they reach the end of the directory.
func (t *transaction) mergePage(ino Ino, next listPage) (entries []Entry, last string, err error) {
	dir, err := t.layerDir(ino)
	if err != nil {
		return nil, "", err
	}
	var stored []Entry
	if dir.hasRow {
		stored = t.list(ino, next.after, next.length)
	}
	last = next.last
	if len(stored) == next.length && (last == "" || stored[next.length-1].Name < last) {
		last = stored[next.length-1].Name
	}
	type pair struct {
		stored *Attr
		file   *wiring.LowerFile
	}
	pairs := map[string]pair{}
	for i, name := range next.names {
		pairs[name] = pair{file: next.files[i]}
	}
	for i := range stored {
		pairs[stored[i].Name] = pair{&stored[i].Attr, pairs[stored[i].Name].file}
	}
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		if last != "" && name > last {
			break
		}
		found := pairs[name]
		shown := found.stored
		if shown == nil {
			shown = t.shownAt(dir, name, nil, found.file)
		} else if shown.marks != 0 || shown.Mode.IsDir() {
			shown = t.shownAt(dir, name, t.mustInode(shown.Ino), found.file)
		}
		if shown != nil {
			entries = append(entries, Entry{name, *shown})
		}
	}
	return entries, last, nil
}
