package engine

import (
	"unsafe"

	"modernc.org/libc"
	"modernc.org/libc/sys/types"
)

// SQLite is translated C. Its pointers are integers, and its memory is not the collector's.

const pointerSize = unsafe.Sizeof(uintptr(0))

func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

func arrayAt[T any](address uintptr, length int32) []T {
	if address == 0 {
		return nil
	}
	return unsafe.Slice(at[T](address), length)
}

// unionPointer reads a union whose present member is a pointer.
func unionPointer[T any](union *T) uintptr { return *(*uintptr)(unsafe.Pointer(union)) }

// allocate returns memory that the caller must free.
func allocate(tls *libc.TLS, size int) uintptr {
	address := libc.Xcalloc(tls, 1, types.Size_t(size))
	if address == 0 {
		panic("out of memory")
	}
	return address
}

func clone[T any](tls *libc.TLS, value T) uintptr {
	address := allocate(tls, int(unsafe.Sizeof(value)))
	*at[T](address) = value
	return address
}

func cString[T string | []byte](tls *libc.TLS, text T) uintptr {
	address := allocate(tls, len(text)+1)
	copy(unsafe.Slice(at[byte](address), len(text)), text)
	return address
}

// pointerTo returns a function, which must be no closure, as translated C refers to one.
func pointerTo[F any](function F) uintptr { return *(*uintptr)(unsafe.Pointer(&function)) }

func functionAt[F any](address uintptr) F { return *(*F)(unsafe.Pointer(&address)) }

func truth(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
