package sqlfs

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// onlyRefreshed reports whether a path is git's index, and two versions of it list the same files.
// git status rewrites the index to note new file times, which is no change worth an undo.
func (t *transaction) onlyRefreshed(path string, then *past, was Ino, later *past, is Ino) bool {
	if !strings.HasSuffix(path, "/index") || !strings.Contains(path, "/.git/") {
		return false
	}
	listing := func(at *past, ino Ino) (files []byte) {
		t.in(at, func() {
			if node := t.storedInode(ino); node != nil && node.mode.IsRegular() && node.size <= maxComparedSize {
				files = indexedFiles(t.readAll(node))
			}
		})
		return files
	}
	before := listing(then, was)
	return before != nil && bytes.Equal(before, listing(later, is))
}

// indexedFiles returns the entries of a git index without their cached stat fields, or nil if it
// is not one.
func indexedFiles(index []byte) []byte {
	const (
		modeAt, hashAt, flagsAt, nameAt = 24, 40, 60, 62
		extendedFlag                    = 0x40
	)
	if len(index) < 12 || string(index[:4]) != "DIRC" {
		return nil
	}
	version, count := binary.BigEndian.Uint32(index[4:]), binary.BigEndian.Uint32(index[8:])
	files, rest := []byte{}, index[12:]
	for range count {
		start := nameAt
		if len(rest) > flagsAt && rest[flagsAt]&extendedFlag != 0 {
			start += 2
		}
		if version == 4 && len(rest) > start { // how much of the last name to drop, which may be 0
			_, length := binary.Uvarint(rest[start:])
			start += max(length, 0)
		}
		if len(rest) <= start {
			return nil
		}
		end := start + bytes.IndexByte(rest[start:], 0) + 1
		if version < 4 {
			end = (end + 7) &^ 7
		}
		if end > len(rest) {
			return nil
		}
		files = append(append(files, rest[modeAt:modeAt+4]...), rest[hashAt:end]...)
		rest = rest[end:]
	}
	return files
}
