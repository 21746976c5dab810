package fusedevice

import (
	"encoding/binary"
	"errors"
	"os"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// Connection is the kernel's side of one mount.
type Connection struct {
	file *os.File
	// guarded reaches the descriptor for calls that may come after it is closed.
	guarded syscall.RawConn
	readers *readers
}

// NewConnection takes over the descriptor of a mounted device. procDir leads to a /proc that knows
// threads by the ids that requests give them.
func NewConnection(device int, files fuse.RawFileSystem, options *fuse.MountOptions, procDir func() string,
) (*Connection, error) {
	// While it still blocks, Go keeps it out of its own poller, which each request would wake.
	file := os.NewFile(uintptr(device), "/dev/fuse")
	guarded, err := file.SyscallConn()
	if err == nil {
		err = unix.SetNonblock(device, true)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	relieved, err := newBell()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r := &readers{
		device: device, guarded: guarded, protocol: fuse.NewProtocolServer(files, options),
		bufferSize: options.MaxWrite + headerRoom, woken: make(chan struct{}, 1), relieved: relieved,
	}
	r.guide.readers = r
	r.guide.procDir = procDir
	return &Connection{file, guarded, r}, nil
}

// Serve answers requests until the mount has gone.
func (c *Connection) Serve() {
	c.readers.run()
	c.readers.relieved.close()
	_ = c.file.Close() // nothing is buffered
}

// InodeNotify makes the kernel drop a file's attributes and, unless offset is negative, its pages
// from there. A length of 0 means to the end.
func (c *Connection) InodeNotify(node uint64, offset, length int64) fuse.Status {
	body := binary.NativeEndian.AppendUint64(nil, node)
	body = binary.NativeEndian.AppendUint64(body, uint64(offset))
	return c.notify(fuse.NOTIFY_INVAL_INODE, binary.NativeEndian.AppendUint64(body, uint64(length)))
}

// EntryNotify makes the kernel drop a name.
func (c *Connection) EntryNotify(parent uint64, name string) fuse.Status {
	const noFlags = 0
	body := binary.NativeEndian.AppendUint64(nil, parent)
	body = binary.NativeEndian.AppendUint32(body, uint32(len(name)))
	body = binary.NativeEndian.AppendUint32(body, noFlags)
	return c.notify(fuse.NOTIFY_INVAL_ENTRY, append(body, name+"\x00"...))
}

func (c *Connection) notify(kind fuse.Status, body []byte) fuse.Status {
	var err error = syscall.ENODEV
	_ = c.guarded.Control(func(device uintptr) { _, err = unix.Write(int(device), message(0, kind, body)) })
	return fuse.ToStatus(err)
}
