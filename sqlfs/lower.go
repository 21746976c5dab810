package sqlfs

import (
	"cmp"
	"path"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/computerfs/computerfs/internal/wiring"
)

// A view with a lower layer shows, through its inode API, a checkout's ignored files from the host
// beneath the stored ones. Reading them stores nothing. The design has one aim: every change is an
// ordinary change to ordinary rows, so that history, locks, open files and mounts need no rules for it.
//
//   - A host's file gets a real inode number when it is first seen. It has no row, only a [hostFile].
//   - Before a change, it and the directories above it get rows under those numbers, as no command's
//     work. These are mirrors: they have no content, and say only "as on the host".
//   - The command then removes the mirror, or makes it the workspace's own, which for a regular file
//     copies the content in (lower_copy.go). Undo brings the mirror back, and so the host's file.
//   - A name that the host serves and the workspace has freed holds a whiteout.
//   - A stored directory shows the served files of the host's directory at its path. One that was
//     renamed remembers its former path, so nothing is copied, and an opaque one shows none.
//
// Any other view hides mirrors and whiteouts (lower_marks.go), and so has only what is stored.
//
// The host is never asked inside a transaction. An operation reads where its directory lies, asks the
// host, and then runs the transaction that decides.

// These settings say that the workspace has had a lower layer, under which directory, and from where.
const (
	lowerRootSetting = "lower.root"
	lowerHostSetting = "lower.host"
)

// layer is the state of a lower layer in one process.
type layer struct {
	host wiring.Lower
	// root is the path of the workspace's directory that lies over the host's.
	root string

	mutex sync.Mutex // guards the maps; nothing else is taken under it
	byIno map[Ino]*hostFile
	// unstored has the files that have no row yet.
	unstored map[entryName]*hostFile
	// dirNames has the name that each stored directory last had, which spares a query.
	dirNames map[Ino]string
}

// hostFile is a file of the host that has been given a number.
type hostFile struct {
	ino Ino
	// at is where it shows, and path where the host has it.
	at   entryName
	path string
	// dirSerial is the serial of its directory. isTop says that git does not ignore that directory.
	dirSerial uint64
	isTop     bool

	last atomic.Pointer[wiring.LowerFile]
	// stored is set once it has had a row. From then on the row says what it is, or that it is gone.
	stored atomic.Bool
	opens  atomic.Int32
}

// WithLower returns a view whose inode API shows the served files of host in the directory root.
// hostPath is only recorded.
func (internals) WithLower(f *FS, root, hostPath string, host wiring.Lower) (*FS, error) {
	root, err := f.RealPath(root, MissingNone)
	if err != nil {
		return nil, err
	}
	err = internals{}.Unrecorded(f).write(func(t *transaction) error {
		for name, value := range map[string]string{lowerRootSetting: root, lowerHostSetting: hostPath} {
			if t.number("SELECT 1 FROM settings WHERE name = ? AND value = ?", name, value) == 0 {
				t.exec("INSERT OR REPLACE INTO settings VALUES(?, ?)", name, value)
			}
		}
		t.takeNumber() // the shared counter is behind in a new side file, and the layer draws on it alone
		return nil
	})
	if err != nil {
		return nil, err
	}
	lower := &layer{
		host: host, root: root,
		byIno: map[Ino]*hostFile{}, unstored: map[entryName]*hostFile{}, dirNames: map[Ino]string{},
	}
	return f.with(func(view *FS) { view.lower = lower }), nil
}

// HasLower reports whether the view is one from [internals.WithLower].
func (internals) HasLower(f *FS) bool { return f.lower != nil }

// LowerPaths returns the paths that the workspace's latest lower layer was given, or "" if it has had none.
func (i internals) LowerPaths(f *FS) (root, hostPath string, err error) {
	root, rootErr := i.Setting(f, lowerRootSetting)
	hostPath, hostErr := i.Setting(f, lowerHostSetting)
	return root, hostPath, cmp.Or(rootErr, hostErr)
}

// OnHost reports whether a file is the host's, which may change it at any time.
func (internals) OnHost(attr *Attr) bool { return attr.marks&markMirror != 0 }

