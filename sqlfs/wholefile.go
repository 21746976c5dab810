package sqlfs

import (
	"cmp"
	"errors"
	"io"
	"syscall"
)

// maxWholeFile is the most that ReadFile loads. A file with holes may be far longer than the cap.
const maxWholeFile = 2 << 30

var errTooLong = &Failure{syscall.EFBIG, "exceeds the limit of 2 GiB on a file that is read whole"}

// ReadFile returns a file's content, as it was at one moment.
func (f *FS) ReadFile(name string) (content []byte, err error) {
	err = f.readFile("open", name, followAll, func(t *transaction, node *inode) error {
		switch {
		case node.mode.IsDir():
			return syscall.EISDIR
		case node.size > maxWholeFile:
			return errTooLong
		case !node.mode.IsRegular() || node.source != nil:
			return errNotStored
		}
		content = t.readAll(node)
		return nil
	})
	if !errors.Is(err, errNotStored) {
		return content, err
	}
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	if content, err = io.ReadAll(io.LimitReader(file, maxWholeFile+1)); len(content) > maxWholeFile {
		content, err = nil, file.fail("read", errTooLong)
	}
	return content, cmp.Or(err, file.Close())
}

// WriteFile makes data a file's content, all at once or not at all. A file that exists keeps its
// inode and mode; a new one gets perm.
func (f *FS) WriteFile(name string, data []byte, perm Mode) error {
	err := f.writePath("write", name, followToCreate, func(t *transaction, at place) error {
		return t.writeWhole(at, data, perm)
	})
	if !errors.Is(err, errNotStored) {
		return err
	}
	file, err := f.OpenFile(name, syscall.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}

// replaceContent returns the file at a place, made or emptied, with room for cost more.
func (t *transaction) replaceContent(at place, perm Mode, cost int64) (*inode, error) {
	switch node := at.node; {
	case at.slash || node != nil && node.mode.IsDir():
		return nil, syscall.EISDIR
	case node == nil:
		if err := at.vacant(false); err != nil {
			return nil, err
		}
		if err := t.reserve(makeCost(at.name) + cost); err != nil {
			return nil, err
		}
		return t.makeReserved(at, t.view.regularNode(perm)), nil
	case !node.mode.IsRegular():
		return nil, errNotStored
	case node.source != nil:
		return nil, syscall.EROFS
	}
	if err := t.reserve(cost); err != nil {
		return nil, err
	}
	t.modify(at.node)
	t.resize(at.node, 0)
	return at.node, nil
}

// Rewrite replaces a regular file's content with what edit makes of it. No other writer comes
// between the read and the write, so edit must be quick, and must not use the store.
func (f *FS) Rewrite(name string, edit func(content []byte) ([]byte, error)) error {
	return f.writePath("rewrite", name, followAll, func(t *transaction, at place) error {
		switch err := at.exists(); {
		case err != nil:
			return err
		case at.node.mode.IsDir():
			return syscall.EISDIR
		case at.node.source != nil:
			return syscall.EROFS
		case !at.node.mode.IsRegular():
			return syscall.EINVAL
		case at.node.size > maxWholeFile:
			return errTooLong
		}
		data, err := edit(t.readAll(at.node))
		if err != nil {
			return err
		}
		return t.writeWhole(at, data, 0)
	})
}

func (t *transaction) writeWhole(at place, data []byte, perm Mode) error {
	size := int64(len(data))
	node, err := t.replaceContent(at, perm, size+blockCount(size)*(extentCost+chunkCost))
	if err == nil {
		t.putBytes(node, data, 0)
	}
	return err
}
