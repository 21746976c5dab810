package sqlfs

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"slices"
	"syscall"
)

// Unlike the other system directories, /etc gives way to what is stored: its source supplies the
// directory, and each file in it, only while the workspace has none of that name. A change to one
// stores it first.

var etcGraft = entryName{rootIno, "etc"}

// storedEtc returns the number of the stored /etc, or 0.
func (t *transaction) storedEtc() Ino { return t.entry(etcGraft).ino }

// overlaysEtc reports whether dir is a stored /etc that the view adds files to.
func (t *transaction) overlaysEtc(dir *inode) bool {
	return t.view.etc != nil && dir.parent == rootIno && dir.id > usrIno && dir.id == t.storedEtc()
}

// fallbackChild returns what the view supplies for a name that dir does not store, or nil.
func (t *transaction) fallbackChild(dir *inode, name string) (*inode, error) {
	if t.view.etc != nil && (entryName{dir.id, name}) == etcGraft {
		return t.lookUpSource(&sourceNode{graft: etcGraft, name: name, parent: rootIno})
	}
	if t.overlaysEtc(dir) {
		return t.lookUpSource((&sourceNode{graft: etcGraft}).child(dir.id, name))
	}
	return nil, nil
}

// withFallbacks adds the supplied files to a page of the stored /etc.
func (l *listing) withFallbacks() ([]Entry, error) {
	supplied, err := l.view.listSource(l.view.etc, l.dir, &sourceNode{graft: etcGraft}, l.after, 0)
	entries := l.entries
	for _, entry := range supplied {
		if !slices.ContainsFunc(l.entries, func(stored Entry) bool { return stored.Name == entry.Name }) {
			entries = append(entries, entry)
		}
	}
	sortEntries(entries)
	return page(entries, l.after, l.limit), err
}

// needsStoring reports whether an operation was refused because a file of /etc is not stored.
func (t *transaction) needsStoring(err error) bool {
	return t.fallback != nil && (errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.EBUSY))
}

// storeFallback stores /etc, and the file of it at an address. Another writer may have done either.
func (f *FS) storeFallback(at *sourceNode) error {
	bare := f.with(func(view *FS) { view.etc, view.umask, view.observer = nil, 0o022, nil })
	if err := bare.MkdirAll("/etc", 0o755); err != nil || at.path == "" {
		return withoutPath(err)
	}
	supplied, err := f.Open("/etc/" + at.path)
	if err != nil {
		return withoutPath(err)
	}
	defer supplied.Close()
	content, err := io.ReadAll(supplied)
	if err != nil {
		return withoutPath(err)
	}
	stored, err := bare.OpenFile("/etc/"+at.path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return withoutPath(err)
	}
	_, err = stored.Write(content)
	return withoutPath(cmp.Or(err, stored.Close()))
}
