// Package stream has what a shell's descriptors refer to: files, pipes and the caller's streams.
package stream

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
)

// File is an open file description, which descriptors of several subshells may share. It is closed
// when the last of them releases it. A nil File is a descriptor that is not open.
type File struct {
	references         atomic.Int32
	readable, writable bool
	idle               bool // the caller's input is a terminal, or is known to be empty
	// Either pipe is set, or reader and writer are as far as the file allows.
	pipe   *pipe
	stored *sqlfs.File
	reader io.Reader
	writer io.Writer
}

func newFile(file *File) *File {
	file.references.Store(1)
	return file
}

// Stored returns a file of the workspace, which it takes over.
func Stored(file *sqlfs.File) *File {
	return newFile(&File{stored: file, reader: file, writer: file, readable: true, writable: true})
}

// Device returns a file over streams that never block for long. Either may be nil.
func Device(reader io.Reader, writer io.Writer) *File {
	return newFile(&File{reader: reader, writer: writer, readable: reader != nil, writable: writer != nil})
}

// Retain adds a reference.
func (f *File) Retain() *File {
	if f != nil {
		f.references.Add(1)
	}
	return f
}

// Release drops a reference.
func (f *File) Release() {
	switch {
	case f == nil || f.references.Add(-1) > 0:
	case f.pipe != nil:
		f.pipe.close(f.readable, f.writable)
	case f.stored != nil:
		_ = f.stored.Close() // it has no buffer, and a failed commit is reported by the next flush
	case f.writer != nil:
		if closer, ok := f.writer.(*Capture); ok {
			close(closer.closed)
		}
	}
}

// Workspace returns the workspace's file behind f, or nil.
func (f *File) Workspace() *sqlfs.File {
	if f == nil {
		return nil
	}
	return f.stored
}

// ReadThrough reads into buffer, but not past the first delimiter, unless that is negative.
func (f *File) ReadThrough(ctx context.Context, buffer []byte, delimiter int) (int, error) {
	switch {
	case f == nil || !f.readable:
		return 0, syscall.EBADF
	case f.pipe != nil:
		return f.pipe.read(ctx, buffer, delimiter)
	case ctx.Err() != nil:
		return 0, ctx.Err()
	}
	n, err := f.reader.Read(buffer)
	if kept := len(through(buffer[:n], delimiter)); kept < n {
		err = nil
		if f.stored != nil {
			_, err = f.stored.Seek(int64(kept-n), io.SeekCurrent)
		}
		n = kept
	}
	return n, err
}

// Ready reports whether a read would return at once.
func (f *File) Ready() bool {
	if f == nil || f.pipe == nil {
		return f != nil
	}
	f.pipe.mutex.Lock()
	defer f.pipe.mutex.Unlock()
	if f.pipe.start < len(f.pipe.data) || f.pipe.writers == 0 {
		return true
	}
	if f.pipe.demand != nil {
		f.pipe.demand()
	}
	return false
}

// Write writes all of data.
func (f *File) Write(ctx context.Context, data []byte) (int, error) {
	switch {
	case f == nil || !f.writable:
		return 0, syscall.EBADF
	case f.pipe != nil:
		return f.pipe.write(ctx, data)
	}
	return f.writer.Write(data)
}

// Bound is a file in the hands of one process, whose context ends its waiting.
type Bound struct {
	Context context.Context
	Target  *File
}

func (b Bound) Read(buffer []byte) (int, error) { return b.Target.ReadThrough(b.Context, buffer, -1) }
func (b Bound) Write(data []byte) (int, error)  { return b.Target.Write(b.Context, data) }

// Close releases the file.
func (b Bound) Close() error {
	b.Target.Release()
	return nil
}

// File shows a command the file behind its stream: see command.Process.
func (b Bound) File() *sqlfs.File { return b.Target.Workspace() }

// IsFed is what rg asks before it reads its standard input.
func (b Bound) IsFed() bool { return b.Target.IsFed() }

// AdoptReader returns a file over a stream that one program hands to another.
func AdoptReader(reader io.Reader) *File {
	switch reader := reader.(type) {
	case Bound:
		return reader.Target.Retain()
	case *sqlfs.File:
		return Stored(reader).Retain() // its owner closes it
	}
	return Input(reader)
}

// AdoptWriter is [AdoptReader] for a writer, which need not be safe for concurrent use.
func AdoptWriter(writer io.Writer) *File {
	switch writer.(type) {
	case Bound, *sqlfs.File:
		return AdoptReader(writer.(io.Reader))
	}
	return Device(nil, &lockedWriter{writer: writer})
}

type lockedWriter struct {
	// mutex guards writer.
	mutex  sync.Mutex
	writer io.Writer
}

func (w *lockedWriter) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.writer.Write(data)
}

// IsFed reports whether f is a pipe, and not one that stands for a terminal or for no input.
func (f *File) IsFed() bool { return f != nil && f.pipe != nil && !f.idle }

// Blocks reports whether a read would wait.
func (f *File) Blocks() bool { return f != nil && f.readable && !f.Ready() }
