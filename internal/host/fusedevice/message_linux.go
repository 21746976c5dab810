package fusedevice

import (
	"encoding/binary"

	"github.com/hanwen/go-fuse/v2/fuse"
)

// Where a request has its kind, its number and its caller, and a read its size. See linux/fuse.h.
const (
	opcodeAt   = 4
	uniqueAt   = 8
	callerAt   = 32
	readSizeAt = 56
)

// callerOf returns the id of the thread that made a request, or 0 if the kernel made it.
func callerOf(request []byte) uint32 { return binary.NativeEndian.Uint32(request[callerAt:]) }

// isAwaited reports whether a request's caller is likely to be asleep until the answer. A large read
// is as a rule one that the kernel makes ahead of it.
func isAwaited(request []byte) bool {
	return callerOf(request) != 0 && !isRelease(request) && !isLargeRead(request)
}

// isLargeRead reports whether a request takes long enough to be worth waking another reader for.
func isLargeRead(request []byte) bool {
	const readOpcode, large = 15, 128 << 10
	return binary.NativeEndian.Uint32(request[opcodeAt:]) == readOpcode &&
		binary.NativeEndian.Uint32(request[readSizeAt:]) >= large
}

// refusal answers a request that go-fuse would not take. Its caller would otherwise wait for ever,
// deaf to signals.
func refusal(request []byte, status fuse.Status) []byte {
	return message(binary.NativeEndian.Uint64(request[uniqueAt:]), status, nil)
}

// message is an answer to the request of that number. A notice answers request 0, and has its kind
// in the place of the status.
func message(unique uint64, status fuse.Status, body []byte) []byte {
	const headerSize = 16
	header := binary.NativeEndian.AppendUint32(nil, uint32(headerSize+len(body)))
	header = binary.NativeEndian.AppendUint32(header, uint32(-status))
	return append(binary.NativeEndian.AppendUint64(header, unique), body...)
}
