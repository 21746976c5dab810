package mount

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// fileSystem answers FUSE requests. Those it leaves to the embedded default get ENOSYS, after which
// the kernel does the work itself: access checks and statx.
//
// Only a wait for a lock honours an interrupt: the rest are short, and Go's preemption signal would send many.
type fileSystem struct {
	fuse.RawFileSystem

	view      *sqlfs.FS
	stopWatch func()
	// hasLower says that the view shows files of the host too. See lower.go.
	hasLower bool
	// kernel is nil until the connection is up.
	kernel atomic.Pointer[kernel]

	// The root follows its path, so that the mount outlives a script that replaces the directory.
	rootPath string
	root     atomic.Uint64

	owner        owner
	mayReadLinks func() bool
	// guard is nil in a machine, whose programs are scripts. rootMayMatter is set if the root lies in a .git.
	guard         *gitGuard
	rootMayMatter bool
	// These are a machine's. See ServeSandbox.
	viewOf       func(thread uint32) *sqlfs.FS
	onChange     func(paths func() []string)
	commitsLater bool
	fixed        fixedNames

	ledger  ledger
	handles handleTable
	cursors cursorTable
	locks   lockTable
	// retrying holds the threads that were lately told ESTALE, and when.
	retrying sync.Map
}

// kernel is the other side of a mount.
type kernel interface {
	// Serve passes requests to the fileSystem until the mount has gone.
	Serve()
	InodeNotify(id nodeID, offset, length int64) fuse.Status
	EntryNotify(dir nodeID, name string) fuse.Status
}

func newFileSystem(view *sqlfs.FS, rootPath string, owner owner) (*fileSystem, error) {
	f := &fileSystem{
		RawFileSystem: fuse.NewDefaultRawFileSystem(), rootPath: rootPath, owner: owner,
		mayReadLinks: func() bool { return true }, hasLower: lowlevel.FS.HasLower(view),
	}
	var err error
	if f.view, f.stopWatch, err = lowlevel.FS.Watch(view, f.invalidate); err != nil {
		return nil, err
	}
	root, err := f.view.Stat(rootPath)
	if err == nil && !root.Mode.IsDir() {
		err = syscall.ENOTDIR
	}
	if err != nil {
		f.stopWatch()
		return nil, fmt.Errorf("%s in the workspace: %w", rootPath, sqlfs.Errno(err))
	}
	f.root.Store(uint64(root.Ino))
	f.ledger.init()
	f.locks.init(lowlevel.FS.LeaseHolder(f.view))
	return f, nil
}

func (f *fileSystem) String() string { return subtype }

// close saves everything. The kernel does not always release its files before it lets go.
func (f *fileSystem) close() error {
	defer f.stopWatch()
	f.closeLocks()
	return errors.Join(f.handles.closeAll(), f.view.Flush())
}

// viewFor returns the view that a thread's changes are made through.
func (f *fileSystem) viewFor(thread uint32) *sqlfs.FS {
	if f.viewOf == nil {
		return f.view
	}
	return cmp.Or(f.viewOf(thread), f.view)
}

// nodeID is the kernel's name for a file: its inode number, except that the mount's root is 1.
type nodeID = uint64

func (f *fileSystem) ino(node nodeID) sqlfs.Ino {
	if node == fuse.FUSE_ROOT_ID {
		return sqlfs.Ino(f.root.Load())
	}
	return sqlfs.Ino(node)
}

// node returns 0, which names nothing, for the workspace's "/" if that is above the mount's root.
func (f *fileSystem) node(ino sqlfs.Ino) nodeID {
	switch uint64(ino) {
	case f.root.Load():
		return fuse.FUSE_ROOT_ID
	case fuse.FUSE_ROOT_ID:
		return 0
	}
	return nodeID(ino)
}

func status(err error) fuse.Status { return fuse.Status(sqlfs.Errno(err)) }

func (f *fileSystem) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	const (
		blockSize = 4096
		// There is no limit on files but the space that their rows take.
		bytesPerFile = 256
	)
	usage, err := f.view.Usage()
	if err != nil {
		return status(err)
	}
	free := uint64(max(0, usage.Quota-usage.Used+usage.Reclaimable))
	*out = fuse.StatfsOut{
		Bsize: blockSize, Frsize: blockSize, NameLen: sqlfs.MaxName,
		Blocks: uint64(usage.Quota) / blockSize, Bfree: free / blockSize, Bavail: free / blockSize,
		Files: uint64(usage.Inodes) + free/bytesPerFile, Ffree: free / bytesPerFile,
	}
	return fuse.OK
}
