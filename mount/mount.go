// Package mount shows a workspace to the host's programs, through FUSE.
//
// It turns requests into sqlfs calls, and holds no filesystem rule. The kernel checks permissions,
// and caches names, attributes, listings and content for a long time; when another
// writer commits, the mount takes back what has changed.
//
// A process that serves a mount should not map its files, nor start a child inside it or while it
// has one of them open: Go's runtime may then wait for a thread that is waiting for the mount.
package mount

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	defaultRoot = "/workspace"
	subtype     = "computerfs"
	// maxRequest is the most data in one read or write request.
	maxRequest = 1 << 20
)

// Options say how to mount a workspace.
type Options struct {
	// Root is the workspace's directory to show. The default is /workspace.
	Root     string
	ReadOnly bool
	// AllowOther lets other users in, as far as each file's permissions do.
	AllowOther bool
	// Warn, if set, is told why a file was withheld from the host's git. It must not use the mount.
	Warn func(message string)
	// AfterUnmount, if set, runs when the mount has gone and all is saved. [Unmount] in another
	// process waits for it, so this is the place to close the store.
	AfterUnmount func() error
}

// Server answers the kernel's requests for one mount.
type Server struct {
	dir  string
	done chan struct{}
	err  error // set before done is closed
}

// Mount shows a view at the directory dir, and returns when it is ready. It replaces a mount
// there whose process has died.
func Mount(view *sqlfs.FS, dir string, options Options) (*Server, error) {
	server, err := mount(view, dir, options)
	if err != nil {
		return nil, fmt.Errorf("cannot mount at %s: %w", dir, err)
	}
	return server, nil
}

func mount(view *sqlfs.FS, dir string, options Options) (*Server, error) {
	options.Root = path.Clean(cmp.Or(options.Root, defaultRoot))
	if !path.IsAbs(options.Root) {
		options.Root = path.Join(defaultRoot, options.Root)
	}
	point, err := claimPoint(dir, lowlevel.FS.StorePath(view))
	if err != nil {
		return nil, err
	}
	files, err := newFileSystem(view, options.Root, owner{uid: uint32(os.Geteuid()), gid: uint32(os.Getegid())})
	if err != nil {
		return nil, errors.Join(err, point.Close())
	}
	files.guardGit(options.Warn)
	connection, err := connect(files, point.Name(), options)
	if err != nil {
		return nil, errors.Join(err, files.close(), point.Close())
	}
	server := serve(files, connection, point.Name(), func() error {
		defer point.Close()
		if options.AfterUnmount == nil {
			return nil
		}
		return options.AfterUnmount()
	})
	if err := awaitReady(connection, server.dir); err != nil {
		return nil, errors.Join(err, server.Detach())
	}
	return server, nil
}

func serve(files *fileSystem, connection kernel, dir string, after func() error) *Server {
	files.kernel.Store(&connection)
	server := &Server{dir: dir, done: make(chan struct{})}
	// It starts before this process can have a file open in the mount, which starting a child would flush.
	stopWatchdog := startWatchdog(dir)
	go func() {
		defer close(server.done)
		connection.Serve()
		stopWatchdog()
		server.err = errors.Join(files.close(), after())
	}()
	return server
}

// Wait returns when the mount has gone, whoever removed it, and all is saved.
func (s *Server) Wait() error {
	<-s.done
	return s.err
}

// Unmount removes the mount and waits for it. It fails with EBUSY while a program uses the mount.
func (s *Server) Unmount() error {
	if err := s.remove(false); err != nil {
		return err
	}
	return s.Wait()
}

// Detach removes the mount from its directory even if it is in use. Programs that have files open
// are served until they close them, which [Server.Wait] waits for.
func (s *Server) Detach() error { return s.remove(true) }

func (s *Server) remove(evenIfBusy bool) error {
	select {
	case <-s.done:
		return nil
	default:
		return unmountDir(s.dir, evenIfBusy)
	}
}

// protocolOptions are chosen for few requests, since a round trip costs more than the store does.
// The writeback cache stays off: with it the kernel ignores sizes that another writer has changed.
func protocolOptions() *fuse.MountOptions {
	return &fuse.MountOptions{
		Name:     subtype,
		MaxWrite: maxRequest,
		// Pages being written back must leave room for other files' closes.
		MaxBackground:            128,
		DisableSplice:            true,
		EnableSymlinkCaching:     true,
		ExplicitDataCacheControl: true,
		ExtraCapabilities:        fuse.CAP_ATOMIC_O_TRUNC | platformCapabilities,
		DisabledCapabilities:     fuse.CAP_PASSTHROUGH,
		// The kernel learns that another writer has shortened an open file from the first short read to be
		// answered. Were that one from past the end, the reader would get NULs up to it. So reads go in order.
		SyncRead: true,
	}
}

// kernelOptions returns the mount options that differ from one mount to the next.
func (o Options) kernelOptions() []string {
	list := []string{"default_permissions"}
	if o.ReadOnly {
		list = append(list, "ro")
	}
	if o.AllowOther {
		list = append(list, "allow_other")
	}
	return list
}

// hostPath returns an absolute path with no symbolic link, as the mount table has them. The last
// part need not answer, so it may be a dead mount.
func hostPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	for range sqlfs.MaxSymlinks {
		parent, err := filepath.EvalSymlinks(filepath.Dir(name))
		if err != nil {
			return "", err
		}
		name = filepath.Join(parent, filepath.Base(name))
		target, err := os.Readlink(name)
		if err != nil {
			return name, nil
		}
		name = filepath.Clean(target)
		if !filepath.IsAbs(target) {
			name = filepath.Join(parent, target)
		}
	}
	return "", syscall.ELOOP
}
