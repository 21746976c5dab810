package sqlfs

import (
	"context"
	"io"
	"syscall"
	"time"
)

// FS is a view of a store: who is acting, in which directory. It never changes, and the methods
// that return another are cheap.
type FS struct {
	store          *Store
	writer         *writer
	ctx            context.Context
	cwd, cwdParent Ino
	umask          Mode
	batched        bool
	salvaging      bool // reads go to more trouble; see [internals.Salvage]
	snapshot       int64
	special        specialOpener
	dev, bin, etc  source
	observer       observer
	lower          *layer   // set in a view that [internals.WithLower] returned
	watch          *watcher // set in a view that [internals.Watch] returned
}

// specialOpener opens FIFOs and device nodes, whose behaviour lives outside the store.
// Without one, opening them gives ENXIO.
type specialOpener interface {
	OpenSpecial(attr Attr, flag int) (io.ReadWriteCloser, error)
}

// observer is told of each call on a path or an open file, once it has returned.
type observer func(operation, path string, started time.Time, err error)

// FS returns a view in /workspace with umask 022. Each call on it is committed, and shown by
// every mount, before it returns.
func (s *Store) FS() *FS {
	return &FS{
		store: s, writer: &writer{}, ctx: context.Background(),
		cwd: workspaceIno, cwdParent: rootIno, umask: 0o022,
	}
}

func (f *FS) with(change func(view *FS)) *FS {
	view := *f
	change(&view)
	return &view
}

// Batched returns a view whose calls return before they are committed, which is within 5 ms or
// at Flush.
func (f *FS) Batched() *FS { return f.with(func(view *FS) { view.batched = true }) }

// WithContext returns a view whose calls fail once ctx has ended.
func (f *FS) WithContext(ctx context.Context) *FS { return f.with(func(view *FS) { view.ctx = ctx }) }

// WithUmask returns a view that takes mask from the permissions of new files.
func (f *FS) WithUmask(mask Mode) *FS { return f.with(func(view *FS) { view.umask = mask & 0o777 }) }

// WithSpecial returns a view that opens FIFOs and devices through special.
func (internals) WithSpecial(f *FS, special specialOpener) *FS {
	return f.with(func(view *FS) { view.special = special })
}

// WithSystem returns a view that shows dev at /dev, and bin at /bin and /usr/bin. Device nodes in
// them open through [internals.WithSpecial], for writing too.
// All else that would change them gives EROFS.
//
// The files of etc, which has no directories, show in /etc wherever none is stored under their names.
func (internals) WithSystem(f *FS, dev, bin, etc source) *FS {
	return f.with(func(view *FS) { view.dev, view.bin, view.etc = dev, bin, etc })
}

// WithObserver returns a view that reports its calls.
func (internals) WithObserver(f *FS, observer observer) *FS {
	return f.with(func(view *FS) { view.observer = observer })
}

// StorePath returns the [Store.Path] of the view's store.
func (internals) StorePath(f *FS) string { return f.store.path }

// Umask returns the view's umask.
func (f *FS) Umask() Mode { return f.umask }

// Chdir returns a view whose relative paths start at dir. It follows the directory through renames.
func (f *FS) Chdir(dir string) (*FS, error) {
	view := *f
	err := f.readFile("chdir", dir, followAll, func(_ *transaction, node *inode) error {
		if !node.mode.IsDir() {
			return syscall.ENOTDIR
		}
		view.cwd, view.cwdParent = node.id, node.parent
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &view, nil
}

// Getwd returns the path of the view's directory, with no symlinks.
func (f *FS) Getwd() (string, error) { return f.RealPath(".", MissingNone) }

// Flush commits, so that killing the process loses nothing. It also reports, once, changes of
// this view that an earlier commit lost.
func (f *FS) Flush() error {
	s := f.store
	_ = s.flush() // it is this view's failure only if it had changes in the batch
	if s.lostBatches.Load() == 0 {
		return nil
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	failure := f.writer.failure
	if f.writer.recording == nil {
		f.writer.failure = nil
	}
	return failure
}

// Sync is Flush, and waits for the disk too.
func (f *FS) Sync() error {
	if err := f.Flush(); err != nil {
		return err
	}
	return asFailure(f.store.file.SyncWAL())
}

// Publish is Flush, and waits for every mount to show the changes too.
func (f *FS) Publish() error {
	defer f.store.settle()
	return f.Flush()
}

// call runs one call of the path API, and names the path in its error.
func (f *FS) call(operation, name string, do func() error) error {
	if f.observer == nil {
		return pathError(operation, name, do())
	}
	started := time.Now()
	err := pathError(operation, name, do())
	f.observer(operation, name, started, err)
	return err
}

// readFile runs a read on the file at a path.
func (f *FS) readFile(operation, name string, last follow, do func(*transaction, *inode) error) error {
	return f.call(operation, name, func() error {
		return f.read(func(t *transaction) error {
			at, err := t.resolve(name, last)
			if err == nil {
				err = at.exists()
			}
			if err != nil {
				return err
			}
			return do(t, at.node)
		})
	})
}

// writePath runs a write on the place of a path.
func (f *FS) writePath(operation, name string, last follow, do func(*transaction, place) error) error {
	return f.call(operation, name, func() error {
		return f.write(func(t *transaction) error {
			at, err := t.resolve(name, last)
			if err != nil {
				return err
			}
			return do(t, at)
		})
	})
}

// inodeView is the inode API of a view. Its errors unwrap to a syscall.Errno; see [Errno].
// It applies no umask.
type inodeView struct{ view *FS }

// Inodes returns the view by inode number.
func (internals) Inodes(f *FS) inodeView { return inodeView{f} }

// onInode runs do on a file, through the view's read or write.
func onInode(run func(func(*transaction) error) error, ino Ino, do func(*transaction, *inode) error) error {
	return run(func(t *transaction) error {
		node, err := t.inode(ino)
		if err != nil {
			return err
		}
		return do(t, node)
	})
}

// onName runs do on a name in a directory, through the view's read or write.
func onName(run func(func(*transaction) error) error, dir Ino, name string, do func(*transaction, place) error) error {
	return run(func(t *transaction) error {
		at, err := t.placeIn(dir, name)
		if err != nil {
			return err
		}
		return do(t, at)
	})
}
