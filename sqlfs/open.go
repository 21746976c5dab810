package sqlfs

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/host/sidefile"
)

// Open opens a file for reading. A directory opens too, and reading it gives EISDIR.
func (f *FS) Open(name string) (*File, error) { return f.OpenFile(name, syscall.O_RDONLY, 0) }

// Create opens a file for reading and writing, making it or emptying it.
func (f *FS) Create(name string) (*File, error) {
	return f.OpenFile(name, syscall.O_RDWR|syscall.O_CREAT|syscall.O_TRUNC, 0o666)
}

// OpenFile opens a file. It knows the access modes, O_CREAT, O_EXCL, O_TRUNC, O_APPEND,
// O_NOFOLLOW and O_DIRECTORY.
func (f *FS) OpenFile(name string, flag int, perm Mode) (file *File, err error) {
	last := followAll
	if flag&syscall.O_NOFOLLOW != 0 {
		last = followIfSlash
	} else if flag&syscall.O_CREAT != 0 {
		last = followToCreate
	}
	if exclusive(flag) {
		last = followNone
	}
	err = f.call("open", name, func() (err error) {
		file, err = f.open(name, flag, f.regularNode(perm), func(t *transaction) (place, error) {
			return t.resolve(name, last)
		})
		return err
	})
	return file, err
}

func (f *FS) regularNode(perm Mode) Node { return Node{Mode: TypeRegular | perm.Perm()&^f.umask} }

