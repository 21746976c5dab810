package stream

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"io/fs"
	"sync"
	"syscall"
)

// pipeCapacity is larger than Linux's, so that stages change places less often.
const pipeCapacity = 256 << 10

// pipe is a bounded buffer between any number of readers and writers.
type pipe struct {
	// mutex guards all below.
	mutex            sync.Mutex
	data             []byte
	start            int
	readers, writers int
	// opens counts the openings of each end, for a FIFO that waits for its other one.
	readOpens, writeOpens int
	// changed, if not nil, is closed at the next change.
	changed chan struct{}
	// demand, if set, is called when a reader finds the pipe empty.
	demand func()
	// end, if set, is what a reader gets in place of io.EOF.
	end error
}

// Pipe returns the two ends of a new pipe.
func Pipe() (reader, writer *File) {
	p := &pipe{}
	return p.open(true, false), p.open(false, true)
}

// Text returns a file that reads as text, and then ends.
func Text(text string) *File { return (&pipe{data: []byte(text)}).open(true, false) }

func (p *pipe) open(read, write bool) *File {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if read {
		p.readers++
		p.readOpens++
	}
	if write {
		p.writers++
		p.writeOpens++
	}
	p.announce()
	return newFile(&File{pipe: p, readable: read, writable: write})
}

func (p *pipe) close(read, write bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if read {
		p.readers--
	}
	if write {
		p.writers--
	}
	if p.readers+p.writers == 0 {
		p.data, p.start = nil, 0
	}
	p.announce()
}

func (p *pipe) announce() {
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}

// wait lets go of the mutex until something changes.
func (p *pipe) wait(ctx context.Context) error {
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	changed := p.changed
	p.mutex.Unlock()
	defer p.mutex.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// read fills buffer with what is there. Unless delimiter is negative, it stops after that byte.
func (p *pipe) read(ctx context.Context, buffer []byte, delimiter int) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for p.start == len(p.data) {
		if p.writers == 0 {
			return 0, cmp.Or(p.end, io.EOF)
		}
		if p.demand != nil {
			p.demand()
		}
		if err := p.wait(ctx); err != nil {
			return 0, err
		}
	}
	n := copy(buffer, through(p.data[p.start:min(len(p.data), p.start+len(buffer))], delimiter))
	if p.start += n; p.start == len(p.data) {
		p.data, p.start = p.data[:0], 0
	}
	if len(p.data)-p.start <= pipeCapacity/2 {
		p.announce()
	}
	return n, nil
}

// through returns data up to and including the delimiter, if that is in it.
func through(data []byte, delimiter int) []byte {
	if delimiter >= 0 {
		if i := bytes.IndexByte(data, byte(delimiter)); i >= 0 {
			return data[:i+1]
		}
	}
	return data
}

// atomicWrite is the size up to which a write is never mixed with another's.
const atomicWrite = 4096

func (p *pipe) write(ctx context.Context, data []byte) (written int, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(data) == 0 && p.readers == 0 {
		return 0, syscall.EPIPE // how tail -f learns that its reader has gone
	}
	for written < len(data) {
		if p.readers == 0 {
			return written, syscall.EPIPE
		}
		room := pipeCapacity - (len(p.data) - p.start)
		if room < min(len(data)-written, atomicWrite) {
			if err := p.wait(ctx); err != nil {
				return written, err
			}
			continue
		}
		n := min(room, len(data)-written)
		if p.start > 0 && len(p.data)+n > cap(p.data) {
			p.data, p.start = p.data[:copy(p.data, p.data[p.start:])], 0
		}
		p.data = append(p.data, data[written:written+n]...)
		written += n
		p.announce()
	}
	return written, nil
}

// FIFOs holds the pipes behind one script's named pipes. The zero value is ready.
type FIFOs struct {
	// mutex guards pipes, which is keyed by inode.
	mutex sync.Mutex
	pipes map[uint64]*pipe
}

// Open opens one or both ends of a named pipe, and waits until the other has been opened.
func (f *FIFOs) Open(ctx context.Context, inode uint64, read, write bool) (*File, error) {
	f.mutex.Lock()
	if f.pipes == nil {
		f.pipes = map[uint64]*pipe{}
	}
	if f.pipes[inode] == nil {
		f.pipes[inode] = &pipe{}
	}
	p := f.pipes[inode]
	f.mutex.Unlock()

	others, opens := &p.writers, &p.writeOpens
	if write {
		others, opens = &p.readers, &p.readOpens
	}
	p.mutex.Lock()
	before := *opens - *others
	p.mutex.Unlock()
	file := p.open(read, write)
	var err error
	p.mutex.Lock()
	for err == nil && *opens == before {
		err = p.wait(ctx)
	}
	p.mutex.Unlock()
	if err != nil {
		file.Release()
		return nil, err
	}
	return file, nil
}

// Input returns a file that reads from a reader that may block for ever. Nothing is read until it
// is asked for, and a read that is given up loses no data.
func Input(reader io.Reader) *File {
	p := &pipe{writers: 1}
	var buffer []byte
	busy := false
	p.demand = func() {
		if busy {
			return
		}
		busy = true
		if buffer == nil {
			buffer = make([]byte, 64<<10)
		}
		go func() {
			n, err := reader.Read(buffer)
			p.mutex.Lock()
			defer p.mutex.Unlock()
			p.data, busy = append(p.data, buffer[:n]...), false
			if err != nil {
				p.writers, p.end = 0, err
			}
			p.announce()
		}()
	}
	file := p.open(true, false)
	switch reader := reader.(type) {
	case interface{ Stat() (fs.FileInfo, error) }:
		info, err := reader.Stat()
		file.idle = err != nil || info.Mode()&fs.ModeCharDevice != 0
	case interface{ Len() int }:
		file.idle = reader.Len() == 0
	}
	return file
}
