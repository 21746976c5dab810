package mount

import (
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// Programs size their buffers by st_blksize.
const (
	fileBlockSize  = 64 << 10
	otherBlockSize = 4 << 10
)

// owner is the host user who stands for the workspace's own, which is stored as 0.
type owner struct {
	uid, gid uint32
	// ownsAll shows the files of other users as this one's too.
	ownsAll bool
}

func (o owner) shown(stored, own uint32) uint32 {
	if stored == 0 || o.ownsAll {
		return own
	}
	return stored
}

func storedID(shown, own uint32) uint32 {
	if shown == own {
		return 0
	}
	return shown
}

func timeout(attr *sqlfs.Attr) time.Duration {
	if lowlevel.FS.Unstored(attr.Ino) || lowlevel.FS.OnHost(attr) {
		return unstoredTimeout
	}
	return storedTimeout
}

func (f *fileSystem) fillAttr(out *fuse.Attr, attr *sqlfs.Attr) {
	*out = fuse.Attr{
		Ino: lowlevel.FS.Serial(attr), Mode: uint32(attr.Mode), Nlink: attr.Links, Rdev: attr.Rdev,
		Size: uint64(attr.Size), Blocks: uint64(attr.Blocks), Blksize: otherBlockSize,
		Owner: fuse.Owner{Uid: f.owner.shown(attr.UID, f.owner.uid), Gid: f.owner.shown(attr.GID, f.owner.gid)},
	}
	if attr.Mode.IsRegular() {
		out.Blksize = fileBlockSize
	}
	// No program could be started in a machine whose root it may not search, not even chmod.
	if f.owner.ownsAll && attr.Ino == fuse.FUSE_ROOT_ID {
		out.Mode |= 0o100
	}
	out.SetTimes(&attr.Atime, &attr.Mtime, &attr.Ctime)
}

func (f *fileSystem) answerAttr(id nodeID, attr *sqlfs.Attr, out *fuse.AttrOut) fuse.Status {
	if !attr.Mode.IsRegular() {
		f.ledger.with(id, func(known *node) { known.keep(attr) })
	}
	f.fillAttr(&out.Attr, attr)
	f.noticeHostChange(id, attr)
	out.SetTimeout(timeout(attr))
	return fuse.OK
}

func (f *fileSystem) GetAttr(_ <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	if fixed := f.fixed.byID[in.NodeId]; fixed != nil {
		return f.answerAttr(in.NodeId, &fixed.attr, out)
	}
	attr, err := lowlevel.FS.Inodes(f.view).Stat(f.ino(in.NodeId))
	if err == nil {
		return f.answerAttr(in.NodeId, &attr, out)
	}
	if status(err) == fuse.ENOENT {
		f.ledger.with(in.NodeId, func(known *node) {
			if known.last != nil {
				f.fillAttr(&out.Attr, known.last)
				out.Nlink, err = 0, nil
			}
		})
	}
	return f.nodeStatus(in.Pid, err)
}

func (f *fileSystem) SetAttr(_ <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	if f.isNotice(in) {
		return f.GetAttr(nil, &fuse.GetAttrIn{InHeader: in.InHeader}, out)
	}
	ino, change := f.ino(in.NodeId), f.attrChange(in)
	// The kernel asks for nothing when all it wants is set-id bits cleared, as for chown(-1, -1).
	if change == (sqlfs.AttrChange{}) || in.Valid&fuse.FATTR_KILL_SUIDGID != 0 && change.Perm == nil {
		attr, err := lowlevel.FS.Inodes(f.view).Stat(ino)
		if err != nil {
			return f.nodeStatus(in.Pid, err)
		}
		if perm := withoutSetID(attr.Mode); perm != attr.Mode.Perm() {
			change.Perm = &perm
		}
	}
	attr, err := lowlevel.FS.Inodes(f.viewFor(in.Pid)).Setattr(ino, change)
	if err != nil {
		return f.nodeStatus(in.Pid, err)
	}
	if changed := f.handles.find(in.Fh); changed != nil && in.Valid&fuse.FATTR_FH != 0 {
		if err := f.noteWrite(changed); err != nil {
			return status(err)
		}
	}
	return f.answerAttr(in.NodeId, &attr, out)
}

func (f *fileSystem) attrChange(in *fuse.SetAttrIn) sqlfs.AttrChange {
	var change sqlfs.AttrChange
	if mode, ok := in.GetMode(); ok {
		change.Perm = new(sqlfs.Mode(mode))
	}
	if uid, ok := in.GetUID(); ok {
		change.UID = new(storedID(uid, f.owner.uid))
	}
	if gid, ok := in.GetGID(); ok {
		change.GID = new(storedID(gid, f.owner.gid))
	}
	if size, ok := in.GetSize(); ok {
		change.Size = new(int64(size))
	}
	if atime, ok := in.GetATime(); ok {
		change.Atime = &atime
	}
	if mtime, ok := in.GetMTime(); ok {
		change.Mtime = &mtime
	}
	if bothNow := uint32(fuse.FATTR_ATIME_NOW | fuse.FATTR_MTIME_NOW); in.Valid&bothNow == bothNow {
		change.Atime = change.Mtime
	}
	return change
}

// withoutSetID returns the permissions that are left when the kernel asks us to drop privileges.
// Set-gid grants none on a directory, or on a file that its group cannot run.
func withoutSetID(mode sqlfs.Mode) sqlfs.Mode {
	const groupExecute = 0o010
	switch {
	case mode.IsDir():
		return mode.Perm()
	case mode&groupExecute == 0:
		return mode.Perm() &^ sqlfs.SetUID
	}
	return mode.Perm() &^ (sqlfs.SetUID | sqlfs.SetGID)
}

func (f *fileSystem) clearSetID(id nodeID, file *sqlfs.File) error {
	attr, err := file.Stat()
	if perm := withoutSetID(attr.Mode); err == nil && perm != attr.Mode.Perm() {
		err = file.Setattr(sqlfs.AttrChange{Perm: &perm})
		f.dropAttributes(id)
	}
	return err
}
