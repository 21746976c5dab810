package side

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
)

// Workspace is a workspace's files. It reads past damage where it can.
type Workspace struct {
	ctx  context.Context
	FS   *sqlfs.FS
	list func(dir sqlfs.Ino) ([]sqlfs.Entry, error)
}

// NewWorkspace returns a view as a side. Its writes are committed in batches, and at Sync.
func NewWorkspace(ctx context.Context, files *sqlfs.FS) *Workspace {
	files = files.Batched().WithUmask(0).WithContext(ctx)
	return &Workspace{ctx, files, lowlevel.FS.CarefulLister(files)}
}

// workspaceStamp binds a file to its directory, since MarkQuiet looks at files by number, and a
// directory can be moved with no change to the files in it.
func workspaceStamp(ino, dir uint64, ctime int64) base.Stamp {
	if lowlevel.FS.Unstored(sqlfs.Ino(ino)) {
		return base.Stamp{}
	}
	return base.Stamp{Inode: ino, Check: base.Mix(uint64(ctime), dir)}
}

func workspaceFile(name string, attr sqlfs.Attr, dir uint64) *File {
	const sectorSize = 512
	return &File{
		Path: name, ID: ID{Inode: uint64(attr.Ino)}, Mode: attr.Mode, Size: attr.Size, Links: attr.Links,
		Rdev: attr.Rdev, Atime: attr.Atime, Mtime: attr.Mtime, Ctime: attr.Ctime,
		HasHoles: attr.Blocks*sectorSize < attr.Size, Stamp: workspaceStamp(uint64(attr.Ino), dir, attr.Ctime.UnixNano()),
		IgnoredOnHost: lowlevel.FS.IgnoredOnHost(&attr),
	}
}

// Stat is that of a [Side].
func (w *Workspace) Stat(name string) (*File, error) {
	attr, err := w.FS.Stat(name)
	if sqlfs.Errno(err) == syscall.EIO {
		if file := w.Salvaged(name); file != nil {
			return file, nil
		}
	}
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	dir, _ := w.FS.Stat(path.Dir(name)) // without it the stamp matches nothing
	return workspaceFile(name, attr, uint64(dir.Ino)), nil
}

// Salvaged looks for a file by its names alone, for when a directory above it is lost. It may return nil.
func (w *Workspace) Salvaged(name string) *File {
	found := salvager{root: name}
	if lowlevel.FS.Salvage(w.ctx, w.FS, name, &found) != nil {
		return nil
	}
	return found.self
}

// LookUp is that of a [Side].
func (w *Workspace) LookUp(dir *File, name string) (*File, error) {
	attr, err := lowlevel.FS.Inodes(w.FS).Lookup(sqlfs.Ino(dir.ID.Inode), name)
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, &fs.PathError{Op: "lstat", Path: Join(dir.Path, name), Err: err}
	}
	return workspaceFile(Join(dir.Path, name), attr, dir.ID.Inode), nil
}

// List is that of a [Side].
func (w *Workspace) List(dir *File) (Listing, error) {
	entries, err := w.list(sqlfs.Ino(dir.ID.Inode))
	if err != nil || dir.AttributesLost {
		found := salvager{root: dir.Path}
		err := lowlevel.FS.Salvage(w.ctx, w.FS, dir.Path, &found)
		if err != nil && w.ctx.Err() == nil {
			found.Lose(lowlevel.FS.LossAt(dir.Path, err))
		}
		return found.Listing, w.ctx.Err()
	}
	listing := Listing{Files: make([]*File, len(entries))}
	for i, entry := range entries {
		listing.Files[i] = workspaceFile(Join(dir.Path, entry.Name), entry.Attr, dir.ID.Inode)
	}
	return listing, nil
}

// salvager gathers what can be read of one directory. Its files have no stamps.
type salvager struct {
	root string
	self *File
	Listing
}

func (s *salvager) Enter(name string, attr sqlfs.Attr, attrLost bool) error {
	file := workspaceFile(name, attr, 0)
	file.Stamp, file.AttributesLost = base.Stamp{}, attrLost
	if attrLost {
		file.Mode |= 0o700
	}
	if name == s.root {
		s.self = file
		return nil
	}
	s.Files = append(s.Files, file)
	return fs.SkipDir
}

func (s *salvager) Leave(string, sqlfs.Attr, bool) error { return nil }
func (s *salvager) Lose(loss sqlfs.Loss)                 { s.Losses = append(s.Losses, loss) }

// MarkQuiet is that of a [Side]. A child's mark holds only if its directory is still the one that
// the parent's stamp names, which the caller checks as it descends.
func (w *Workspace) MarkQuiet(ctx context.Context, _ *File, node *base.Node, slot base.Slot) error {
	type stamped struct {
		ino, dir uint64
		node     *base.Node
	}
	var all []stamped
	var gather func(dir *base.Node)
	gather = func(dir *base.Node) {
		for _, child := range dir.Children {
			if child.Stamps[slot].Check != 0 {
				all = append(all, stamped{child.Stamps[slot].Inode, dir.Stamps[slot].Inode, child})
			}
			if child.IsDir() {
				gather(child)
			}
		}
	}
	gather(node)
	slices.SortFunc(all, func(a, b stamped) int { return int(a.ino) - int(b.ino) })
	inos := make([]sqlfs.Ino, len(all))
	for i, file := range all {
		inos[i] = sqlfs.Ino(file.ino)
	}
	err := lowlevel.FS.ChangeTimes(ctx, w.FS, inos, func(ino sqlfs.Ino, ctime int64) {
		for ; len(all) > 0 && all[0].ino <= uint64(ino); all = all[1:] {
			file := all[0]
			file.node.Quiet = isUnchanged(file.node, slot, workspaceStamp(uint64(ino), file.dir, ctime))
		}
	})
	spreadNoise(node)
	if sqlfs.Errno(err) == syscall.EIO { // the rest is unmarked, and a listing will name the damage
		return ctx.Err()
	}
	return err
}

// IsAttached reports whether a directory shows a bucket.
func (w *Workspace) IsAttached(dir *File) bool {
	_, err := lowlevel.FS.Attachment(w.FS, dir.Path)
	return err == nil
}

// ReadFile returns the content of a regular file.
func (w *Workspace) ReadFile(name string) ([]byte, error) { return readFile(w, name) }

func (w *Workspace) open(file *File) (openFile, error) {
	opened, err := lowlevel.FS.OpenSalvaged(w.FS, sqlfs.Ino(file.ID.Inode))
	return openFile{opened, sqlfs.SeekData}, err
}

func (w *Workspace) readlink(file *File) (string, error) {
	return lowlevel.FS.Inodes(w.FS).Readlink(sqlfs.Ino(file.ID.Inode))
}