// IgnoredOnHost reports whether a file was given its name under a lower layer whose git ignored it.
// What lies in a directory that is marked so may have no mark of its own.
func (internals) IgnoredOnHost(attr *Attr) bool { return attr.marks&markIgnored != 0 }

// Serial returns the number that programs see as a file's inode number. That of a host's file is the
// same in every process, and stays through changes and renames.
func (internals) Serial(attr *Attr) uint64 { return cmp.Or(attr.serial, uint64(attr.Ino)) }

// layerView is the inode API of a view that has a lower layer.
type layerView struct {
	*layer
	view *FS
}

// layered returns the view's layer, unless it has none or one of the files belongs to a source.
func (n inodeView) layered(inos ...Ino) (v layerView, ok bool) {
	if n.view.lower == nil {
		return v, false
	}
	v = layerView{n.view.lower, n.view}
	for _, ino := range inos {
		if ino.unstored() || v.isAttachment(ino) {
			return v, false
		}
	}
	return v, true
}

func (v layerView) isAttachment(ino Ino) (attached bool) {
	if v.find(ino) != nil {
		return false
	}
	_ = onInode(v.view.read, ino, func(_ *transaction, node *inode) error { // the operation meets any failure again
		attached = node.isAttachment()
		return nil
	})
	return attached
}

// plain returns the view without its layer.
func (v layerView) plain() inodeView {
	return inodeView{v.view.with(func(view *FS) { view.lower = nil })}
}

func (l *layer) find(ino Ino) *hostFile {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.byIno[ino]
}

// numbered returns the record of the host's file at a name. mirror is the row there, or nil.
func (t *transaction) numbered(dir layerDir, name string, file *wiring.LowerFile, mirror *inode) *hostFile {
	l, at, hostPath := t.view.lower, entryName{dir.ino, name}, path.Join(dir.hostPath, name)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	known := l.unstored[at]
	if mirror != nil {
		known = l.byIno[mirror.id]
	}
	if known == nil || known.path != hostPath || !known.is(file) {
		known = &hostFile{at: at, path: hostPath, dirSerial: dir.serial, isTop: !dir.ignored}
		if mirror != nil {
			known.ino = mirror.id
			known.stored.Store(true)
		} else {
			known.ino = Ino(t.store.side.NextInode.Add(1) - 1)
			l.unstored[at] = known
		}
		l.byIno[known.ino] = known
	}
	known.last.Store(file)
	return known
}

// is reports whether what the host now has at the path is still this file. One that has taken its place
// gets another number, so that a program which has the old one open or mapped goes on with that.
func (h *hostFile) is(file *wiring.LowerFile) bool {
	last := h.last.Load()
	if !isServed(file) || Mode(file.Mode).Type() != Mode(last.Mode).Type() {
		return false
	}
	return h.stored.Load() || isHostDir(file) || file.Inode == last.Inode && file.Target == last.Target
}

func isServed(file *wiring.LowerFile) bool  { return file != nil && file.Served }
func isHostDir(file *wiring.LowerFile) bool { return file != nil && Mode(file.Mode).IsDir() }

// serial lies above any real inode number, and within the integers that JavaScript holds exactly.
// The host's hard links get a number each, since a change to one is not a change to the others.
func (h *hostFile) serial() uint64 {
	seed := h.dirSerial
	if file := h.last.Load(); !isHostDir(file) {
		seed ^= file.Inode << 20
	}
	return 1<<52 | xxh3.HashStringSeed(h.at.Name, seed)>>12
}

// attr describes the file as it was last seen. mirror may be nil.
func (h *hostFile) attr(mirror *inode) Attr {
	file := h.last.Load()
	attr := Attr{
		Ino: h.ino, Mode: Mode(file.Mode), Links: 1, Size: file.Size,
		Atime: file.Atime, Mtime: file.Mtime, Ctime: file.Ctime, marks: markMirror, serial: h.serial(),
	}
	if attr.Mode.IsDir() {
		attr.Size = directorySize
	}
	attr.Blocks = (attr.Size + blockUnit - 1) / blockUnit * (blockUnit / sectorSize)
	if mirror == nil {
		return attr
	}
	stored := mirror.attr()
	attr.Generation, attr.Links = stored.Generation, min(stored.Links, 1)
	if attr.Mode.IsDir() && stored.Mtime.After(attr.Mtime) { // the workspace has changed its entries
		attr.Mtime, attr.Ctime = stored.Mtime, stored.Ctime
	}
	return attr
}

