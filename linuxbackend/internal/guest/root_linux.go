package guest

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/namespace"
	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

const plainMount = unix.MS_NOSUID | unix.MS_NODEV

// builder mounts the root's parts below [link.Staging]. After a failure it does nothing more.
type builder struct {
	err error
	// readOnly lists the places at and below which every mount is made read-only at the end.
	readOnly []string
}

// build makes the workspace the root, so that its directories are one filesystem, and leaves the
// machine with no mount of the host's but the binds.
func build(host *link.Link, layout link.Layout) error {
	if err := namespace.Detach(); err != nil {
		return err
	}
	if err := mountWorkspace(host); err != nil {
		return err
	}
	b := &builder{}
	b.addProc(layout)
	b.addDev(layout.Bounds.Limits)
	b.addEtc(layout)
	for _, bind := range layout.Binds {
		b.addBind(bind)
	}
	b.makeReadOnly()
	b.try("set the host name", func() error { return unix.Sethostname([]byte(link.Hostname)) })
	if layout.OwnNetwork {
		b.try("start the loopback network", raiseLoopback)
	}
	b.try("enter the new root", enterRoot)
	return b.err
}

func mountWorkspace(host *link.Link) error {
	device, err := namespace.OpenDevice()
	if err != nil {
		return err
	}
	defer unix.Close(device)
	err = namespace.MountDevice(device, namespace.Mount{
		Source: "workspace", Dir: link.Staging, Subtype: "sandbox", User: link.UserID, Group: link.UserID,
	})
	if err != nil {
		return err
	}
	return host.Send(link.Message{Mounted: &struct{}{}}, device)
}

func (b *builder) try(action string, do func() error) {
	if b.err != nil {
		return
	}
	if err := do(); err != nil {
		b.err = fmt.Errorf("cannot %s: %w", action, err)
	}
}

func staged(name string) string { return link.Staging + name }

func (b *builder) mount(kind, target string, flags uintptr, options string) {
	b.try("mount "+target, func() error { return unix.Mount(kind, staged(target), kind, flags, options) })
}

func (b *builder) bind(source, target string) {
	b.try("show "+source+" at "+target, func() error {
		return unix.Mount(source, staged(target), "", unix.MS_BIND|unix.MS_REC, "")
	})
	b.readOnly = append(b.readOnly, target)
}

// makePoint makes a place to mount on, in one of the machine's own filesystems.
func (b *builder) makePoint(name string, isDir bool) {
	b.try("make "+name, func() error {
		if _, err := os.Lstat(staged(name)); err == nil {
			return nil
		}
		if isDir {
			return os.MkdirAll(staged(name), 0o755)
		}
		return writeFile(name, nil)
	})
}

