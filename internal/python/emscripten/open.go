package emscripten

import (
	"strconv"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
)

// The program's flags for open.
const (
	openReadOnly    = 0
	openWriteOnly   = 1
	openReadWrite   = 2
	openAccess      = 3
	openCreate      = 0o100
	openExclusive   = 0o200
	openTruncate    = 0o1000
	openAppend      = 0o2000
	openNonblocking = 0o4000
	openDirectory   = 0o200000
	openNoFollow    = 0o400000
	openCloseOnExec = 0o2000000
	openUnnamed     = 0o20000000
)

func hostFlags(flags int) int {
	translated := flags & openAccess
	for _, pair := range [...][2]int{
		{openCreate, syscall.O_CREAT}, {openExclusive, syscall.O_EXCL}, {openTruncate, syscall.O_TRUNC},
		{openAppend, syscall.O_APPEND}, {openDirectory, syscall.O_DIRECTORY}, {openNoFollow, syscall.O_NOFOLLOW},
	} {
		if flags&pair[0] != 0 {
			translated |= pair[1]
		}
	}
	return translated
}

func (p *Process) openAt(a arguments) (int, error) {
	flags := a.int(2)
	at, err := p.resolve(a.int(0), p.text(a.pointer(1)))
	if err != nil {
		return 0, err
	}
	if flags&openUnnamed != 0 {
		return 0, syscall.EOPNOTSUPP
	}
	if own, ok := p.descriptors[descriptorNamed(at.path)]; ok {
		return p.install(own.file.retain(), 0, flags&openCloseOnExec != 0)
	}
	var f *file
	if at.tree != nil {
		f, err = at.openTree(flags)
	} else {
		f, err = p.openStored(at.path, flags, sqlfs.Mode(p.Word(a.pointer(3))).Perm())
	}
	if err != nil {
		return 0, err
	}
	f.flags = flags & (openAccess | openAppend | openNonblocking)
	return p.install(f.retain(), 0, flags&openCloseOnExec != 0)
}

// descriptorNamed returns the descriptor that a path such as /dev/stdout stands for, or -1. The shell's
// /dev knows only those that the program started with.
func descriptorNamed(name string) int {
	switch name {
	case "/dev/stdin":
		return 0
	case "/dev/stdout":
		return 1
	case "/dev/stderr":
		return 2
	}
	digits, found := strings.CutPrefix(name, "/dev/fd/")
	if !found {
		return -1
	}
	if number, err := strconv.Atoi(digits); err == nil {
		return number
	}
	return -1
}

func (p *Process) openStored(name string, flags int, perm sqlfs.Mode) (*file, error) {
	stored, err := p.FS.OpenFile(name, hostFlags(flags), perm)
	if err != nil {
		return nil, err
	}
	f := &file{content: stored, stored: stored, openedToAppend: flags&openAppend != 0}
	attr, err := stored.Stat()
	if err == nil && attr.Mode.IsDir() {
		f.directory = &directory{}
		f.directory.view, err = p.FS.Chdir(name)
	}
	if err != nil {
		_ = stored.Close() // it was not written to
		return nil, err
	}
	return f, nil
}
