package mount

import (
	"sync"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/zeebo/xxh3"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// A listing's offset names the last entry read, so it stays right while others come and go. Past
// these, it is a hash of the name.
const (
	offsetStart = iota
	offsetAfterDot
	offsetAfterDotDot
)

// The least that an entry takes in an answer, without its attributes and with them.
const (
	entryBytes     = 32
	entryPlusBytes = 160
)

func (f *fileSystem) OpenDir(<-chan struct{}, *fuse.OpenIn, *fuse.OpenOut) fuse.Status {
	return openDirStatus
}

func (f *fileSystem) FsyncDir(<-chan struct{}, *fuse.FsyncIn) fuse.Status {
	return status(f.view.Sync())
}

func (f *fileSystem) ReadDir(_ <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	return f.list(in, entryBytes, func(entry fuse.DirEntry, _ *sqlfs.Attr) bool { return out.AddDirEntry(entry) })
}

func (f *fileSystem) ReadDirPlus(_ <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	round := f.ledger.round.Load()
	return f.list(in, entryPlusBytes, func(entry fuse.DirEntry, attr *sqlfs.Attr) bool {
		answer := out.AddDirLookupEntry(entry)
		if answer != nil && attr != nil && !isFixed(nodeID(attr.Ino)) {
			f.answerEntry(place{in.NodeId, entry.Name}, attr, round, answer)
		}
		return answer != nil
	})
}

// list calls add with the entries after the request's offset, until one does not fit.
func (f *fileSystem) list(in *fuse.ReadIn, leastBytes int, add func(fuse.DirEntry, *sqlfs.Attr) bool) fuse.Status {
	known := f.ledger.find(in.NodeId)
	if isFixed(in.NodeId) {
		known = &node{}
	}
	if known == nil {
		return fuse.Status(syscall.ESTALE)
	}
	known.listed.Store(int64(f.ledger.now()))
	f.expireListing(in.NodeId, known)
	after, err := f.nameAt(in.NodeId, in.Offset)
	if err != nil {
		return status(err)
	}
	entries, err := f.entries(in.NodeId, after, int(in.Size)/leastBytes+1)
	if err != nil {
		return status(err)
	}
	for _, dot := range f.dots(in) {
		if !add(dot, nil) {
			return fuse.OK
		}
	}
	for i := range entries {
		entry := &entries[i]
		offset, number := f.cursors.add(entry.Name), lowlevel.FS.Serial(&entry.Attr)
		if !add(fuse.DirEntry{Name: entry.Name, Ino: number, Mode: uint32(entry.Mode), Off: offset}, &entry.Attr) {
			break
		}
	}
	// The empty answer that ends a listing lets the kernel start to use its copy. By now it has all the
	// earlier answers, so this is the time to drop one that an invalidation may have overtaken.
	ended := len(entries) == 0 && in.Offset >= offsetAfterDotDot
	if ended && (known.doubtful.Swap(false) || f.isAttached(in.NodeId)) {
		f.dropPages(in.NodeId)
	}
	return fuse.OK
}

// entries returns a page of a directory.
func (f *fileSystem) entries(dir nodeID, after string, limit int) (stored []sqlfs.Entry, err error) {
	if !isFixed(dir) {
		stored, err = lowlevel.FS.Inodes(f.view).List(f.ino(dir), after, limit)
	}
	return f.fixed.merge(dir, after, stored, len(stored) < limit), err
}

// dots returns those of "." and ".." that are still to be listed.
func (f *fileSystem) dots(in *fuse.ReadIn) []fuse.DirEntry {
	if in.Offset >= offsetAfterDotDot {
		return nil
	}
	parent := in.NodeId
	f.ledger.with(in.NodeId, func(known *node) { parent = known.parent })
	return []fuse.DirEntry{
		{Name: ".", Ino: f.shownNumber(in.NodeId), Mode: fuse.S_IFDIR, Off: offsetAfterDot},
		{Name: "..", Ino: f.shownNumber(parent), Mode: fuse.S_IFDIR, Off: offsetAfterDotDot},
	}[in.Offset:]
}

// nameAt returns the name that an offset stands for, searching the directory if it is not a recent one.
func (f *fileSystem) nameAt(dir nodeID, offset uint64) (string, error) {
	const page = 1024
	if offset <= offsetAfterDotDot {
		return "", nil
	}
	if name, found := f.cursors.find(offset); found {
		return name, nil
	}
	for after := ""; ; {
		entries, err := f.entries(dir, after, page)
		if err != nil {
			return "", err
		}
		if len(entries) == 0 {
			return "", syscall.EINVAL
		}
		for _, entry := range entries {
			if after = entry.Name; offsetOf(after) == offset {
				return after, nil
			}
		}
	}
}

// offsetOf returns a positive number well clear of the fixed offsets.
func offsetOf(name string) uint64 { return xxh3.HashString(name)>>3 | 1<<61 }

// cursorTable turns offsets back into names, for the names lately listed or removed.
type cursorTable struct {
	mutex         sync.Mutex // guards the maps
	recent, older map[uint64]string
}

func (c *cursorTable) add(name string) (offset uint64) {
	const capacity = 100_000
	offset = offsetOf(name)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.recent == nil || len(c.recent) >= capacity {
		c.older, c.recent = c.recent, map[uint64]string{}
	}
	c.recent[offset] = name
	return offset
}

func (c *cursorTable) find(offset uint64) (string, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if name, found := c.recent[offset]; found {
		return name, true
	}
	name, found := c.older[offset]
	return name, found
}