func writeFile(name string, content []byte) error {
	if err := os.MkdirAll(path.Dir(staged(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(staged(name), content, 0o644)
}

func (b *builder) symlink(target, name string) {
	b.try("make "+name, func() error { return os.Symlink(target, staged(name)) })
}

// hiddenProc are the parts of /proc that the host's root can read with no capability.
var hiddenProc = []string{
	"kcore", "keys", "kmsg", "timer_list", "sched_debug", "latency_stats", "slabinfo", "vmallocinfo",
	"pagetypeinfo", "kpagecount", "kpageflags", "kpagecgroup", "mtrr",
}

func (b *builder) addProc(layout link.Layout) {
	b.mount("proc", "/proc", plainMount|unix.MS_NOEXEC, "")
	if errors.Is(b.err, unix.EPERM) {
		b.err = fmt.Errorf("%w (in a container, pass --security-opt systempaths=unconfined)", b.err)
	}
	b.setKernel("user/max_user_namespaces", "0")
	if layout.OwnNetwork {
		b.setKernel("net/ipv4/ip_unprivileged_port_start", "0")
	}
	b.try("list /proc", b.protectProc)
}

// protectProc covers what is not a process's own. When root runs the machine, its user owns those
// files, and could write to them or change their modes for the whole host.
func (b *builder) protectProc() error {
	entries, err := os.ReadDir(staged("/proc"))
	for _, entry := range entries {
		name := entry.Name()
		target := "/proc/" + name
		var stat unix.Stat_t
		if name == "1" || entry.Type() == fs.ModeSymlink || unix.Stat(staged(target), &stat) != nil ||
			stat.Uid != link.UserID && name != "sys" {
			continue
		}
		if slices.Contains(hiddenProc, name) {
			b.bind(os.DevNull, target)
		} else {
			b.bind(staged(target), target)
		}
	}
	return err
}

// setKernel changes a setting that belongs to one of the machine's namespaces.
func (b *builder) setKernel(name, value string) {
	b.try("set "+name, func() error { return os.WriteFile(staged("/proc/sys/"+name), []byte(value), 0) })
}

func (b *builder) addDev(limits link.Limits) {
	b.mount("tmpfs", "/dev", unix.MS_NOSUID, "mode=755,size=64k")
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		b.makePoint("/dev/"+name, false)
		b.bind("/dev/"+name, "/dev/"+name) // read-only keeps its mode and owner, and it can still be written to
	}
	for name, target := range map[string]string{
		"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2", "ptmx": "pts/ptmx",
	} {
		b.symlink(target, "/dev/"+name)
	}
	for _, dir := range []string{"/dev/pts", "/dev/shm", link.CallsDir} {
		b.makePoint(dir, true)
	}
	b.mount("devpts", "/dev/pts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620,max=256")
	room := limits.MemoryBytes + limits.MemoryMargin()/2 // the limit is passed before a write fails
	b.mount("tmpfs", "/dev/shm", plainMount, fmt.Sprintf("mode=1777,size=%d,nr_inodes=%d", room,
		min(room/inodeBytes, math.MaxInt32)))
	b.mount("tmpfs", link.CallsDir, plainMount|unix.MS_NOEXEC, "mode=700,size=128m,nr_inodes=16k")
	b.try("protect /dev", func() error { return remountReadOnly(staged("/dev")) })
}

func (b *builder) addEtc(layout link.Layout) {
	b.mount("tmpfs", "/etc", plainMount, "mode=755")
	b.readOnly = append(b.readOnly, "/etc")
	for name, content := range layout.EtcFiles {
		b.try("make /etc/"+name, func() error { return writeFile("/etc/"+name, content) })
	}
	// Every mount point is made before any link, which could lead to the host.
	for _, bind := range layout.Binds {
		if strings.HasPrefix(bind.Target, "/etc/") {
			b.makePoint(bind.Target, bind.IsDir)
		}
	}
	for name, target := range layout.EtcLinks {
		b.symlink(target, "/etc/"+name)
	}
}

func (b *builder) addBind(bind link.Bind) {
	b.bind(bind.Source, bind.Target)
	if errors.Is(b.err, fs.ErrNotExist) {
		b.err = fmt.Errorf("%w (inside a system directory, a bind mount needs an existing path)", b.err)
	}
}

// makeReadOnly goes through the mount table, since a bind brings along the mounts below its source.
func (b *builder) makeReadOnly() {
	b.try("make the system read-only", func() error {
		mounts, err := mountinfo.GetMounts(mountinfo.PrefixFilter(link.Staging))
		if err != nil {
			return err
		}
		for _, mount := range mounts {
			covers := func(place string) bool { return pathname.IsWithin(mount.Mountpoint, staged(place)) }
			if !slices.ContainsFunc(b.readOnly, covers) {
				continue
			}
			// What this process cannot reach, no script can.
			err := remountReadOnly(mount.Mountpoint)
			if err != nil && !errors.Is(err, unix.EACCES) && !errors.Is(err, unix.ENOENT) {
				return fmt.Errorf("%s: %w", strings.TrimPrefix(mount.Mountpoint, link.Staging), err)
			}
		}
		return nil
	})
}

// remountReadOnly repeats the flags that the host set, which a user namespace may not drop.
func remountReadOnly(point string) error {
	var filesystem unix.Statfs_t
	if err := unix.Statfs(point, &filesystem); err != nil {
		return err
	}
	kept := uintptr(filesystem.Flags) & (unix.MS_NODEV | unix.MS_NOEXEC) // statfs uses the same bits
	return unix.Mount("", point, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|unix.MS_NOSUID|kept, "")
}

// enterRoot also drops this namespace's copy of the host's mounts, which would keep each of those
// filesystems in use for as long as the machine runs.
func enterRoot() error {
	if err := unix.Chdir(link.Staging); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return err
	}
	return unix.Chdir("/")
}
