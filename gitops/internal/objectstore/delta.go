package objectstore

import (
	"encoding/binary"
	"errors"
	"fmt"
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
	baseSize, size, delta := deltaSizes(delta)
	if baseSize != uint64(len(base)) {
		return nil, errDelta
	}
	if size > MaxLoaded {
		return nil, fmt.Errorf("a delta of %d bytes passes the limit of %d for an object in memory", size, MaxLoaded)
	}
	result := make([]byte, 0, min(int(size), 2*len(base)+len(delta)))
	for len(delta) > 0 {
		code := delta[0]
		source, offset, length := delta[1:], 0, int(code)
		if code&0x80 == 0 {
			delta = source[min(length, len(source)):]
		} else {
			source = base
			offset, length, delta = copyOperands(code, delta[1:])
		}
		if length == 0 || offset+length > len(source) || len(result)+length > int(size) {
			return nil, errDelta
		}
		result = append(result, source[offset:offset+length]...)
	}
	if len(result) != int(size) {
		return nil, errDelta
	}
	return result, nil
}

// copyOperands reads the bytes that the bits of a copy instruction call for. If they are not all
// there, the length is 0.
func copyOperands(code byte, delta []byte) (offset, length int, rest []byte) {
	var operands uint64
	for bit := range 7 {
		if code&(1<<bit) == 0 {
			continue
		}
		if len(delta) == 0 {
			return 0, 0, nil
		}
		operands, delta = operands|uint64(delta[0])<<(8*bit), delta[1:]
	}
	if length = int(operands >> 32); length == 0 {
		length = 0x10000
	}
	return int(uint32(operands)), length, delta
}
