package sqlfs

import (
	"github.com/computerfs/computerfs/internal/host/sidefile"
	"github.com/computerfs/computerfs/internal/wiring"
)

// recordLease is one program's right to hold fcntl locks on a file. It is the lease that a mount takes
// for its own programs: see mount/lock_table.go. It belongs to one goroutine.
type recordLease struct {
	store  *Store
	lease  sidefile.Lease
	holder *sidefile.Holder
	mode   wiring.LockMode
}

// RecordLease returns a lease on the file that is not yet held. It outlives f: the caller must unlock it.
func (internals) RecordLease(f *File) *recordLease {
	lease := sidefile.Lease{Ino: uint64(f.ino), Records: true}
	return &recordLease{store: f.view.store, lease: lease, holder: f.view.leaseHolder()}
}

// Set changes the mode, and reports whether it could. It waits only for mounts to give up a lease that
// they do not need. It commits before it lets go, so that the next holder sees all that was written.
func (r *recordLease) Set(mode wiring.LockMode) (taken bool, err error) {
	if mode == r.mode {
		return true, nil
	}
	if mode < r.mode {
		_ = r.store.flush() // its writers are told of a failure
		r.holder.Lower(r.lease, mode)
		r.mode = mode
		return true, nil
	}
	try := func() bool {
		taken, err = r.holder.Take(r.lease, mode)
		return taken || err != nil
	}
	if !try() {
		defer r.holder.Want(r.lease)()
		r.holder.Ask(try)
	}
	if taken {
		r.mode = mode
	}
	return taken, err
}

// Released returns a channel that is closed when the lease may have come free. Get it before trying.
func (r *recordLease) Released() <-chan struct{} { return r.holder.Released() }
