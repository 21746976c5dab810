package mount

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/fusedevice"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	installHint = "mounting needs the fuse3 package, and a /dev/fuse that this user may open; " +
		"in a container, pass --device /dev/fuse --cap-add SYS_ADMIN"
	// With HANDLE_KILLPRIV_V2 we clear set-id bits, and the kernel stops asking about them at each write.
	platformCapabilities = fuse.CAP_HANDLE_KILLPRIV_V2 | fuse.CAP_DIRECT_IO_ALLOW_MMAP |
		fuse.CAP_POSIX_LOCKS | fuse.CAP_FLOCK_LOCKS
	// This answer tells the kernel to open directories without asking, and to cache their listings.
	openDirStatus = fuse.ENOSYS
)

func connect(files *fileSystem, dir string, options Options) (kernel, error) {
	source := tableSource(lowlevel.FS.StorePath(files.view), options.Root)
	device, err := mountDevice(dir, source, options.kernelOptions())
	if err != nil {
		return nil, fmt.Errorf("%w (%s)", err, installHint)
	}
	connection, err := fusedevice.NewConnection(device, files, protocolOptions(), files.locks.procDir)
	if err != nil {
		return nil, errors.Join(err, disconnect(dir, true))
	}
	return connection, nil
}

// mountDevice needs no helper for root, so that a container can do without the fuse3 package.
func mountDevice(dir, source string, options []string) (int, error) {
	if os.Geteuid() != 0 {
		return fusedevice.MountByHelper(dir, append(options, "fsname="+source, "subtype="+subtype))
	}
	device, err := unix.Open("/dev/fuse", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, fmt.Errorf("/dev/fuse: %w", err)
	}
	data := fmt.Sprintf("fd=%d,rootmode=%o,user_id=0,group_id=%d,%s",
		device, unix.S_IFDIR, os.Getegid(), strings.Join(options, ","))
	if err := unix.Mount(source, dir, "fuse."+subtype, unix.MS_NOSUID|unix.MS_NODEV, data); err != nil {
		return 0, errors.Join(err, unix.Close(device))
	}
	return device, nil
}

// awaitReady polls a file that go-fuse makes up, so that the kernel learns now that polling is not
// supported. Go's runtime polls each file it opens, from a thread that could not wait for the mount.
func awaitReady(_ kernel, dir string) error {
	defer widenReadAhead(dir)
	syscall.ForkLock.RLock() // a child started meanwhile would flush the file
	defer syscall.ForkLock.RUnlock()
	file, err := unix.Open(dir+"/.go-fuse-epoll-hack", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.EACCES) {
		return nil // the root's permissions keep this process out
	}
	if err != nil {
		return err
	}
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(file), Events: unix.POLLIN}}, 0) // only the asking matters
	return unix.Close(file)
}

// widenReadAhead lets the kernel have two whole requests under way. Only root may, and only once
// the connection is up.
func widenReadAhead(dir string) {
	if major, minor, err := deviceNumber(dir); err == nil {
		setting := fmt.Sprintf("/sys/class/bdi/%d:%d/read_ahead_kb", major, minor)
		_ = os.WriteFile(setting, fmt.Append(nil, 2*maxRequest>>10), 0)
	}
}

// deviceNumber returns the number of the mount at dir, without asking its server.
func deviceNumber(dir string) (major, minor uint32, err error) {
	var stat unix.Statx_t
	err = unix.Statx(unix.AT_FDCWD, dir, unix.AT_STATX_DONT_SYNC, 0, &stat)
	return stat.Dev_major, stat.Dev_minor, err
}

func disconnect(dir string, evenIfBusy bool) error {
	switch {
	case os.Geteuid() != 0:
		return fusedevice.UnmountByHelper(dir, evenIfBusy)
	case evenIfBusy:
		return unix.Unmount(dir, unix.MNT_DETACH)
	}
	return unix.Unmount(dir, 0)
}

func onFUSE(name string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(name, &stat) == nil && stat.Type == unix.FUSE_SUPER_MAGIC
}

func mountTable() []Location {
	mounts, _ := mountinfo.GetMounts(nil) // with no table, nothing is known to be mounted
	return locationsOf(mounts)
}

func locationsOf(mounts []*mountinfo.Info) (table []Location) {
	user := fmt.Sprintf("user_id=%d", os.Geteuid())
	for _, mount := range mounts {
		source, root := parseTableSource(mount.Source)
		options := strings.Split(mount.Options+","+mount.VFSOptions, ",")
		table = append(table, Location{
			Source: source, Root: path.Join(root, mount.Root), Dir: mount.Mountpoint,
			ReadOnly: slices.Contains(options, "ro"),
			ours:     mount.FSType == "fuse."+subtype, mine: slices.Contains(options, user),
		})
	}
	return table
}

func openClearsSetID(in *fuse.OpenIn) bool           { return in.Mode&fuse.OPEN_KILL_SUIDGID != 0 }
func writeAppends(in *fuse.WriteIn) bool             { return in.Flags&unix.O_APPEND != 0 }
func xattrMode(in *fuse.SetXAttrIn) wiring.XattrMode { return wiring.XattrMode(in.Flags) }
func renameMode(in *fuse.RenameIn) sqlfs.RenameMode  { return sqlfs.RenameMode(in.Flags) }
