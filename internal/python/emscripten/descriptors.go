package emscripten

import (
	"io"
	"sync/atomic"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// maxDescriptors is the shell's own limit.
const maxDescriptors = 1024

// descriptor is an entry of the process's table.
type descriptor struct {
	file         *file
	closesOnExec bool
}

// file is an open file, which several descriptors may share.
type file struct {
	// content is a *sqlfs.File, a lowlevel.Stream, a treeFile or an event.
	content io.ReadWriter
	// stream is set for one of the shell's, and stored for one of the workspace's. A redirection is both.
	stream lowlevel.Stream
	stored *sqlfs.File
	// directory is nil for any other kind.
	directory *directory
	flags     int
	// openedToAppend says that stored itself appends, which cannot be turned off.
	openedToAppend bool
	// A child's reference is released on another goroutine.
	references atomic.Int32
}

func newStreamFile(stream lowlevel.Stream, flags int) *file {
	f := &file{content: stream, stream: stream, stored: stream.File(), flags: flags}
	if f.stored != nil {
		f.content = f.stored
	}
	return f.retain()
}

func (f *file) retain() *file {
	f.references.Add(1)
	return f
}

// release closes the file at the last reference. Nothing is buffered, so that cannot fail.
func (f *file) release() {
	switch {
	case f.references.Add(-1) > 0:
	case f.stream != nil:
		_ = f.stream.Close()
	case f.stored != nil:
		_ = f.stored.Close()
	}
}

func (f *file) stat() (sqlfs.Attr, error) {
	if described, ok := f.content.(interface{ Stat() (sqlfs.Attr, error) }); ok {
		return described.Stat()
	}
	return sqlfs.Attr{Mode: sqlfs.TypeFIFO | 0o600, Links: 1}, nil
}

func (p *Process) file(number int) (*file, error) {
	if found, ok := p.descriptors[number]; ok {
		return found.file, nil
	}
	return nil, syscall.EBADF
}

// storedFile returns one of the workspace's files, for a call that would change it.
func (p *Process) storedFile(number int) (*sqlfs.File, error) {
	f, err := p.file(number)
	if err != nil {
		return nil, err
	}
	if f.stored == nil {
		return nil, syscall.EINVAL
	}
	return f.stored, nil
}

// install takes over a reference, and gives it the first free descriptor from lowest on.
func (p *Process) install(f *file, lowest int, closesOnExec bool) (int, error) {
	for number := max(lowest, 0); number < maxDescriptors; number++ {
		if _, taken := p.descriptors[number]; !taken {
			p.descriptors[number] = descriptor{f, closesOnExec}
			return number, nil
		}
	}
	f.release()
	return 0, syscall.EMFILE
}

func (p *Process) closeDescriptor(number int) {
	if found, ok := p.descriptors[number]; ok {
		delete(p.descriptors, number)
		p.dropLocks(found.file)
		found.file.release()
	}
}

// Share returns a descriptor's file for a child. The caller calls release, from any goroutine, when
// the child has ended. One of the shell's streams needs no such help: the shell counts its users.
func (p *Process) Share(number int) (shared io.ReadWriter, release func(), err error) {
	f, err := p.file(number)
	switch {
	case err != nil:
		return nil, nil, err
	case f.stream != nil:
		return f.stream, func() {}, nil
	}
	return f.content, f.retain().release, nil
}

// Inheritable returns the descriptors that a program would keep if it became another.
func (p *Process) Inheritable() (numbers []int) {
	for number, each := range p.descriptors {
		if !each.closesOnExec {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// event is a file that becomes ready when a channel is closed.
type event <-chan struct{}

func (event) Read([]byte) (int, error)  { return 0, syscall.EINVAL }
func (event) Write([]byte) (int, error) { return 0, syscall.EINVAL }

// OpenEvent returns a descriptor that poll finds readable once done is closed, as a pidfd is.
func (p *Process) OpenEvent(done <-chan struct{}) (int, error) {
	return p.install((&file{content: event(done)}).retain(), 0, true)
}

func (p *Process) close(a arguments) error {
	_, err := p.file(a.int(0))
	p.closeDescriptor(a.int(0))
	return err
}

func (p *Process) duplicate(a arguments) (int, error) {
	f, err := p.file(a.int(0))
	if err != nil {
		return 0, err
	}
	return p.install(f.retain(), 0, false)
}

func (p *Process) duplicateTo(a arguments) (int, error) {
	f, err := p.file(a.int(0))
	switch target := a.int(1); {
	case err != nil || target < 0 || target >= maxDescriptors:
		return 0, syscall.EBADF
	case target == a.int(0):
		return 0, syscall.EINVAL
	}
	p.closeDescriptor(a.int(1))
	return p.install(f.retain(), a.int(1), a.int(2)&openCloseOnExec != 0)
}

func (p *Process) pipe(a arguments) (int, error) {
	if len(p.descriptors)+2 > maxDescriptors {
		return 0, syscall.EMFILE
	}
	reader, writer := p.Kernel.Pipe(p.ctx)
	from, _ := p.install(newStreamFile(reader, openReadOnly), 0, false) // there is room
	to, _ := p.install(newStreamFile(writer, openWriteOnly), 0, false)
	p.setWord(a.pointer(0), from)
	p.setWord(a.pointer(0)+4, to)
	return 0, nil
}

// The commands of fcntl.
const (
	controlDuplicate      = 0
	controlGetDescriptor  = 1
	controlSetDescriptor  = 2
	controlGetFlags       = 3
	controlSetFlags       = 4
	controlGetLock        = 12
	controlSetLock        = 13
	controlSetLockWait    = 14
	controlDuplicateClose = 1030
)

func (p *Process) control(a arguments) (int, error) {
	number, command := a.int(0), a.int(1)
	f, err := p.file(number)
	if err != nil {
		return 0, err
	}
	argument := p.Word(a.pointer(2))
	switch command {
	case controlDuplicate, controlDuplicateClose:
		return p.install(f.retain(), int(argument), command == controlDuplicateClose)
	case controlGetDescriptor:
		if p.descriptors[number].closesOnExec {
			return 1, nil
		}
	case controlSetDescriptor:
		p.descriptors[number] = descriptor{f, argument&1 != 0}
	case controlGetFlags:
		return f.flags, nil
	case controlSetFlags:
		if f.openedToAppend && argument&openAppend == 0 {
			return 0, syscall.EPERM
		}
		f.flags = f.flags&openAccess | int(argument)&(openAppend|openNonblocking)
	case controlGetLock, controlSetLock, controlSetLockWait:
		return 0, p.lockRecords(f, command, argument)
	default:
		return 0, syscall.EINVAL
	}
	return 0, nil
}

func (p *Process) controlDevice(a arguments) (int, error) {
	const setNonblocking, keepOnExec, closeOnExec = 0x5421, 0x5450, 0x5451
	f, err := p.file(a.int(0))
	if err != nil {
		return 0, err
	}
	switch a.int(1) {
	case setNonblocking:
		f.flags &^= openNonblocking
		if p.Word(p.Word(a.pointer(2))) != 0 {
			f.flags |= openNonblocking
		}
	case keepOnExec, closeOnExec:
		p.descriptors[a.int(0)] = descriptor{f, a.int(1) == closeOnExec}
	default:
		return 0, syscall.ENOTTY
	}
	return 0, nil
}

// describe tells isatty that nothing is a terminal.
func (p *Process) describe(a arguments) error {
	const size, regularFile = 24, 4
	description := p.Bytes(a.pointer(1), size)
	clear(description)
	description[0] = regularFile
	_, err := p.file(a.int(0))
	return err
}
