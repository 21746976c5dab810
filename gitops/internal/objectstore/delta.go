package objectstore

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

var errDelta = errors.New("malformed delta")

// deltaSizes splits a delta into the sizes of its base and result, and its instructions.
func deltaSizes(delta []byte) (base, result uint64, instructions []byte) {
	base, n := binary.Uvarint(delta)
	delta = delta[max(n, 0):]
	result, n = binary.Uvarint(delta)
	return base, result, delta[max(n, 0):]
}

// ApplyDelta returns the object that a pack's delta makes of base.
func ApplyDelta(base, delta []byte) ([]byte, error) {
	baseSize, size, instructions := deltaSizes(delta)
	if baseSize != uint64(len(base)) {
		return nil, errDelta
	}
	if size > MaxLoaded {
		return nil, fmt.Errorf("a delta of %d bytes exceeds the limit of %d for an object in memory", size, MaxLoaded)
	}
	if len(base) == 0 {
		// go-git refuses an empty base, which git allows, so it gets a base of one byte.
		base = []byte{0}
		delta = append(binary.AppendUvarint([]byte{1}, size), instructions...)
	}
	result, err := packfile.PatchDelta(base, delta)
	if err != nil || uint64(len(result)) != size {
		return nil, errDelta
	}
	return result, nil
}
