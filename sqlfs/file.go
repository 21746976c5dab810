package sqlfs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring"
)

// Seek's ways to skip holes, and data.
const (
	SeekData = 3
	SeekHole = 4
)

// File is an open file. It outlives its name. It has no buffer of its own: small reads and writes
// are cheap, since the store caches the current block, and ones of 64 KiB or more are cheaper.
type File struct {
	view *FS
	name string
	flag int
	ino  Ino
	mode Mode
	held bool

	// successor, once it is set, makes the changes in view's place. See [internals.PassFile].
	successor atomic.Pointer[FS]

	flock fileLock

	// A FIFO or a device has a stream, and a file of a source has content.
	stream  io.ReadWriteCloser
	content wiring.SourceFile
	outside *Attr
	// layer is set for a file that a lower layer supplies, or once did.
	layer *layerOpening

	// written is the fate of the last batch that changed the file, or of one that was lost.
	// It is guarded by [Store.lock].
	written *fate
	// rewinds is the inode's count of them at the opening, and reached is the offset that follows the
	// last write, or at first the file's length. See history_rewind.go. [Store.lock] guards reached.
	rewinds, reached int64

	closed atomic.Bool
	mutex  sync.Mutex // guards offset
	offset int64
}

// Name returns the name that the file was opened by.
func (f *File) Name() string { return f.name }

// IsSpecial reports whether the file is a FIFO or a device.
func (internals) IsSpecial(f *File) bool { return f.stream != nil }

// ReadsAndWrites returns the file's number, and reports whether it is open for both.
func (internals) ReadsAndWrites(f *File) (Ino, bool) { return f.ino, f.readable() && writes(f.flag) }

func (f *File) regular() bool  { return f.mode.IsRegular() && !f.ino.unstored() }
func (f *File) readable() bool { return f.flag&syscall.O_ACCMODE != syscall.O_WRONLY }

func (f *File) fail(operation string, err error) error { return pathError(operation, f.name, err) }

// inspect runs a read on the file.
func (f *File) inspect(operation string, do func(*transaction, *inode) error) error {
	if f.closed.Load() {
		return f.fail(operation, syscall.EBADF)
	}
	return f.view.call(operation, f.name, func() error { return f.explainAbsence(onInode(f.view.read, f.ino, do)) })
}

// explainAbsence gives the real cause if an open file is missing, since the batch that made it was lost.
func (f *File) explainAbsence(err error) error {
	if !errors.Is(err, syscall.ENOENT) {
		return err
	}
	return cmp.Or(f.lostWrites(), err)
}

