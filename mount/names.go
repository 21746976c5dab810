package mount

import (
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// answerEntry tells the kernel of the file at a place, as it was read in the given round.
func (f *fileSystem) answerEntry(at place, attr *sqlfs.Attr, round uint64, out *fuse.EntryOut) {
	out.NodeId, out.Generation = f.node(attr.Ino), uint64(attr.Generation)
	f.fillAttr(&out.Attr, attr)
	if lowlevel.FS.Unstored(attr.Ino) {
		f.ledger.with(at.dir, func(dir *node) { dir.attached.Store(true) })
	}
	if f.ledger.record(at, out.NodeId, attr, round) {
		out.SetEntryTimeout(timeout(attr))
		out.SetAttrTimeout(timeout(attr))
	}
	f.noticeHostChange(out.NodeId, attr)
}

func (f *fileSystem) Lookup(_ <-chan struct{}, in *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	at, round := place{in.NodeId, name}, f.ledger.round.Load()
	if fixed := f.fixed.byPlace[at]; fixed != nil {
		return f.answerFixed(fixed, out)
	}
	attr, target, err := f.lookup(in.Pid, at)
	if err == nil {
		f.answerEntry(at, &attr, round, out)
		if target != "" {
			f.ledger.with(out.NodeId, func(known *node) { known.target = target })
		}
		return fuse.OK
	}
	if status(err) != fuse.ENOENT || f.isAttached(at.dir) || !f.ledger.record(at, 0, &sqlfs.Attr{}, round) {
		return status(err)
	}
	// An entry with no node lets the kernel cache the absence.
	out.SetEntryTimeout(f.absenceTimeout())
	return fuse.OK
}

func (f *fileSystem) isAttached(dir nodeID) bool {
	known := f.ledger.find(dir)
	return lowlevel.FS.Unstored(f.ino(dir)) || known != nil && known.attached.Load()
}

func (f *fileSystem) Forget(id nodeID, lookups uint64) { f.ledger.forget(id, lookups) }

// newNode describes a file that the caller of a request makes. The kernel has applied the umask.
func (f *fileSystem) newNode(in *fuse.InHeader, mode sqlfs.Mode) sqlfs.Node {
	return sqlfs.Node{Mode: mode, UID: storedID(in.Uid, f.owner.uid), GID: storedID(in.Gid, f.owner.gid)}
}

func (f *fileSystem) makeNode(in *fuse.InHeader, name string, made sqlfs.Node, out *fuse.EntryOut) fuse.Status {
	at, round := place{in.NodeId, name}, f.ledger.round.Load()
	attr, err := lowlevel.FS.Inodes(f.viewFor(in.Pid)).Make(f.ino(at.dir), at.name, made)
	if err == nil {
		f.answerEntry(at, &attr, round, out)
	}
	return status(err)
}

func (f *fileSystem) Mkdir(_ <-chan struct{}, in *fuse.MkdirIn, name string, out *fuse.EntryOut) fuse.Status {
	return f.makeNode(&in.InHeader, name, f.newNode(&in.InHeader, sqlfs.TypeDir|sqlfs.Mode(in.Mode).Perm()), out)
}

func (f *fileSystem) Mknod(_ <-chan struct{}, in *fuse.MknodIn, name string, out *fuse.EntryOut) fuse.Status {
	made := f.newNode(&in.InHeader, sqlfs.Mode(in.Mode))
	made.Rdev = in.Rdev
	return f.makeNode(&in.InHeader, name, made, out)
}

func (f *fileSystem) Symlink(
	_ <-chan struct{}, in *fuse.InHeader, target, name string, out *fuse.EntryOut,
) fuse.Status {
	made := f.newNode(in, sqlfs.TypeSymlink|0o777)
	made.Target = target
	code := f.makeNode(in, name, made, out)
	if code.Ok() {
		f.madeByPerson(out.NodeId)
		f.acceptIfPersons(out.NodeId, false)
	}
	return code
}

func (f *fileSystem) Readlink(_ <-chan struct{}, in *fuse.InHeader) ([]byte, fuse.Status) {
	if fixed := f.fixed.byID[in.NodeId]; fixed != nil {
		return []byte(fixed.target), fuse.OK
	}
	if !f.mayReadLinks() {
		return nil, fuse.Status(syscall.ELOOP)
	}
	if code := f.admitLink(in); !code.Ok() {
		return nil, code
	}
	target, err := lowlevel.FS.Inodes(f.view).Readlink(f.ino(in.NodeId))
	if status(err) == fuse.ENOENT {
		f.ledger.with(in.NodeId, func(known *node) {
			if target = known.target; target != "" {
				err = nil
			}
		})
	}
	return []byte(target), f.nodeStatus(in.Pid, err)
}

func (f *fileSystem) Link(_ <-chan struct{}, in *fuse.LinkIn, name string, out *fuse.EntryOut) fuse.Status {
	round := f.ledger.round.Load()
	attr, err := lowlevel.FS.Inodes(f.viewFor(in.Pid)).Link(f.ino(in.Oldnodeid), f.ino(in.NodeId), name)
	if err == nil {
		f.answerEntry(place{in.NodeId, name}, &attr, round, out)
		f.acceptIfPersons(out.NodeId, true)
	}
	return status(err)
}

func (f *fileSystem) Unlink(_ <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	if f.fixed.byPlace[place{in.NodeId, name}] != nil {
		return fuse.EROFS
	}
	return f.removed(place{in.NodeId, name}, lowlevel.FS.Inodes(f.viewFor(in.Pid)).Unlink(f.ino(in.NodeId), name))
}

func (f *fileSystem) Rmdir(_ <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	if f.fixed.byPlace[place{in.NodeId, name}] != nil {
		return fuse.EROFS
	}
	return f.removed(place{in.NodeId, name}, lowlevel.FS.Inodes(f.viewFor(in.Pid)).Rmdir(f.ino(in.NodeId), name))
}

func (f *fileSystem) removed(at place, err error) fuse.Status {
	if err == nil {
		f.ledger.remove(at)
		f.cursors.add(at.name)
	}
	return status(err)
}

func (f *fileSystem) Rename(_ <-chan struct{}, in *fuse.RenameIn, from, to string) fuse.Status {
	how := renameMode(in)
	if how > sqlfs.RenameExchange {
		return fuse.EINVAL // whiteouts
	}
	if f.fixed.byPlace[place{in.NodeId, from}] != nil || f.fixed.byPlace[place{in.Newdir, to}] != nil {
		return fuse.EROFS
	}
	f.adoptHook(f.ledger.binding(place{in.NodeId, from}).node)
	err := lowlevel.FS.Inodes(f.viewFor(in.Pid)).Rename(f.ino(in.NodeId), from, f.ino(in.Newdir), to, how)
	if err == nil {
		f.ledger.move(place{in.NodeId, from}, place{in.Newdir, to}, how == sqlfs.RenameExchange)
		f.cursors.add(from)
		f.noteRename(place{in.Newdir, to})
		if how == sqlfs.RenameExchange {
			f.noteRename(place{in.NodeId, from})
		}
	}
	return status(err)
}
