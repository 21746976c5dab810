package sqlfs

import (
	"errors"
	"sync"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/host/sidefile"
	"github.com/computerfs/computerfs/internal/wiring"
)

// layerOpening belongs to an open file that is the host's, or was. The first write through any opening
// makes it the workspace's, and an undo gives it back, so each use asks whose it is.
type layerOpening struct {
	layerView
	ino Ino

	mutex sync.Mutex // guards the rest, which is set when the host's file is first needed
	file  *hostFile
	// content keeps the file that was opened, whatever the host puts in its place.
	content wiring.LowerContent
}

func (v layerView) create(dir Ino, name string, node Node, flag int) (*File, error) {
	file := &File{view: v.plain().view, name: name, flag: flag, mode: node.Mode}
	_, err := v.make(dir, name, node, func(t *transaction, made *inode) error { return t.holdNew(file, made) })
	if errors.Is(err, syscall.EEXIST) && flag&syscall.O_EXCL == 0 {
		existing, err := v.lookup(dir, name)
		if err != nil {
			return nil, err
		}
		return v.open(existing.Ino, flag)
	}
	if err != nil {
		_ = file.Close() // the first failure is the cause
		return nil, err
	}
	return file, nil
}

func (v layerView) open(ino Ino, flag int) (*File, error) {
	host, attr, err := v.hostOf(ino)
	switch {
	case err != nil:
		return nil, err
	case host == nil:
	case attr.Mode.IsDir():
		return nil, syscall.EISDIR
	case attr.Mode.IsSymlink():
		return nil, syscall.ELOOP
	case flag&syscall.O_TRUNC == 0:
		return v.openOnHost(attr, flag)
	}
	if host != nil {
		if err := v.copyIn(ino, nil, false); err != nil {
			return nil, err
		}
	}
	file, err := v.plain().Open(ino, flag)
	if err == nil && attr.serial != 0 {
		file.layer = &layerOpening{layerView: v, ino: ino}
	}
	return file, err
}

// openOnHost copies nothing, even for writing: many programs open a file so and only read it.
func (v layerView) openOnHost(attr Attr, flag int) (*File, error) {
	file := &File{
		view: v.plain().view, flag: flag, ino: attr.Ino, mode: attr.Mode, reached: attr.Size,
		layer: &layerOpening{layerView: v, ino: attr.Ino},
	}
	// The number is held, so that the row which it may yet get outlives its name.
	err := v.view.store.side.Hold(uint64(attr.Ino))
	for start := time.Now(); errors.Is(err, sidefile.ErrBeingRemoved); err = v.view.store.side.Hold(uint64(attr.Ino)) {
		if time.Since(start) > sidefile.StuckTimeout {
			return nil, errStuckWriter
		}
		time.Sleep(time.Millisecond)
	}
	if err != nil {
		return nil, err
	}
	file.held = true
	err = v.view.read(func(t *transaction) error {
		_, row, err := t.hostOf(attr.Ino)
		if row != nil {
			file.rewinds = row.rewinds()
		}
		return err
	})
	if err == nil {
		_, err = file.layer.hostContent()
	}
	if err != nil {
		_ = file.Close() // the first failure is the cause
		return nil, err
	}
	return file, nil
}

// hostContent returns the host's file while the content is that, and otherwise nil. So does a nil opening.
func (o *layerOpening) hostContent() (wiring.LowerContent, error) {
	if o == nil {
		return nil, nil
	}
	host, _, err := o.hostOf(o.ino)
	if host == nil {
		return nil, err
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.content == nil {
		if o.content, err = o.openHost(host); err != nil {
			return nil, err
		}
		o.file = host
		host.opens.Add(1)
	}
	return o.content, nil
}

// beforeChange makes the content the workspace's own, as the work of a view.
func (o *layerOpening) beforeChange(by *FS) error {
	content, err := o.hostContent()
	if content == nil {
		return err
	}
	by = by.with(func(view *FS) { view.lower = o.layer })
	return layerView{o.layer, by}.copyIn(o.ino, content, true)
}

// stat describes the file as it was last seen, which is when it was opened or later.
func (o *layerOpening) stat() (Attr, error) {
	_, attr, err := o.hostOf(o.ino)
	return attr, err
}

// seekRegion shows a host's file as all data, which POSIX allows.
func (o *layerOpening) seekRegion(offset int64, wantData bool) (int64, error) {
	attr, err := o.layerView.stat(o.ino)
	switch {
	case err != nil:
		return 0, err
	case offset < 0 || offset >= attr.Size:
		return 0, syscall.ENXIO
	case wantData:
		return offset, nil
	}
	return attr.Size, nil
}

// lacksRow reports whether the file is a host's that has never had one. A nil opening's is not.
func (o *layerOpening) lacksRow() bool {
	if o == nil {
		return false
	}
	host := o.find(o.ino)
	return host != nil && !host.stored.Load()
}

func (o *layerOpening) close() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.content != nil {
		_ = o.content.Close() // it was only read
		o.file.opens.Add(-1)
	}
}

// isOnHost reports whether the open file's content is the host's.
func (f *File) isOnHost() bool {
	content, _ := f.layer.hostContent() // the caller meets any failure again
	return content != nil
}