// layerDir says how a directory lies over the host.
type layerDir struct {
	ino    Ino
	serial uint64
	// path is the absolute one in the workspace. It is not known in a directory that has no row.
	path string
	// merged says that it shows the served files of the host's directory at hostPath.
	merged   bool
	hostPath string
	// ignored says that it is known to be ignored, with all that is in it.
	ignored bool
	hasRow  bool
}

func (t *transaction) layerDir(ino Ino) (layerDir, error) { return t.layerDirWithin(ino, MaxPath) }

func (t *transaction) layerDirWithin(ino Ino, depth int) (dir layerDir, err error) {
	l := t.view.lower
	if host := l.find(ino); host != nil && !host.stored.Load() {
		if !isHostDir(host.last.Load()) {
			return dir, syscall.ENOTDIR
		}
		return layerDir{ino: ino, serial: host.serial(), merged: true, hostPath: host.path, ignored: true}, nil
	}
	row := t.storedInode(ino)
	switch {
	case row == nil:
		return dir, syscall.ENOENT
	case !row.mode.IsDir():
		return dir, syscall.ENOTDIR
	case depth == 0:
		return dir, syscall.ENAMETOOLONG
	case ino == rootIno:
		return layerDir{ino: ino, serial: uint64(ino), path: "/", merged: l.root == "/", hasRow: true}, nil
	}
	above, err := t.layerDirWithin(row.parent, depth-1)
	if err != nil {
		return dir, err
	}
	name := t.nameOfDir(row)
	serial, formerPath := row.origin()
	dir = layerDir{
		ino: ino, serial: cmp.Or(serial, uint64(ino)), path: path.Join(above.path, name), hasRow: true,
		ignored: above.ignored || row.has(markIgnored|markMirror),
	}
	switch {
	case dir.path == l.root:
		dir.merged = true
	case row.has(markMoved):
		dir.merged, dir.hostPath = true, formerPath
	case above.merged && !row.has(markOpaque):
		dir.merged, dir.hostPath = true, path.Join(above.hostPath, name)
	}
	return dir, nil
}

func (t *transaction) nameOfDir(dir *inode) string {
	l := t.view.lower
	l.mutex.Lock()
	name, known := l.dirNames[dir.id]
	l.mutex.Unlock()
	if known && t.entry(entryName{dir.parent, name}).ino == dir.id {
		return name
	}
	names := t.names(dir.id)
	if len(names) == 0 {
		panic(storageFailure{damaged("directory %d has no name", dir.id)})
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.dirNames[dir.id] = names[0].Name
	return names[0].Name
}

// hostOf returns the record of a file that is the host's, and its mirror if it has one. For any other
// file it returns only the row.
func (t *transaction) hostOf(ino Ino) (host *hostFile, row *inode, err error) {
	host = t.view.lower.find(ino)
	if host != nil && !host.stored.Load() {
		return host, nil, nil
	}
	if row = t.storedInode(ino); row == nil {
		return nil, nil, syscall.ENOENT
	}
	if !row.has(markMirror) {
		return nil, row, nil
	}
	if host != nil {
		return host, row, nil
	}
	// An undo has made a mirror of a file that this process has known only as a stored one.
	for _, at := range t.names(ino) {
		dir, err := t.layerDir(at.Dir)
		if err != nil {
			return nil, nil, err
		}
		if dir.merged {
			was := row.attr()
			file := &wiring.LowerFile{Mode: uint32(was.Mode), Size: was.Size, Mtime: was.Mtime, Served: true}
			return t.numbered(dir, at.Name, file, row), row, nil
		}
	}
	if !row.mode.IsDir() {
		return nil, nil, syscall.ENOENT
	}
	return nil, row, nil
}
