package bash

import (
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
	"github.com/computerfs/computerfs/sqlfs"
)

// Descriptor returns the workspace's file behind one of the program's descriptors, which is nil for
// a pipe or a device.
func (l *launch) Descriptor(number int) (*sqlfs.File, error) {
	file := l.files.Get(number)
	if file == nil {
		return nil, syscall.EBADF
	}
	return file.Workspace(), nil
}

// RunWith is Run for a program that inherits file, at the lowest free descriptor. It takes the file
// over, which stays open until the program and all that inherit from it have closed it.
func (l *launch) RunWith(file *sqlfs.File, call command.Call) (int, error) {
	files := l.files.Clone()
	defer files.Close()
	number := files.Free(3, 1)
	if number < 0 {
		_ = file.Close() // nothing was written
		return command.StatusCannotRun, syscall.EMFILE
	}
	files.Set(number, stream.Stored(file))
	parent := *l
	parent.files = &files
	return parent.Run(call)
}
