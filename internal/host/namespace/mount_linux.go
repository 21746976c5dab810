package namespace

import (
	"errors"
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

const mountHint = "on Ubuntu, give computerfs an AppArmor profile with the userns rule; " +
	"in a container, pass --security-opt seccomp=unconfined --security-opt apparmor=unconfined"

// ExplainStart words the failure to start a process in new namespaces, with the remedy if there is one.
func ExplainStart(what string, err error) error {
	errno, _ := errors.AsType[syscall.Errno](err)
	if errno != unix.EPERM && errno != unix.EACCES && errno != unix.ENOSPC && errno != unix.EINVAL {
		return fmt.Errorf("%s cannot start: %s", what, err.Error())
	}
	return fmt.Errorf("%s cannot start, as it may not create namespaces: %s "+
		"(sysctl user.max_user_namespaces and kernel.unprivileged_userns_clone must not be 0; on Ubuntu, give "+
		"computerfs an AppArmor profile with the userns rule; in a container, pass --security-opt seccomp=unconfined)",
		what, errno.Error())
}

// Detach keeps this namespace's mounts from reaching the host. The host's still reach it.
func Detach() error {
	if err := unix.Mount("", "/", "", unix.MS_SLAVE|unix.MS_REC, ""); err != nil {
		return fmt.Errorf("cannot mount anything in a user namespace: %w (%s)", err, mountHint)
	}
	return nil
}

// OpenDevice opens /dev/fuse. Only a process of the same user namespace can mount it.
func OpenDevice() (int, error) {
	device, err := unix.Open("/dev/fuse", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, fmt.Errorf("/dev/fuse: %w (this user must be able to read and write it: install the fuse3 package, "+
			"or in a container pass --device /dev/fuse)", err)
	}
	return device, nil
}

// Mount says how the mount table shows a FUSE mount, and whose it is.
type Mount struct {
	Source, Dir, Subtype string
	User, Group          int
	// AllowOther lets the namespace's other users in, as far as each file's permissions do.
	AllowOther bool
}

// MountDevice needs no helper: inside its own user namespace, any process may mount FUSE.
func MountDevice(device int, mount Mount) error {
	options := fmt.Sprintf("fd=%d,rootmode=%o,user_id=%d,group_id=%d,default_permissions",
		device, unix.S_IFDIR, mount.User, mount.Group)
	if mount.AllowOther {
		options += ",allow_other"
	}
	err := unix.Mount(mount.Source, mount.Dir, "fuse."+mount.Subtype, unix.MS_NOSUID|unix.MS_NODEV, options)
	if err != nil {
		return fmt.Errorf("cannot mount the workspace: %w (%s)", err, mountHint)
	}
	return nil
}
