package mount

import (
	"sync"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// creditor returns the view, from ActFor, through which a thread's next change is to be made. The
// command behind it must not end until done is called. A nil view stands for the mount's own.
type creditor = func(thread uint32) (view *sqlfs.FS, done func())

// creditedFiles asks a creditor before each request that may change something. Unlike in a machine, a
// command can end while its processes go on, so a write is the work of whoever makes it, and not of
// whoever opened the file.
type creditedFiles struct {
	fuse.RawFileSystem
	handles *handleTable
	credit  creditor
	// views has the view of each thread that is waiting for such a request.
	views sync.Map
}

func (c *creditedFiles) viewOf(thread uint32) *sqlfs.FS {
	found, _ := c.views.Load(thread)
	view, _ := found.(*sqlfs.FS)
	return view
}

func (c *creditedFiles) begin(thread uint32) (end func()) {
	view, done := c.credit(thread)
	c.views.Store(thread, view)
	return func() {
		c.views.Delete(thread)
		done()
	}
}

// beginOn is begin for a change to an open file.
func (c *creditedFiles) beginOn(handle uint64, thread uint32) (end func()) {
	view, done := c.credit(thread)
	if view != nil {
		lowlevel.FS.PassFile(c.handles.find(handle).file, view)
	}
	return done
}

func (c *creditedFiles) Open(cancel <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	if in.Flags&(syscall.O_ACCMODE|syscall.O_TRUNC) != syscall.O_RDONLY {
		defer c.begin(in.Pid)()
	}
	return c.RawFileSystem.Open(cancel, in, out)
}

func (c *creditedFiles) Write(cancel <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	if in.WriteFlags&fuse.WRITE_CACHE == 0 { // the pages of a mapping name no process
		defer c.beginOn(in.Fh, in.Pid)()
	}
	return c.RawFileSystem.Write(cancel, in, data)
}

func (c *creditedFiles) Fallocate(cancel <-chan struct{}, in *fuse.FallocateIn) fuse.Status {
	defer c.beginOn(in.Fh, in.Pid)()
	return c.RawFileSystem.Fallocate(cancel, in)
}

func (c *creditedFiles) CopyFileRange(cancel <-chan struct{}, in *fuse.CopyFileRangeIn) (uint32, fuse.Status) {
	defer c.beginOn(in.FhOut, in.Pid)()
	return c.RawFileSystem.CopyFileRange(cancel, in)
}

func (c *creditedFiles) Create(cancel <-chan struct{}, in *fuse.CreateIn, name string, out *fuse.CreateOut,
) fuse.Status {
	defer c.begin(in.Pid)()
	return c.RawFileSystem.Create(cancel, in, name, out)
}

func (c *creditedFiles) Mkdir(cancel <-chan struct{}, in *fuse.MkdirIn, name string, out *fuse.EntryOut) fuse.Status {
	defer c.begin(in.Pid)()
	return c.RawFileSystem.Mkdir(cancel, in, name, out)
}

func (c *creditedFiles) Mknod(cancel <-chan struct{}, in *fuse.MknodIn, name string, out *fuse.EntryOut) fuse.Status {
	defer c.begin(in.Pid)()
	return c.RawFileSystem.Mknod(cancel, in, name, out)
}

func (c *creditedFiles) Symlink(cancel <-chan struct{}, in *fuse.InHeader, target, name string, out *fuse.EntryOut,
) fuse.Status {
	defer c.begin(in.Pid)()
	return c.RawFileSystem.Symlink(cancel, in, target, name, out)
}

func (c *creditedFiles) Link(cancel <-chan struct{}, in *fuse.LinkIn, name string, out *fuse.EntryOut) fuse.Status {
	defer c.begin(in.Pid)()
	return c.RawFileSystem.Link(cancel, in, name, out)
}

func (c *creditedFiles) Unlink(cancel <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	defer c.begin(in.Pid)()
	return c.RawFileSystem.Unlink(cancel, in, name)
}

func (c *creditedFiles) Rmdir(cancel <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	defer c.begin(in.Pid)()
	return c.RawFileSystem.Rmdir(cancel, in, name)
}

func (c *creditedFiles) Rename(cancel <-chan struct{}, in *fuse.RenameIn, from, to string) fuse.Status {
	defer c.begin(in.Pid)()
	return c.RawFileSystem.Rename(cancel, in, from, to)
}

func (c *creditedFiles) SetAttr(cancel <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	defer c.begin(in.Pid)()
	return c.RawFileSystem.SetAttr(cancel, in, out)
}

func (c *creditedFiles) SetXAttr(cancel <-chan struct{}, in *fuse.SetXAttrIn, name string, value []byte) fuse.Status {
	defer c.begin(in.Pid)()
	return c.RawFileSystem.SetXAttr(cancel, in, name, value)
}

func (c *creditedFiles) RemoveXAttr(cancel <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	defer c.begin(in.Pid)()
	return c.RawFileSystem.RemoveXAttr(cancel, in, name)
}
