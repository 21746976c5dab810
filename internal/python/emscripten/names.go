package emscripten

import (
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
)

func (p *Process) mkdirAt(a arguments) (int, error) {
	return 0, p.change(a.int(0), p.text(a.pointer(1)), func(name string) error {
		return p.FS.Mkdir(name, sqlfs.Mode(a.int(2)).Perm())
	})
}

func (p *Process) mknodAt(a arguments) (int, error) {
	return 0, p.makeNode(a.int(0), p.text(a.pointer(1)), a.int(2), a.int(3))
}

// requestNode takes a descriptor, a path and a mode.
func (p *Process) requestNode(f Fields) ([]int64, error) {
	return nil, p.makeNode(f.Int(0), f.Text(1), f.Int(2), 0)
}

func (p *Process) makeNode(descriptor int, name string, mode, device int) error {
	return p.change(descriptor, name, func(name string) error {
		return p.FS.Mknod(name, sqlfs.Mode(mode), uint32(device))
	})
}

func (p *Process) rmdir(a arguments) (int, error) {
	return 0, p.change(atWorkingDirectory, p.text(a.pointer(0)), p.FS.Rmdir)
}

func (p *Process) unlinkAt(a arguments) (int, error) {
	remove := p.FS.Unlink
	if a.int(2)&atRemoveDirectory != 0 {
		remove = p.FS.Rmdir
	}
	return 0, p.change(a.int(0), p.text(a.pointer(1)), remove)
}

func (p *Process) renameAt(a arguments) (int, error) {
	return 0, p.change(a.int(0), p.text(a.pointer(1)), func(from string) error {
		return p.change(a.int(2), p.text(a.pointer(3)), func(to string) error { return p.FS.Rename(from, to) })
	})
}

// requestLink takes a descriptor and a path for the file, the same for its new name, and flags.
func (p *Process) requestLink(f Fields) ([]int64, error) {
	return nil, p.change(f.Int(0), f.Text(1), func(existing string) (err error) {
		if f.Int(4)&atNoFollow == 0 {
			if existing, err = p.FS.RealPath(existing, sqlfs.MissingNone); err != nil {
				return err
			}
		}
		return p.change(f.Int(2), f.Text(3), func(name string) error { return p.FS.Link(existing, name) })
	})
}

func (p *Process) symlinkAt(a arguments) (int, error) {
	return 0, p.change(a.int(1), p.text(a.pointer(2)), func(name string) error {
		return p.FS.Symlink(p.text(a.pointer(0)), name)
	})
}

func (p *Process) readLinkAt(a arguments) (int, error) {
	at, err := p.resolve(a.int(0), p.text(a.pointer(1)))
	if err != nil {
		return 0, err
	}
	if at.tree != nil {
		if _, err := at.statTree(); err != nil {
			return 0, err
		}
		return 0, syscall.EINVAL
	}
	target, err := p.FS.Readlink(at.path)
	return copy(p.Bytes(a.pointer(2), a.pointer(3)), target), err
}
