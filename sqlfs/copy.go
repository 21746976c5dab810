package sqlfs

import (
	"cmp"
	"errors"
	"io"
	"syscall"
)

// errNotStored says that a file is not a stored regular one, and so must be opened and streamed.
var errNotStored = errors.New("the file has no stored content")

// CopyFile gives to, which is made with perm if it is missing, the content of the file from.
// The two share their chunks.
func (f *FS) CopyFile(from, to string, perm Mode) error {
	failed := from
	err := f.writePath("copy", from, followAll, func(t *transaction, source place) error {
		failed = from
		if err := source.exists(); err != nil {
			return err
		}
		if source.node.mode.IsDir() {
			return syscall.EISDIR
		}
		if !source.node.mode.IsRegular() || source.node.source != nil {
			return errNotStored
		}
		failed = to
		target, err := t.resolve(to, followToCreate)
		if err != nil {
			return err
		}
		if target.node == source.node && !target.slash {
			return syscall.EINVAL
		}
		node, err := t.replaceContent(target, perm, shareCost(source.node, source.node.size))
		if err == nil {
			t.share(node, source.node, 0, 0, source.node.size)
		}
		return err
	})
	if errors.Is(err, errNotStored) {
		return f.copyBytes(from, to, perm)
	}
	return pathError("copy", failed, errors.Unwrap(err))
}

func (f *FS) copyBytes(from, to string, perm Mode) error {
	source, err := f.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := f.OpenFile(to, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_TRUNC, perm)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(target, source, make([]byte, 16*chunkSize))
	return cmp.Or(err, target.Close())
}

// CopyRange copies up to length bytes of source, from one offset to another in f, and returns
// the count. Whole blocks at the same place in their files' blocks are shared.
func (f *File) CopyRange(source *File, from, to, length int64) (copied int64, err error) {
	if !source.readable() {
		return 0, f.fail("copy", syscall.EBADF)
	}
	if source.view.store == f.view.store && source.view.snapshot == 0 && source.regular() &&
		from%chunkSize == 0 && to%chunkSize == 0 && !source.isOnHost() {
		err = f.change("copy", func(t *transaction, target *inode) error {
			if f.wouldLeaveGap(target, to) {
				return ErrRewound
			}
			origin, err := t.inode(source.ino)
			if err == nil {
				err = origin.ownedOrRewound()
			}
			if err == nil {
				copied, err = t.shareRange(target, origin, from, to, length)
			}
			if copied > 0 {
				f.reached = to + copied
			}
			return err
		})
	}
	if err != nil || copied == length {
		return copied, err
	}
	rest, err := io.CopyBuffer(io.NewOffsetWriter(f, to+copied),
		io.NewSectionReader(source, from+copied, length-copied), nil)
	return copied + rest, err
}

// shareRange shares as much of a range as whole blocks allow, and returns the count.
func (t *transaction) shareRange(target, source *inode, from, to, length int64) (int64, error) {
	length = max(0, min(length, source.size-from))
	if err := cmp.Or(checkRange(from, length), checkRange(to, length)); err != nil {
		return 0, err
	}
	if target == source && from < to+length && to < from+length {
		return 0, syscall.EINVAL
	}
	if from+length < source.size || to+length < target.size {
		length -= length % chunkSize
	}
	if length == 0 {
		return 0, nil
	}
	cost := shareCost(source, length)
	if len(source.data) > 0 {
		cost += source.dataAt%chunkSize + chunkCost
	}
	if err := t.reserve(cost); err != nil {
		return 0, err
	}
	t.modify(target)
	t.share(target, source, from/chunkSize, to/chunkSize, length)
	return length, nil
}

func shareCost(source *inode, length int64) int64 {
	return min(source.extents+2, blockCount(length))*extentCost + min(length, inlineSize)
}

// share gives target, from one position on, the blocks of source from another.
func (t *transaction) share(target, source *inode, from, to, length int64) {
	t.flushBlock(source)
	count := blockCount(length)
	t.clearBlocks(target, to, to+count)
	for shared := range t.extents(source, from, from+count) {
		t.referChunk(shared.chunk, 1)
		t.setExtent(target, extent{position: to + shared.position - from}, shared.chunk)
	}
	position := source.dataAt / chunkSize
	switch {
	case !source.dataIn(from, from+count):
	case len(target.data) == 0:
		t.setData(target, source.verifiedData(), source.dataAt+(to-from)*chunkSize)
	default: // its row is taken
		t.storeBlock(target, to+position-from, t.blockAt(source, position).data)
	}
	target.size = max(target.size, to*chunkSize+length)
}
