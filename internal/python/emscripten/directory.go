package emscripten

import (
	"slices"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
)

// directory is an open one. Its entries are read at the first call, and again after a seek to the start.
type directory struct {
	// view follows a stored directory through renames. One of a tree has a place instead.
	view     *sqlfs.FS
	place    place
	entries  []sqlfs.Entry
	position int
}

func (d *directory) path() (string, error) {
	if d.view == nil {
		return d.place.path, nil
	}
	return d.view.Getwd()
}

func (d *directory) list() ([]sqlfs.Entry, error) {
	if d.view == nil {
		return d.place.listTree()
	}
	return d.view.ReadDir(".")
}

func (p *Process) directory(number int) (*directory, error) {
	f, err := p.file(number)
	if err != nil {
		return nil, err
	}
	if f.directory == nil {
		return nil, syscall.ENOTDIR
	}
	return f.directory, nil
}

func (p *Process) readDirectory(a arguments) (int, error) {
	const nameOffset = 19
	d, err := p.directory(a.int(0))
	if err == nil && d.position == 0 {
		d.entries, err = d.list()
		dot := sqlfs.Attr{Ino: 1, Mode: sqlfs.TypeDir}
		d.entries = slices.Insert(d.entries, 0, sqlfs.Entry{Name: ".", Attr: dot}, sqlfs.Entry{Name: "..", Attr: dot})
	}
	if err != nil {
		return 0, err
	}
	filled := 0
	for ; d.position < len(d.entries); d.position++ {
		entry := d.entries[d.position]
		size := (nameOffset + len(entry.Name) + 1 + 7) &^ 7
		if filled+size > a.int(2) {
			break
		}
		at := a.pointer(1) + uint32(filled)
		p.setLong(at, int64(entry.Ino))
		p.setLong(at+8, int64(d.position+1))
		p.setShort(at+16, size)
		p.setShort(at+18, int(entry.Mode.Type()>>12))
		p.setText(at+nameOffset, entry.Name)
		filled += size
	}
	return filled, nil
}

func (p *Process) workingDirectory(a arguments) (int, error) {
	name, err := p.FS.Getwd()
	if err != nil {
		return 0, err
	}
	if len(name) >= a.int(1) {
		return 0, syscall.ERANGE
	}
	p.setText(a.pointer(0), name)
	return len(name) + 1, nil
}

func (p *Process) chdir(a arguments) (int, error) { return 0, p.enter(p.text(a.pointer(0))) }

func (p *Process) chdirDescriptor(a arguments) (int, error) {
	at, err := p.resolve(a.int(0), ".")
	if err != nil {
		return 0, err
	}
	return 0, p.enter(at.path)
}

func (p *Process) enter(name string) error {
	view, err := p.FS.Chdir(name)
	if err == nil {
		p.FS = view
	}
	return err
}

func (p *Process) umask(a arguments) (int, error) {
	old := p.FS.Umask()
	p.FS = p.FS.WithUmask(sqlfs.Mode(a.int(0)))
	return int(old), nil
}
