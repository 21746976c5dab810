package emscripten

import (
	"math"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/sqlfs"
)

const blockSize = 4096

func (p *Process) lookUp(descriptor int, name string, flags int) (sqlfs.Attr, error) {
	if name == "" && flags&atEmptyPath != 0 {
		f, err := p.file(descriptor)
		if err != nil {
			return sqlfs.Attr{}, err
		}
		return f.stat()
	}
	at, err := p.resolve(descriptor, name)
	switch {
	case err != nil:
		return sqlfs.Attr{}, err
	case at.tree != nil:
		return at.statTree()
	case flags&atNoFollow != 0:
		return p.statLinkOrAboveTree(at.path)
	}
	return p.FS.Stat(at.path)
}

func (p *Process) stat(a arguments) (int, error) {
	return 0, p.fillStat(atWorkingDirectory, p.text(a.pointer(0)), 0, a.pointer(1))
}

func (p *Process) statLink(a arguments) (int, error) {
	return 0, p.fillStat(atWorkingDirectory, p.text(a.pointer(0)), atNoFollow, a.pointer(1))
}

func (p *Process) statDescriptor(a arguments) (int, error) {
	return 0, p.fillStat(a.int(0), "", atEmptyPath, a.pointer(1))
}

func (p *Process) statAt(a arguments) (int, error) {
	return 0, p.fillStat(a.int(0), p.text(a.pointer(1)), a.int(3), a.pointer(2))
}

func (p *Process) fillStat(descriptor int, name string, flags int, at uint32) error {
	const device = 1
	attr, err := p.lookUp(descriptor, name, flags)
	if err != nil {
		return err
	}
	for i, value := range [...]uint32{device, uint32(attr.Mode), attr.Links, attr.UID, attr.GID, attr.Rdev} {
		p.setWord(at+uint32(4*i), int(value))
	}
	p.setLong(at+24, attr.Size)
	p.setWord(at+32, blockSize)
	p.setWord(at+36, int(min(attr.Blocks, math.MaxInt32)))
	for i, moment := range [...]time.Time{attr.Atime, attr.Mtime, attr.Ctime} {
		if moment.IsZero() {
			moment = p.started
		}
		p.setLong(at+40+uint32(16*i), moment.Unix())
		p.setWord(at+48+uint32(16*i), moment.Nanosecond())
	}
	p.setLong(at+88, int64(attr.Ino))
	return nil
}

// accessAt answers for root, who may do all but run a file that nobody may run.
func (p *Process) accessAt(a arguments) (int, error) {
	const toRun, toWrite = 1, 2
	name := p.text(a.pointer(1))
	attr, err := p.lookUp(a.int(0), name, a.int(3))
	switch {
	case err != nil:
		return 0, err
	case a.int(2)&toRun != 0 && !attr.Mode.IsDir() && attr.Mode&0o111 == 0:
		return 0, syscall.EACCES
	case a.int(2)&toWrite != 0:
		return 0, p.change(a.int(0), name, func(string) error { return nil })
	}
	return 0, nil
}

func (p *Process) statFS(a arguments) (int, error) {
	const size = 88
	usage, err := p.FS.Usage()
	if err != nil {
		return 0, err
	}
	at := a.pointer(2)
	clear(p.Bytes(at, size))
	free := max(0, usage.Quota-usage.Used+usage.Reclaimable) / blockSize
	p.setWord(at+4, blockSize)
	for i, value := range [...]int64{usage.Quota / blockSize, free, free, usage.Inodes + free, free} {
		p.setLong(at+8+uint32(8*i), value)
	}
	p.setWord(at+56, sqlfs.MaxName)
	p.setWord(at+60, blockSize)
	return 0, nil
}

// setAttributes takes an empty name, with atEmptyPath, for the descriptor's own file.
func (p *Process) setAttributes(descriptor int, name string, flags int, change sqlfs.AttrChange) error {
	if name == "" && flags&atEmptyPath != 0 {
		stored, err := p.storedFile(descriptor)
		if err != nil {
			return err
		}
		return stored.Setattr(change)
	}
	return p.change(descriptor, name, func(name string) error {
		if flags&atNoFollow != 0 {
			return p.FS.Lsetattr(name, change)
		}
		return p.FS.Setattr(name, change)
	})
}

func newMode(mode int) sqlfs.AttrChange { return sqlfs.AttrChange{Perm: new(sqlfs.Mode(mode).Perm())} }

func (p *Process) chmod(a arguments) (int, error) {
	return 0, p.setAttributes(atWorkingDirectory, p.text(a.pointer(0)), 0, newMode(a.int(1)))
}

func (p *Process) chmodDescriptor(a arguments) (int, error) {
	return 0, p.setAttributes(a.int(0), "", atEmptyPath, newMode(a.int(1)))
}

func (p *Process) chmodAt(a arguments) (int, error) {
	name := p.text(a.pointer(1))
	if attr, err := p.lookUp(a.int(0), name, a.int(3)); err == nil && attr.Mode.IsSymlink() {
		return 0, syscall.EOPNOTSUPP
	}
	return 0, p.setAttributes(a.int(0), name, a.int(3), newMode(a.int(2)))
}

func newOwner(user, group int) (change sqlfs.AttrChange) {
	if user != -1 {
		change.UID = new(uint32(user))
	}
	if group != -1 {
		change.GID = new(uint32(group))
	}
	return change
}

func (p *Process) chownAt(a arguments) (int, error) {
	return 0, p.setAttributes(a.int(0), p.text(a.pointer(1)), a.int(4), newOwner(a.int(2), a.int(3)))
}

func (p *Process) chownDescriptor(a arguments) (int, error) {
	return 0, p.setAttributes(a.int(0), "", atEmptyPath, newOwner(a.int(1), a.int(2)))
}

func (p *Process) setTimesAt(a arguments) (int, error) {
	const useNow, leaveAlone = 1<<30 - 1, 1<<30 - 2
	moment := func(offset uint32) *time.Time {
		at := a.pointer(2) + offset
		switch {
		case a.pointer(2) == 0 || p.Word(at+8) == useNow:
			return new(time.Now())
		case p.Word(at+8) == leaveAlone:
			return nil
		}
		return new(time.Unix(p.long(at), int64(p.Word(at+8))))
	}
	change := sqlfs.AttrChange{Atime: moment(0), Mtime: moment(16)}
	if a.pointer(1) == 0 {
		return 0, p.setAttributes(a.int(0), "", atEmptyPath, change)
	}
	return 0, p.setAttributes(a.int(0), p.text(a.pointer(1)), a.int(3), change)
}

// requestTimes takes a descriptor, a path, flags, and the seconds and nanoseconds of two times.
func (p *Process) requestTimes(f Fields) ([]int64, error) {
	change := sqlfs.AttrChange{
		Atime: new(time.Unix(f.Long(3), f.Long(4))), Mtime: new(time.Unix(f.Long(5), f.Long(6))),
	}
	return nil, p.setAttributes(f.Int(0), f.Text(1), f.Int(2), change)
}
