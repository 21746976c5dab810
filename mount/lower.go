package mount

import (
	"time"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// A view with a lower layer shows files of the host among the stored ones. The store treats them as its
// own, with one difference: nothing announces the host's changes. So the kernel keeps only for
// unstoredTimeout what the host could change: its files' attributes, any absent name, and any listing.
// It keeps content until an answer shows that the file has changed.

func (f *fileSystem) absenceTimeout() time.Duration {
	if f.hasLower {
		return unstoredTimeout
	}
	return absentTimeout
}

// expireListing sees that the kernel soon forgets a listing that it is being given.
func (f *fileSystem) expireListing(dir nodeID, known *node) {
	if !f.hasLower || known.expiring.Swap(true) {
		return
	}
	time.AfterFunc(unstoredTimeout, func() {
		known.expiring.Store(false)
		f.dropPages(dir)
	})
}

// noticeHostChange drops the content of a host's file that is not as the kernel was last told. The
// caller is answering a lookup, a stat or an open, so the program that waits holds none of its pages.
func (f *fileSystem) noticeHostChange(id nodeID, attr *sqlfs.Attr) {
	if !lowlevel.FS.OnHost(attr) || attr.Mode.IsDir() {
		return
	}
	now := hostVersion{attr.Size, attr.Mtime.UnixNano(), attr.Ctime.UnixNano(), lowlevel.FS.Serial(attr)}
	changed := false
	f.ledger.with(id, func(known *node) {
		changed = known.onHost != nil && *known.onHost != now
		known.onHost = &now
	})
	if changed {
		f.dropPages(id)
	}
}

// hostVersion tells one content of a host's file from another.
type hostVersion struct {
	size, mtime, ctime int64
	serial             uint64
}

// noticeAtOpen lets a program that opens a host's file read it as it is now.
func (f *fileSystem) noticeAtOpen(id nodeID, file *sqlfs.File) {
	if !f.hasLower {
		return
	}
	if attr, err := file.Stat(); err == nil {
		f.noticeHostChange(id, &attr)
	}
}

// shownNumber returns the inode number that programs see of a directory which the kernel holds.
func (f *fileSystem) shownNumber(dir nodeID) uint64 {
	number := uint64(f.ino(dir))
	if f.hasLower {
		f.ledger.with(dir, func(known *node) {
			if known.last != nil {
				number = lowlevel.FS.Serial(known.last)
			}
		})
	}
	return number
}
