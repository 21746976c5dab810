package sqlfs

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring"
)

const (
	maxXattrValue = 64 << 10
	maxXattrBytes = 128 << 10 // of one file
)

// xattrs are stored in the inode's row, in name order, each as a name, a NUL, a four-byte
// big-endian length and the value.
type xattrs map[string][]byte

func (r *inodeRow) decodeXattrs() xattrs {
	decoded := xattrs{}
	for rest := r.xattrs; len(rest) > 0; {
		name, after, _ := bytes.Cut(rest, []byte{0})
		if len(after) < 4 || int(binary.BigEndian.Uint32(after)) > len(after)-4 {
			panic(storageFailure{damaged("the extended attributes of inode %d cannot be read", r.id)})
		}
		end := 4 + binary.BigEndian.Uint32(after)
		decoded[string(name)], rest = after[4:end], after[end:]
	}
	return decoded
}

func (x xattrs) encode() (encoded []byte) {
	for _, name := range slices.Sorted(maps.Keys(x)) {
		encoded = append(append(encoded, name...), 0)
		encoded = append(binary.BigEndian.AppendUint32(encoded, uint32(len(x[name]))), x[name]...)
	}
	return encoded
}

// Xattr returns the value of an extended attribute, or ENODATA.
func (n inodeView) Xattr(ino Ino, name string) (value []byte, err error) {
	if name == originXattr || n.isOnHost(ino) {
		return nil, syscall.ENODATA
	}
	err = onInode(n.view.read, ino, func(_ *transaction, node *inode) error {
		stored, ok := node.decodeXattrs()[name]
		if !ok {
			return syscall.ENODATA
		}
		value = bytes.Clone(stored)
		return nil
	})
	return value, err
}

// XattrNames lists a file's extended attributes.
func (n inodeView) XattrNames(ino Ino) (names []string, err error) {
	if n.isOnHost(ino) {
		return nil, nil
	}
	err = onInode(n.view.read, ino, func(_ *transaction, node *inode) error {
		all := node.decodeXattrs()
		delete(all, originXattr)
		names = slices.Sorted(maps.Keys(all))
		return nil
	})
	return names, err
}

// SetXattr stores an extended attribute.
func (n inodeView) SetXattr(ino Ino, name string, value []byte, how wiring.XattrMode) error {
	if layer, ok := n.layered(ino); ok {
		if err := layer.copyIn(ino, nil, true); err != nil {
			return err
		}
	}
	return n.changeXattrs(ino, func(all xattrs) error {
		switch _, exists := all[name]; {
		case name == "" || len(name) > MaxName || strings.Contains(name, "\x00"):
			return syscall.ERANGE
		case len(value) > maxXattrValue:
			return syscall.E2BIG
		case exists && how&wiring.XattrCreate != 0:
			return syscall.EEXIST
		case !exists && how&wiring.XattrReplace != 0:
			return syscall.ENODATA
		}
		all[name] = value
		return nil
	})
}

// RemoveXattr removes an extended attribute.
func (n inodeView) RemoveXattr(ino Ino, name string) error {
	if name == originXattr || n.isOnHost(ino) {
		return syscall.ENODATA
	}
	return n.changeXattrs(ino, func(all xattrs) error {
		if _, exists := all[name]; !exists {
			return syscall.ENODATA
		}
		delete(all, name)
		return nil
	})
}

func (n inodeView) changeXattrs(ino Ino, change func(xattrs) error) error {
	return onInode(n.view.write, ino, func(t *transaction, node *inode) error {
		if node.readOnly() {
			return syscall.EROFS
		}
		all := node.decodeXattrs()
		if err := change(all); err != nil {
			return err
		}
		encoded := all.encode()
		if len(encoded) > maxXattrBytes {
			return syscall.ENOSPC
		}
		if err := t.reserve(int64(len(encoded) - len(node.xattrs))); err != nil {
			return err
		}
		t.claim(node)
		t.setXattrs(node, encoded)
		return nil
	})
}

func (t *transaction) setXattrs(node *inode, encoded []byte) {
	t.charge(int64(len(encoded) - len(node.xattrs)))
	node.xattrs = encoded
}
