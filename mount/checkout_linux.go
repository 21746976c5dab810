package mount

import (
	"errors"
	"os"
	"syscall"

	"github.com/computerfs/computerfs/internal/host/fusedevice"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// TableEntry returns how to name a mount of root, so that [Locate] knows it.
func (internals) TableEntry(view *sqlfs.FS, root string) (source, kind string) {
	return tableSource(lowlevel.FS.StorePath(view), root), subtype
}

// ServeCheckout serves the copy of a checkout to a program that works in it.
//
// newCreditor is given the mount's own view, before the first request. Nothing is withheld from git
// here, and nothing that is written becomes trusted, since the program is the agent and not the person.
func (internals) ServeCheckout(view *sqlfs.FS, checkout wiring.Checkout, newCreditor func(watched *sqlfs.FS) creditor,
) (*Server, error) {
	files, err := newFileSystem(view, checkout.Root, owner{uid: uint32(os.Geteuid()), gid: uint32(os.Getegid())})
	if err != nil {
		return nil, errors.Join(err, syscall.Close(checkout.Device))
	}
	files.onChange = checkout.OnChange
	credited := &creditedFiles{RawFileSystem: files, handles: &files.handles, credit: newCreditor(files.view)}
	files.viewOf = credited.viewOf
	connection, err := fusedevice.NewConnection(checkout.Device, credited, protocolOptions(), files.locks.procDir)
	if err != nil {
		return nil, errors.Join(err, files.close())
	}
	widenReadAhead(checkout.Dir)
	return serve(files, connection, checkout.Dir, func() error { return nil }), nil
}
