package mount

import (
	"runtime"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// xattrNamespaces are those of ext4, less "system.".
var xattrNamespaces = []string{"user.", "security.", "trusted.", "gnu."}

// isSystemXattr picks out access control lists. Storing one that nothing enforces would mislead,
// and cp, which sets a mode by way of one, would skip its chmod.
func isSystemXattr(name string) bool { return strings.HasPrefix(name, "system.") }

// checkXattrNamespace refuses the names that ext4 does, with its codes. macOS has no namespaces.
func checkXattrNamespace(name string) fuse.Status {
	if runtime.GOOS != "linux" {
		return fuse.OK
	}
	for _, namespace := range xattrNamespaces {
		if name == namespace {
			return fuse.EINVAL
		}
		if strings.HasPrefix(name, namespace) {
			return fuse.OK
		}
	}
	return fuse.ENOTSUP
}

// xattrStatus answers a read or a removal. It looks at the name only if the attribute is missing,
// so that one which was stored on macOS can be read and removed anywhere.
func (f *fileSystem) xattrStatus(caller uint32, name string, err error) fuse.Status {
	code := f.nodeStatus(caller, err)
	if code != fuse.ENODATA {
		return code
	}
	if code := checkXattrNamespace(name); code != fuse.OK {
		return code
	}
	return fuse.ENOATTR
}

func answerXattr(value, buffer []byte) (uint32, fuse.Status) {
	if copy(buffer, value) < len(value) {
		return uint32(len(value)), fuse.ERANGE
	}
	return uint32(len(value)), fuse.OK
}

func (f *fileSystem) GetXAttr(_ <-chan struct{}, in *fuse.InHeader, name string, buffer []byte) (uint32, fuse.Status) {
	if isSystemXattr(name) {
		return 0, fuse.ENOTSUP
	}
	if isFixed(in.NodeId) {
		return 0, fuse.ENOATTR
	}
	value, err := lowlevel.FS.Inodes(f.view).Xattr(f.ino(in.NodeId), name)
	if err != nil {
		return 0, f.xattrStatus(in.Pid, name, err)
	}
	return answerXattr(value, buffer)
}

func (f *fileSystem) ListXAttr(_ <-chan struct{}, in *fuse.InHeader, buffer []byte) (uint32, fuse.Status) {
	if isFixed(in.NodeId) {
		return 0, fuse.OK
	}
	names, err := lowlevel.FS.Inodes(f.view).XattrNames(f.ino(in.NodeId))
	if err != nil {
		return 0, f.nodeStatus(in.Pid, err)
	}
	var list []byte
	for _, name := range names {
		list = append(append(list, name...), 0)
	}
	return answerXattr(list, buffer)
}

func (f *fileSystem) SetXAttr(_ <-chan struct{}, in *fuse.SetXAttrIn, name string, value []byte) fuse.Status {
	if isSystemXattr(name) {
		return fuse.ENOTSUP
	}
	if code := checkXattrNamespace(name); code != fuse.OK {
		return code
	}
	err := lowlevel.FS.Inodes(f.viewFor(in.Pid)).SetXattr(f.ino(in.NodeId), name, value, xattrMode(in))
	return f.nodeStatus(in.Pid, err)
}

func (f *fileSystem) RemoveXAttr(_ <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	if isSystemXattr(name) {
		return fuse.ENOTSUP
	}
	return f.xattrStatus(in.Pid, name, lowlevel.FS.Inodes(f.viewFor(in.Pid)).RemoveXattr(f.ino(in.NodeId), name))
}
