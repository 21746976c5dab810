package dbfile

import (
	"slices"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// sharedFilesystems are the kinds that several kernels can mount at once, by statfs's number.
var sharedFilesystems = map[uint32]string{
	unix.NFS_SUPER_MAGIC:   "NFS",
	unix.SMB_SUPER_MAGIC:   "SMB",
	unix.SMB2_SUPER_MAGIC:  "SMB",
	unix.CIFS_SUPER_MAGIC:  "SMB",
	unix.V9FS_MAGIC:        "9p",
	unix.CEPH_SUPER_MAGIC:  "Ceph",
	unix.AFS_SUPER_MAGIC:   "AFS",
	unix.AFS_FS_MAGIC:      "AFS",
	unix.CODA_SUPER_MAGIC:  "Coda",
	unix.OCFS2_SUPER_MAGIC: "OCFS2",
	0x01161970:             "GFS2",
	0x0bd00bd0:             "Lustre",
	0x47504653:             "GPFS",
	0x19830326:             "BeeGFS",
	0x20030528:             "OrangeFS",
	0xaad7aaea:             "PanFS",
	0x786f4256:             "VirtualBox shared folders",
	0x7c7c6673:             "Parallels shared folders",
	0xbacbacbc:             "VMware shared folders",
}

// localFUSE are the FUSE filesystems that serve one machine: those on a block device, and the root
// of a rootless container.
var localFUSE = []string{"fuseblk", "fuse.fuse-overlayfs"}

// sharedFilesystem returns the kind of the file's filesystem, or "" if it is a local one.
func (f *File) sharedFilesystem() string {
	var filesystem unix.Statfs_t
	if unix.Fstatfs(int(f.descriptor.Fd()), &filesystem) != nil {
		return ""
	}
	if filesystem.Type != unix.FUSE_SUPER_MAGIC {
		return sharedFilesystems[uint32(filesystem.Type)]
	}
	kind := "FUSE"
	mounts, _ := mountinfo.GetMounts(nil) // with no table, it is FUSE of an unknown kind
	for _, mount := range mounts {
		if unix.Mkdev(uint32(mount.Major), uint32(mount.Minor)) == f.descriptor.device {
			kind = mount.FSType
		}
	}
	if slices.Contains(localFUSE, kind) {
		return ""
	}
	return kind
}

func isMountPoint(path string) bool {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, 0, 0, &stat)
	if err == nil && stat.Attributes_mask&unix.STATX_ATTR_MOUNT_ROOT != 0 {
		return stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
	}
	// Before Linux 5.8, only the mount table tells.
	mounts, _ := mountinfo.GetMounts(mountinfo.SingleEntryFilter(path)) // with no table, nothing is known
	return len(mounts) > 0
}
