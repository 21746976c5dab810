package sqlfs

import (
	"bytes"
	"errors"
	"io"
	"path"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring"
)

// openHost opens a regular file of the host's. If another has taken its place, it is gone.
func (v layerView) openHost(host *hostFile) (wiring.LowerContent, error) {
	content, err := v.host.Open(host.path)
	if err != nil {
		return nil, withoutPath(err)
	}
	file, err := content.Stat()
	if err == nil && !host.is(file) {
		err = syscall.ENOENT
	}
	if err != nil {
		_ = content.Close() // it was only read
		return nil, withoutPath(err)
	}
	host.last.Store(file)
	return content, nil
}

// copyIn makes a host's file the workspace's own, and does nothing to any other. A regular file is read
// from content if that is not nil, and is left empty unless keep is set.
//
// The mirror takes the host's content as no command's work, and only then is claimed. So history has
// the file as the command found it, for its diff.
func (v layerView) copyIn(ino Ino, content wiring.LowerContent, keep bool) error {
	host, attr, err := v.hostOf(ino)
	if host == nil {
		return err
	}
	var gathered *File
	if !attr.Mode.IsRegular() {
		_, err = v.refresh(host)
	} else if keep {
		gathered, err = v.gather(host, content)
	}
	if err != nil {
		return err
	}
	if gathered != nil {
		defer gathered.Close()
	}
	return v.view.write(func(t *transaction) error {
		if err := t.reserve(makeCost(host.at.Name)); err != nil {
			return err
		}
		row, err := t.rowFor(ino)
		if err != nil || !row.has(markMirror) {
			return err
		}
		var source *inode
		if gathered != nil {
			if source, err = t.gatheredRow(gathered); err != nil {
				return err
			}
		}
		t.unrecorded(func() { t.fillMirror(row, host, source) })
		t.claim(row)
		row.unmark(markMirror)
		if row.mode.IsRegular() && !keep {
			row.size, row.mtime = 0, t.now
		}
		return nil
	})
}

// gatheredRow returns the row of a file that has no name, with room to share its chunks.
func (t *transaction) gatheredRow(gathered *File) (*inode, error) {
	if err := gathered.written.failure; err != nil {
		return nil, err
	}
	source, err := t.inode(gathered.ino)
	if err != nil {
		return nil, err
	}
	return source, t.reserve(shareCost(source, source.size))
}

// fillMirror gives a mirror the host's present attributes, and the content of source unless that is nil.
func (t *transaction) fillMirror(row *inode, host *hostFile, source *inode) {
	attr := host.attr(row)
	t.touch(row)
	row.mode, row.atime, row.mtime = attr.Mode, nanoseconds(attr.Atime), nanoseconds(attr.Mtime)
	t.setOrigin(row, attr.serial, "")
	switch {
	case source != nil:
		t.resize(row, 0)
		t.share(row, source, 0, 0, source.size)
		t.flushBlock(row)
	case row.mode.IsSymlink():
		t.setData(row, []byte(host.last.Load().Target), 0)
		row.size = int64(len(row.data))
	case row.mode.IsRegular():
		row.size = attr.Size
	}
}

// gather copies a host's file into one that has no name, so that a kill leaves nothing of it.
func (v layerView) gather(host *hostFile, content wiring.LowerContent) (gathered *File, err error) {
	if content == nil {
		if content, err = v.openHost(host); err != nil {
			return nil, err
		}
		defer content.Close()
	}
	gathered = &File{view: v.plain().view.Batched(), flag: syscall.O_RDWR, mode: TypeRegular}
	err = gathered.view.write(func(t *transaction) error {
		if err := t.reserve(inodeCost); err != nil {
			return err
		}
		return t.holdNew(gathered, t.newInode(Node{Mode: TypeRegular}))
	})
	if err == nil {
		err = copySparsely(gathered, content, host.last.Load().Size)
	}
	if err != nil {
		_ = gathered.Close() // the first failure is the cause
		return nil, withoutPath(err)
	}
	return gathered, nil
}

// copySparsely leaves a hole for each block of zeros.
func copySparsely(to *File, from io.ReaderAt, likelySize int64) error {
	buffer := make([]byte, min(max(likelySize+1, blockUnit), chunkSize))
	for offset := int64(0); ; {
		count, err := from.ReadAt(buffer, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(bytes.TrimLeft(buffer[:count], "\x00")) > 0 {
			if _, err := to.WriteAt(buffer[:count], offset); err != nil {
				return err
			}
		}
		offset += int64(count)
		if count < len(buffer) {
			return to.Truncate(offset)
		}
	}
}

// copyTreeIn is copyIn for all in a directory that git will not ignore once it has the path name.
// It reports whether that was everything, and the directory then shows no more of the host's.
func (v layerView) copyTreeIn(dir Ino, name string) (isWhole bool, err error) {
	entries, err := v.list(dir, "", 0)
	if err != nil {
		return false, err
	}
	isWhole = true
	for _, found := range entries {
		arrival, isCopied := path.Join(name, found.Name), true
		switch {
		case v.isAttachment(found.Ino):
		case v.ignoresPath(arrival, found.Mode.IsDir()):
			isCopied = false
		case found.Mode.IsDir():
			isCopied, err = v.copyTreeIn(found.Ino, arrival)
		default:
			err = v.copyIn(found.Ino, nil, true)
		}
		if err != nil {
			return false, err
		}
		isWhole = isWhole && isCopied
	}
	if err := v.copyIn(dir, nil, true); err != nil || !isWhole {
		return false, err
	}
	return true, onInode(v.view.write, dir, func(t *transaction, row *inode) error {
		t.claim(row)
		row.unmark(markMoved)
		row.mark(markOpaque)
		return nil
	})
}

func (v layerView) setattr(ino Ino, change AttrChange) (Attr, error) {
	attr, err := v.stat(ino)
	if err != nil {
		return attr, err
	}
	if attr.marks&markMirror != 0 {
		if err := checkChange(&inode{inodeRow: inodeRow{mode: attr.Mode}}, change); err != nil {
			return attr, err
		}
		if change.leavesAsItIs(attr) { // as when npm sets the mode of every program again
			return attr, nil
		}
		if err := v.copyIn(ino, nil, change.Size == nil || *change.Size > 0); err != nil {
			return attr, err
		}
	}
	err = onInode(v.view.write, ino, func(t *transaction, node *inode) error {
		err := t.setattr(node, change)
		attr = node.layeredAttr()
		return err
	})
	return attr, err
}

func (c AttrChange) leavesAsItIs(attr Attr) bool {
	return c.Size == nil && c.Atime == nil && c.Mtime == nil && (c.Perm == nil || *c.Perm == attr.Mode.Perm()) &&
		(c.UID == nil || *c.UID == attr.UID) && (c.GID == nil || *c.GID == attr.GID) &&
		(c.UID == nil && c.GID == nil || attr.Mode&(SetUID|SetGID) == 0)
}

// isOnHost reports whether a file is a host's, which shows no extended attributes.
func (n inodeView) isOnHost(ino Ino) bool {
	v, ok := n.layered(ino)
	if !ok {
		return false
	}
	host, _, _ := v.hostOf(ino) // the caller meets any failure again
	return host != nil
}

// ownedOrRewound refuses the use of a file whose content an undo has just given back to the host.
func (r *inodeRow) ownedOrRewound() error {
	if r.has(markMirror) && !r.mode.IsDir() {
		return ErrRewound
	}
	return nil
}
