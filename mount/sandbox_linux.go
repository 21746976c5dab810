package mount

import (
	"errors"
	"syscall"

	"github.com/computerfs/computerfs/internal/host/fusedevice"
	"github.com/computerfs/computerfs/sqlfs"
)

// ServeSandbox serves the whole of a view on a FUSE descriptor that the caller has mounted in a
// user namespace of its own, and takes the descriptor over. dir leads to the mount from here.
//
// Every file shows as owned by the namespace's root, its only user. Symbolic links cannot be read
// until isolated reports true, so that none leads the program that builds the sandbox to a host file.
func (internals) ServeSandbox(view *sqlfs.FS, descriptor int, dir string, isolated func() bool) (*Server, error) {
	files, err := newFileSystem(view, "/", owner{ownsAll: true})
	if err != nil {
		return nil, errors.Join(err, syscall.Close(descriptor))
	}
	files.mayReadLinks = isolated
	connection, err := fusedevice.NewConnection(descriptor, files, protocolOptions())
	if err != nil {
		return nil, errors.Join(err, files.close())
	}
	return serve(files, connection, dir, func() error { return nil }), nil
}
