package mount

import (
	"errors"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// storeFlags are the open flags that concern the store. O_APPEND is decided at each write.
const storeFlags = syscall.O_ACCMODE | syscall.O_TRUNC | syscall.O_EXCL

// handle is an open file.
type handle struct {
	file *sqlfs.File
	node *node
	// mapper is the view that opened the file, if it did so in a way that lets it write through a mapping.
	mapper *sqlfs.FS
	// direct is set if reads and writes bypass the kernel's cache.
	direct bool
	// unflushed is set if a close is not counted on to commit, so each write commits at once.
	unflushed bool
	// closesSilently is set if the kernel will not tell us of a close. lastTaker then serves [fileSystem.takerOf].
	closesSilently bool
	lastTaker      atomic.Pointer[knownTaker]
	// judged, unless it is nil, is all that a reader gets. See [gitGuard].
	judged []byte
	// dirty is set by the first change.
	dirty  atomic.Bool
	writes atomic.Int64
}

func (f *fileSystem) Open(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	judged, code := f.admit(in)
	if !code.Ok() {
		return code
	}
	view := f.view
	if in.Flags&(syscall.O_ACCMODE|syscall.O_TRUNC) != syscall.O_RDONLY {
		view = f.viewFor(in.Pid)
	}
	file, err := lowlevel.FS.Inodes(view).Open(f.ino(in.NodeId), int(in.Flags&storeFlags&^syscall.O_EXCL))
	if err != nil {
		f.ledger.with(in.NodeId, func(known *node) { known.persons.Store(false) }) // it was not emptied after all
		return f.nodeStatus(in.Pid, err)
	}
	if openClearsSetID(in) {
		if err := f.clearSetID(in.NodeId, file); err != nil {
			return status(errors.Join(err, file.Close()))
		}
	}
	f.noticeAtOpen(in.NodeId, file)
	f.answerOpen(view, in.NodeId, file, in.Flags, in.Flags&syscall.O_TRUNC != 0, out)
	if judged != nil {
		f.handles.find(out.Fh).judged = judged
		out.OpenFlags = out.OpenFlags&^fuse.FOPEN_KEEP_CACHE | fuse.FOPEN_DIRECT_IO
	}
	return fuse.OK
}

func (f *fileSystem) Create(_ <-chan struct{}, in *fuse.CreateIn, name string, out *fuse.CreateOut) fuse.Status {
	round := f.ledger.round.Load()
	made := f.newNode(&in.InHeader, sqlfs.TypeRegular|sqlfs.Mode(in.Mode).Perm())
	flag := int(in.Flags&storeFlags) | syscall.O_EXCL
	view := f.viewFor(in.Pid)
	file, err := lowlevel.FS.Inodes(view).Create(f.ino(in.NodeId), name, made, flag)
	if status(err) == fuse.Status(syscall.EEXIST) && in.Flags&syscall.O_EXCL == 0 {
		// Another writer has just taken the name. The kernel must look again, and check what it finds.
		return fuse.Status(syscall.ESTALE)
	}
	if err != nil {
		return status(err)
	}
	attr, err := file.Stat()
	if err != nil {
		return status(errors.Join(err, file.Close()))
	}
	f.answerEntry(place{in.NodeId, name}, &attr, round, &out.EntryOut)
	f.madeByPerson(out.NodeId)
	f.answerOpen(view, out.NodeId, file, in.Flags, true, &out.OpenOut)
	return fuse.OK
}

// answerOpen chooses how the kernel treats an open file. changed says that opening it was a change.
func (f *fileSystem) answerOpen(view *sqlfs.FS, id nodeID, file *sqlfs.File, flags uint32, changed bool,
	out *fuse.OpenOut,
) {
	access, appends := flags&syscall.O_ACCMODE, flags&syscall.O_APPEND != 0
	known := f.ledger.find(id)
	// A shell's >> closes twice for one write. If the file is used so, a commit at the write is the cheaper.
	appendsOnce := access == syscall.O_WRONLY && appends && known.writtenOnce.Load() && !f.mayMatter(id)
	opened := &handle{
		file: file, node: known,
		// The kernel would place an append by a size that may be old. And a file opened only for
		// writing gains nothing from the cache, which costs requests and a copy.
		direct:    access == syscall.O_WRONLY || access == syscall.O_RDWR && appends,
		unflushed: !f.commitsLater && !changed && (access == syscall.O_RDONLY || appendsOnce),
	}
	opened.closesSilently = (opened.unflushed || f.commitsLater) && !f.hasRecordLocks(id)
	if f.viewOf != nil && access == syscall.O_RDWR {
		opened.mapper = view
		f.countMapper(opened, 1)
	}
	opened.dirty.Store(changed)
	out.Fh = f.handles.add(opened)
	if !lowlevel.FS.Unstored(f.ino(id)) {
		out.OpenFlags |= fuse.FOPEN_KEEP_CACHE
	}
	if opened.direct {
		out.OpenFlags |= fuse.FOPEN_DIRECT_IO
	}
	if opened.closesSilently {
		out.OpenFlags |= fuse.FOPEN_NOFLUSH
	}
}

// noteWrite sees to it that a change made through a handle is committed before close returns.
func (f *fileSystem) noteWrite(written *handle) error {
	written.node.writtenOnce.Store(written.writes.Add(1) == 1)
	if written.unflushed {
		return written.file.Flush()
	}
	written.dirty.Store(true)
	return nil
}

func (f *fileSystem) Flush(_ <-chan struct{}, in *fuse.FlushIn) fuse.Status {
	f.unlockProcess(in)
	closing := f.handles.find(in.Fh)
	// It stays dirty, since each copy of a descriptor is flushed, and any may be the one that is checked.
	if !closing.dirty.Load() {
		return fuse.OK
	}
	f.acceptIfPersons(in.NodeId, false)
	return status(closing.file.Flush())
}

func (f *fileSystem) Fsync(_ <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	return status(errors.Join(f.handles.find(in.Fh).file.Flush(), f.view.Sync()))
}

func (f *fileSystem) Release(_ <-chan struct{}, in *fuse.ReleaseIn) {
	f.unlockHandle(in)
	if closing := f.handles.find(in.Fh); closing != nil && closing.mapper != nil {
		f.countMapper(closing, -1)
	}
	f.handles.close(in.Fh)
}

// handleTable numbers the open files.
type handleTable struct {
	mutex   sync.RWMutex // guards the rest
	handles map[uint64]*handle
	last    uint64
}

func (t *handleTable) add(opened *handle) uint64 {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.handles == nil {
		t.handles = map[uint64]*handle{}
	}
	t.last++
	t.handles[t.last] = opened
	return t.last
}

func (t *handleTable) find(number uint64) *handle {
	t.mutex.RLock()
	defer t.mutex.RUnlock()
	return t.handles[number]
}

func (t *handleTable) close(number uint64) {
	t.mutex.Lock()
	opened := t.handles[number]
	delete(t.handles, number)
	t.mutex.Unlock()
	if opened != nil {
		_ = opened.file.Close() // nobody waits for the answer; Flush gave it
	}
}

func (t *handleTable) closeAll() (err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, opened := range t.handles {
		err = errors.Join(err, opened.file.Close())
	}
	clear(t.handles)
	return err
}