// lostWrites returns why writes to the file were lost, if any were.
func (f *File) lostWrites() error {
	s := f.view.store
	if s.lostBatches.Load() == 0 {
		return nil
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if f.written == nil {
		return nil
	}
	return f.written.failure
}

// change runs a write on the file's content.
func (f *File) change(operation string, do func(*transaction, *inode) error) error {
	if f.closed.Load() || !writes(f.flag) {
		return f.fail(operation, syscall.EBADF)
	}
	if !f.regular() {
		return f.fail(operation, syscall.EINVAL)
	}
	return f.view.call(operation, f.name, func() error {
		if err := f.layer.beforeChange(f.writingView()); err != nil {
			return err
		}
		err := onInode(f.writingView().write, f.ino, func(t *transaction, node *inode) error {
			if f.written != nil && f.written.failure != nil {
				return f.written.failure // more would leave a gap in the file
			}
			if err := node.ownedOrRewound(); err != nil {
				return err
			}
			f.written = t.batch.fate
			return do(t, node)
		})
		return f.explainAbsence(err)
	})
}

// Flush is [FS.Flush]. If writes to this file were lost, it fails from then on, since
// a descriptor that was duplicated is closed more than once.
func (f *File) Flush() error {
	err := f.view.Flush()
	return f.fail("write", cmp.Or(f.lostWrites(), err))
}

// Read makes f an io.Reader.
func (f *File) Read(p []byte) (int, error) {
	if f.stream != nil && f.readable() {
		return f.stream.Read(p)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	count, err := f.ReadAt(p, f.offset)
	f.offset += int64(count)
	if count > 0 && errors.Is(err, io.EOF) {
		err = nil
	}
	return count, err
}

// ReadAt makes f an io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (count int, err error) {
	switch {
	case !f.readable():
		return 0, f.fail("read", syscall.EBADF)
	case f.mode.IsDir():
		return 0, f.fail("read", syscall.EISDIR)
	case f.stream != nil:
		return 0, f.fail("read", syscall.ESPIPE)
	case offset < 0:
		return 0, f.fail("read", syscall.EINVAL)
	case f.content != nil:
		return f.readOutside(f.content, p, offset)
	}
	onHost, err := f.layer.hostContent()
	if err != nil {
		return 0, f.fail("read", err)
	}
	if onHost != nil {
		return f.readOutside(onHost, p, offset)
	}
	err = f.inspect("read", func(t *transaction, node *inode) error {
		count = t.readAt(node, p, offset)
		return node.ownedOrRewound()
	})
	if err != nil {
		return 0, err
	}
	if count < len(p) {
		err = io.EOF
	}
	return count, err
}

func (f *File) readOutside(content io.ReaderAt, p []byte, offset int64) (int, error) {
	count, err := content.ReadAt(p, offset)
	if !errors.Is(err, io.EOF) {
		err = f.fail("read", withoutPath(err))
	}
	return count, err
}

// Write writes all of p or nothing. With O_APPEND it goes at the end, whoever else appends.
// It also does if an undo or a restore has made the file end before the last write did.
func (f *File) Write(p []byte) (int, error) {
	if f.stream != nil && writes(f.flag) {
		return f.stream.Write(p)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	how := inSequence
	if f.flag&syscall.O_APPEND != 0 {
		how = atEnd
	}
	end, err := f.write(p, f.offset, how)
	if err != nil {
		return 0, err
	}
	f.offset = end
	return len(p), nil
}

// WriteString is Write for a string.
func (f *File) WriteString(s string) (int, error) { return f.Write([]byte(s)) }

// WriteAt writes at offset, even with O_APPEND. It may fail with [ErrRewound].
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	if _, err := f.write(p, offset, atOffset); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Append writes at the end, even without O_APPEND.
func (f *File) Append(p []byte) (int, error) {
	if _, err := f.write(p, 0, atEnd); err != nil {
		return 0, err
	}
	return len(p), nil
}

// write returns the offset that follows what it wrote.
func (f *File) write(p []byte, offset int64, how placement) (end int64, err error) {
	err = f.change("write", func(t *transaction, node *inode) error {
		start, err := f.place(node, offset, how)
		if err != nil {
			return err
		}
		t.appending = how == atEnd
		if err := t.writeAt(node, p, start); err != nil {
			return err
		}
		end = start + int64(len(p))
		f.reached = end
		if how == inSequenceByCaller {
			f.reached = offset + int64(len(p))
		}
		return nil
	})
	return end, err
}

// Seek makes f an io.Seeker. It also knows SeekData and SeekHole.
func (f *File) Seek(offset int64, whence int) (target int64, err error) {
	if f.stream != nil {
		return 0, f.fail("seek", syscall.ESPIPE)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	switch whence {
	case io.SeekStart:
		target = offset
	case io.SeekCurrent:
		target = f.offset + offset
	case io.SeekEnd:
		var attr Attr
		attr, err = f.Stat()
		target = attr.Size + offset
	case SeekData, SeekHole:
		if f.isOnHost() {
			target, err = f.layer.seekRegion(offset, whence == SeekData)
			break
		}
		err = f.inspect("seek", func(t *transaction, node *inode) (err error) {
			target, err = t.seekRegion(node, offset, whence == SeekData)
			return err
		})
	default:
		target = -1
	}
	if err == nil && target < 0 {
		err = f.fail("seek", syscall.EINVAL)
	}
	if err != nil {
		return 0, err
	}
	f.offset = target
	return target, nil
}

// Stat describes the file.
func (f *File) Stat() (attr Attr, err error) {
	if f.outside != nil {
		return *f.outside, nil
	}
	if f.layer != nil {
		attr, err = f.layer.stat()
		return attr, f.fail("stat", err)
	}
	err = f.inspect("stat", func(_ *transaction, node *inode) error {
		attr = node.attr()
		return nil
	})
	return attr, err
}

// Truncate sets the file's length.
func (f *File) Truncate(size int64) error {
	return f.change("truncate", func(t *transaction, node *inode) error {
		return t.setattr(node, AttrChange{Size: &size})
	})
}

// Setattr changes the file's attributes in one step.
func (f *File) Setattr(change AttrChange) error {
	return f.view.call("setattr", f.name, func() error {
		if err := f.layer.beforeChange(f.writingView()); err != nil {
			return err
		}
		return onInode(f.writingView().write, f.ino, func(t *transaction, node *inode) error {
			if f.written != nil && f.written.failure == nil {
				f.written = t.batch.fate // so that losing this is losing a write
			}
			return t.setattr(node, change)
		})
	})
}

// Allocate is fallocate. It checks that the range would fit now, but sets no space aside.
func (f *File) Allocate(offset, length int64, keepSize bool) error {
	return f.change("allocate", func(t *transaction, node *inode) error {
		if err := checkRange(offset, length); err != nil {
			return err
		}
		if err := t.reserve(min(length, offset+length-node.extents*chunkSize)); err != nil {
			return err
		}
		if !keepSize && offset+length > node.size {
			t.modify(node)
			node.size = offset + length
		}
		return nil
	})
}

// PunchHole frees a range, which then reads as zeros.
func (f *File) PunchHole(offset, length int64) error {
	return f.change("punch", func(t *transaction, node *inode) error {
		err := checkRange(offset, length)
		if err == nil {
			t.punchHole(node, offset, offset+length)
		}
		return err
	})
}

// Close closes the file, and deletes it if it has no name and no other opener.
func (f *File) Close() error {
	if f.closed.Swap(true) {
		return f.fail("close", fs.ErrClosed)
	}
	f.dropFlock()
	if f.layer != nil {
		f.layer.close()
	}
	switch {
	case f.stream != nil:
		return f.stream.Close()
	case f.content != nil:
		return f.content.Close()
	case f.held && f.view.store.side.LetGo(uint64(f.ino)) && !f.layer.lacksRow():
		f.reclaim()
	}
	return nil
}

// reclaim deletes the file if it is an orphan. One that it misses goes at the next start.
func (f *File) reclaim() {
	view := f.view.with(func(view *FS) { view.batched, view.ctx = true, context.Background() })
	orphan := false
	_ = onInode(view.read, f.ino, func(_ *transaction, node *inode) error {
		orphan = node.links == 0
		return nil
	})
	if orphan {
		_ = onInode(view.write, f.ino, func(t *transaction, node *inode) error {
			if node.links == 0 {
				t.reclaimOrphan(node)
			}
			return nil
		})
	}
}
