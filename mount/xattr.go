package mount

import (
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"
)

// isSystemXattr picks out access control lists. Storing one that nothing enforces would mislead,
// and cp, which sets a mode by way of one, would skip its chmod.
func isSystemXattr(name string) bool { return strings.HasPrefix(name, "system.") }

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
	value, err := f.inodes.Xattr(f.ino(in.NodeId), name)
	if code := f.nodeStatus(in.Pid, err); code == fuse.ENODATA {
		return 0, fuse.ENOATTR
	} else if err != nil {
		return 0, code
	}
	return answerXattr(value, buffer)
}

func (f *fileSystem) ListXAttr(_ <-chan struct{}, in *fuse.InHeader, buffer []byte) (uint32, fuse.Status) {
	names, err := f.inodes.XattrNames(f.ino(in.NodeId))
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
	return f.nodeStatus(in.Pid, f.inodes.SetXattr(f.ino(in.NodeId), name, value, xattrMode(in)))
}

func (f *fileSystem) RemoveXAttr(_ <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	if isSystemXattr(name) {
		return fuse.ENOTSUP
	}
	return f.nodeStatus(in.Pid, f.inodes.RemoveXattr(f.ino(in.NodeId), name))
}