// CreateTemp makes and opens a new file in dir. The last "*" of pattern, or else its end, becomes
// a random string.
func (f *FS) CreateTemp(dir, pattern string, perm Mode) (*File, error) {
	prefix, suffix := pattern, ""
	if star := strings.LastIndexByte(pattern, '*'); star >= 0 {
		prefix, suffix = pattern[:star], pattern[star+1:]
	}
	if dir != "" {
		prefix = strings.TrimSuffix(dir, "/") + "/" + prefix
	}
	for {
		file, err := f.OpenFile(prefix+rand.Text()[:8]+suffix, syscall.O_RDWR|syscall.O_CREAT|syscall.O_EXCL, perm)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}

// Create makes and opens a regular file. Without O_EXCL it opens one that exists.
func (n inodeView) Create(dir Ino, name string, node Node, flag int) (*File, error) {
	node.Mode = TypeRegular | node.Mode.Perm()
	if layer, ok := n.layered(dir); ok {
		return layer.create(dir, name, node, flag)
	}
	return n.view.open(name, flag|syscall.O_CREAT, node, func(t *transaction) (place, error) {
		return t.placeIn(dir, name)
	})
}

// Open opens a file. It honours O_TRUNC.
func (n inodeView) Open(ino Ino, flag int) (*File, error) {
	if layer, ok := n.layered(ino); ok {
		return layer.open(ino, flag)
	}
	return n.view.open("", flag&^(syscall.O_CREAT|syscall.O_EXCL), Node{}, func(t *transaction) (place, error) {
		node, err := t.inode(ino)
		return place{node: node}, err
	})
}

func exclusive(flag int) bool { return flag&syscall.O_CREAT != 0 && flag&syscall.O_EXCL != 0 }
func writes(flag int) bool    { return flag&syscall.O_ACCMODE != syscall.O_RDONLY }

// errMustWrite says that opening has to make or empty the file.
var errMustWrite = errors.New("opening needs a write")

// opening is one attempt to open a file.
type opening struct {
	file   *File
	node   Node
	find   func(*transaction) (place, error)
	source source
	found  *inode
	attr   Attr
}

// open takes the write lock only if it must.
func (f *FS) open(name string, flag int, node Node, find func(*transaction) (place, error)) (*File, error) {
	o := &opening{file: &File{view: f, name: name, flag: flag}, node: node, find: find}
	var progress uint32
	var deadline time.Time
	for ; ; time.Sleep(time.Millisecond) {
		err := errMustWrite
		if !exclusive(flag) {
			err = f.read(o.inspect)
		}
		if errors.Is(err, errMustWrite) {
			err = f.write(o.create)
		} else if err == nil && o.file.regular() && f.snapshot == 0 {
			err = o.holdAndConfirm()
		}
		if err == nil {
			if err = o.connect(); err == nil {
				return o.file, nil
			}
		}
		if o.file.held {
			o.file.held = false
			f.store.side.LetGo(uint64(o.file.ino))
		}
		if !errors.Is(err, sidefile.ErrBeingRemoved) {
			return nil, err
		}
		if latest := f.store.side.Progress.Load(); latest != progress || deadline.IsZero() {
			progress, deadline = latest, time.Now().Add(sidefile.StuckTimeout)
		} else if time.Now().After(deadline) {
			return nil, errStuckWriter
		}
	}
}

func (o *opening) inspect(t *transaction) error {
	at, err := o.check(t)
	if err == nil && (at.node == nil || at.node.mode.IsRegular() && o.file.flag&syscall.O_TRUNC != 0) {
		return errMustWrite
	}
	return err
}

func (o *opening) create(t *transaction) error {
	at, err := o.check(t)
	if err != nil {
		return err
	}
	if at.node == nil {
		if at.node, err = t.make(at, o.node); err != nil {
			return err
		}
		o.file.ino, o.file.mode = at.node.id, at.node.mode
	} else if at.node.mode.IsRegular() && o.file.flag&syscall.O_TRUNC != 0 {
		t.modify(at.node)
		t.resize(at.node, 0)
	}
	o.file.written = t.batch.fate
	if o.file.regular() {
		err = t.store.side.Hold(uint64(at.node.id))
		o.file.held = err == nil
	}
	return err
}

// check finds the file, and makes the checks that need no change.
func (o *opening) check(t *transaction) (at place, err error) {
	if at, err = o.find(t); err != nil {
		return at, err
	}
	flag := o.file.flag
	creates, changes := flag&syscall.O_CREAT != 0, writes(flag) || flag&syscall.O_TRUNC != 0
	switch node := at.node; {
	case creates && at.slash:
		return at, syscall.EISDIR
	case creates && node == nil:
		return at, nil
	case exclusive(flag):
		return at, syscall.EEXIST
	case at.exists() != nil:
		return at, at.exists()
	case flag&syscall.O_DIRECTORY != 0 && !node.mode.IsDir():
		return at, syscall.ENOTDIR
	case node.mode.IsSymlink():
		return at, syscall.ELOOP
	case node.mode.IsDir() && (changes || creates):
		return at, syscall.EISDIR
	case node.mode.IsRegular() && changes && (node.source != nil || t.past != nil):
		return at, syscall.EROFS
	case node.mode.IsRegular() && node.source != nil:
		o.source, err = t.sourceOf(node.source)
	}
	o.found, o.attr = at.node, at.node.attr()
	o.file.ino, o.file.mode = at.node.id, at.node.mode
	o.file.rewinds = at.node.rewinds()
	o.file.reached = at.node.size
	return at, err
}

// holdAndConfirm keeps the file from deletion, unless it is too late.
func (o *opening) holdAndConfirm() error {
	if err := o.file.view.store.side.Hold(uint64(o.file.ino)); err != nil {
		return err
	}
	o.file.held = true
	err := onInode(o.file.view.read, o.file.ino, func(*transaction, *inode) error { return nil })
	if errors.Is(err, fs.ErrNotExist) {
		return sidefile.ErrBeingRemoved // its name may lead to another file by now
	}
	return err
}

// connect opens what lives outside the store, which may block.
func (o *opening) connect() (err error) {
	file, view := o.file, o.file.view
	switch {
	case file.regular() || file.mode.IsDir():
		return nil
	case file.mode.IsRegular():
		file.content, err = o.source.Open(view.ctx, o.found.source.path)
	case view.special == nil || file.mode.Type() == TypeSocket:
		err = syscall.ENXIO
	default:
		file.stream, err = view.special.OpenSpecial(o.attr, file.flag)
	}
	file.outside = &o.attr
	return withoutPath(err)
}
