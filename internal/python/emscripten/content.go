package emscripten

import (
	"errors"
	"io"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// maxTransfer bounds one step of a read or a write, so that a large one can be stopped.
const maxTransfer = 16 << 20

// transfer moves data through the buffers of an array of iovec, until one is left short.
func (p *Process) transfer(a arguments, result uint32, move func(buffer []byte, done int) (int, error)) error {
	done := 0
	for i := range a.pointer(2) {
		vector := a.pointer(1) + 8*i
		for buffer := p.Bytes(p.Word(vector), p.Word(vector+4)); len(buffer) > 0; {
			step := min(len(buffer), maxTransfer)
			count, err := move(buffer[:step], done)
			done += count
			if err != nil && done == 0 && !errors.Is(err, io.EOF) {
				return err
			}
			if count < step {
				p.setWord(result, done)
				return nil
			}
			buffer = buffer[step:]
			p.checkAlive()
		}
	}
	p.setWord(result, done)
	return nil
}

func (p *Process) read(a arguments) error {
	if a.int(0) == requestDescriptor {
		return p.transfer(a, a.pointer(3), p.readReply)
	}
	f, err := p.file(a.int(0))
	if err != nil {
		return err
	}
	return p.transfer(a, a.pointer(3), func(buffer []byte, done int) (int, error) {
		for f.stream != nil {
			ready, _, changed := f.stream.PollRead()
			if ready {
				break
			}
			if done > 0 || f.flags&openNonblocking != 0 {
				return 0, syscall.EAGAIN
			}
			if err := p.Wait(Forever, changed); err != nil {
				return 0, err
			}
		}
		return f.content.Read(buffer)
	})
}

func (p *Process) write(a arguments) error {
	if a.int(0) == requestDescriptor {
		request := p.Bytes(p.Word(a.pointer(1)), p.Word(a.pointer(1)+4))
		p.setWord(a.pointer(3), len(request))
		return p.answerRequest(request)
	}
	f, err := p.file(a.int(0))
	if err != nil {
		return err
	}
	return p.transfer(a, a.pointer(3), func(buffer []byte, _ int) (int, error) {
		switch {
		case f.stored == nil && f.stream != nil:
			return p.writeStream(f, buffer)
		case f.stored != nil && f.flags&openAppend != 0 && !f.openedToAppend && !lowlevel.FS.IsSpecial(f.stored):
			return f.stored.Append(buffer)
		}
		return f.content.Write(buffer)
	})
}

// writeStream waits for room itself, so that a signal can end the wait.
func (p *Process) writeStream(f *file, buffer []byte) (done int, err error) {
	for done < len(buffer) && err == nil {
		switch room, changed := f.stream.PollWrite(); {
		case room > 0:
			var count int
			count, err = f.stream.Write(buffer[done:][:min(room, len(buffer)-done)])
			done += count
		case f.flags&openNonblocking != 0:
			err = syscall.EAGAIN
		default:
			err = p.Wait(Forever, changed)
		}
	}
	return done, err
}

func (p *Process) readAt(a arguments) error {
	f, err := p.file(a.int(0))
	if err != nil {
		return err
	}
	source, ok := f.content.(io.ReaderAt)
	if !ok {
		return syscall.ESPIPE
	}
	return p.transfer(a, a.pointer(4), func(buffer []byte, done int) (int, error) {
		return source.ReadAt(buffer, a.long(3)+int64(done))
	})
}

func (p *Process) writeAt(a arguments) error {
	f, err := p.file(a.int(0))
	if err != nil {
		return err
	}
	if f.stored == nil {
		return syscall.ESPIPE
	}
	return p.transfer(a, a.pointer(4), func(buffer []byte, done int) (int, error) {
		return f.stored.WriteAt(buffer, a.long(3)+int64(done))
	})
}

func (p *Process) seek(a arguments) error {
	f, err := p.file(a.int(0))
	if err != nil {
		return err
	}
	if f.directory != nil && a.int(2) == io.SeekStart && a.long(1) >= 0 {
		f.directory.position = int(a.long(1))
		p.setLong(a.pointer(3), a.long(1))
		return nil
	}
	seeker, ok := f.content.(io.Seeker)
	if !ok || f.stored != nil && lowlevel.FS.IsSpecial(f.stored) {
		return syscall.ESPIPE
	}
	offset, err := seeker.Seek(a.long(1), a.int(2))
	p.setLong(a.pointer(3), offset)
	return err
}

func (p *Process) sync(a arguments) error {
	stored, err := p.storedFile(a.int(0))
	if err != nil {
		return err
	}
	if err := stored.Flush(); err != nil {
		return err
	}
	return p.FS.Sync()
}

func (p *Process) syncData(a arguments) (int, error) { return 0, p.sync(a) }

func (p *Process) truncate(a arguments) (int, error) {
	return 0, p.change(atWorkingDirectory, p.text(a.pointer(0)), func(name string) error {
		return p.FS.Truncate(name, a.long(1))
	})
}

func (p *Process) truncateDescriptor(a arguments) (int, error) {
	stored, err := p.storedFile(a.int(0))
	if err != nil {
		return 0, err
	}
	return 0, stored.Truncate(a.long(1))
}

func (p *Process) allocate(a arguments) (int, error) {
	stored, err := p.storedFile(a.int(0))
	if err != nil {
		return 0, err
	}
	if a.int(1) != 0 {
		return 0, syscall.EOPNOTSUPP
	}
	return 0, stored.Allocate(a.long(2), a.long(3), false)
}

// advise is posix_fadvise, whose advice a system is free to pass over.
func (p *Process) advise(a arguments) (int, error) {
	_, err := p.file(a.int(0))
	return 0, err
}
