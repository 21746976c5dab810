package mount

import (
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// A file can be replaced between the request that finds it and the one that uses it. ESTALE makes the
// kernel walk the path again, but only once. So what that caller finds next is pinned for pinTime,
// and outlives its name as on a disk. Pinning all that is found would slow every lookup and removal.
const pinTime = time.Second

// nodeStatus is status for a request about a file that the kernel has found already.
func (f *fileSystem) nodeStatus(caller uint32, err error) fuse.Status {
	if code := status(err); code != fuse.ENOENT {
		return code
	}
	since := f.ledger.now()
	f.retrying.Store(caller, since)
	time.AfterFunc(pinTime, func() { f.retrying.CompareAndDelete(caller, since) })
	return fuse.Status(syscall.ESTALE)
}

// lookup finds a name for a caller. The target is that of a pinned symbolic link, or "".
func (f *fileSystem) lookup(caller uint32, at place) (attr sqlfs.Attr, target string, err error) {
	_, retrying := f.retrying.Load(caller)
	for {
		attr, err = lowlevel.FS.Inodes(f.view).Lookup(f.ino(at.dir), at.name)
		if err != nil || !retrying || lowlevel.FS.Unstored(attr.Ino) {
			return attr, "", err
		}
		if attr.Mode.IsSymlink() {
			target, err = lowlevel.FS.Inodes(f.view).Readlink(attr.Ino)
		} else if attr.Mode.IsRegular() {
			err = f.pin(attr.Ino)
		}
		if status(err) != fuse.ENOENT {
			return attr, target, err
		}
	}
}

func (f *fileSystem) pin(ino sqlfs.Ino) error {
	file, err := lowlevel.FS.Inodes(f.view).Open(ino, syscall.O_RDONLY)
	if err == nil {
		number := f.handles.add(&handle{file: file})
		time.AfterFunc(pinTime, func() { f.handles.close(number) })
	}
	return err
}
