// Package gather is a layer over SQLite's file access that joins the writes to its WAL.
//
// SQLite writes each page as two calls, a 24-byte header and the page, and those calls were the
// larger part of a commit's time. This layer holds back writes that follow one another, and makes
// them as one. The bytes in the file are the same. It is safe because:
//
//   - no other connection reads a frame until the frame that commits it has been written, and
//     that frame is never held back, nor anything before it;
//   - the connection's own reads, and every other call on the file, come after what is held;
//   - a failed write fails every later one of its transaction;
//   - what a transaction that rolls back leaves held is dropped before it gives up its lock.
//
// It relies on internals of modernc.org/sqlite and libc, which a user's module graph can upgrade. So
// it is used only with the versions in versions.go. With any other, SQLite's own file access is.
package gather

import (
	"encoding/binary"
	"net/url"
	"sync"
	"unsafe"

	"modernc.org/libc"
	"modernc.org/libc/sys/types"
	lib "modernc.org/sqlite/lib"
)

const (
	name = "computerfs"
	// capacity is just under the most that SQLite's own layer writes in one call.
	capacity        = 128<<10 - 1
	frameHeaderSize = 24
	walWriteLock    = 0
)

// URI returns the name that opens the database at an absolute path through this layer, or without it
// if the program was built with libraries that the layer was not tested with.
func URI(path string) string {
	uri := url.URL{Scheme: "file", Path: path}
	if builtAsTested() && !Disabled.Load() {
		register()
		uri.RawQuery = "vfs=" + name
	}
	return uri.String()
}

var (
	inner lib.Tsqlite3_vfs
	// files maps each open database, and its WAL, to its *file.
	files sync.Map
)

var register = sync.OnceFunc(func() {
	tls := libc.NewTLS()
	defer tls.Close()
	inner = *at[lib.Tsqlite3_vfs](lib.Xsqlite3_vfs_find(tls, 0))
	layer := inner
	layer.FzName, _ = libc.CString(name) // it fails only with no memory, and opening then does too
	layer.FxOpen = pointerTo(open)
	lib.Xsqlite3_vfs_register(tls, clone(tls, layer), 0)
})

// file is a database or a WAL. Only its own connection uses it.
type file struct {
	inner   lib.Tsqlite3_io_methods
	methods uintptr
	// wal and database link the two.
	wal, database *file

	buffer uintptr
	held   int32
	offset int64 // of what is held
	// committing says that the next write is the page of a frame that commits.
	committing bool
	failure    int32
}

func find(handle uintptr) *file {
	found, _ := files.Load(handle)
	return found.(*file)
}

func open(tls *libc.TLS, vfs, path, handle uintptr, flags int32, outFlags uintptr) int32 {
	code := like(open, inner.FxOpen)(tls, vfs, path, handle, flags, outFlags)
	if code != lib.SQLITE_OK || flags&(lib.SQLITE_OPEN_MAIN_DB|lib.SQLITE_OPEN_WAL) == 0 {
		return code
	}
	base := at[lib.Tsqlite3_file](handle)
	f := &file{inner: *at[lib.Tsqlite3_io_methods](base.FpMethods)}
	methods := f.inner
	methods.FxClose = pointerTo(closeFile)
	if flags&lib.SQLITE_OPEN_WAL == 0 {
		methods.FxShmLock, methods.FxFileControl = pointerTo(lock), pointerTo(control)
	} else {
		f.database = find(lib.Xsqlite3_database_file_object(tls, path))
		f.database.wal = f
		methods.FxWrite, methods.FxRead, methods.FxSync = pointerTo(write), pointerTo(read), pointerTo(syncFile)
		methods.FxTruncate, methods.FxFileSize = pointerTo(truncate), pointerTo(fileSize)
	}
	f.methods = clone(tls, methods)
	base.FpMethods = f.methods
	files.Store(handle, f)
	return code
}

func write(tls *libc.TLS, handle, data uintptr, length int32, offset int64) int32 {
	f := find(handle)
	if f.held > 0 && (offset != f.offset+int64(f.held) || length > capacity-f.held) {
		f.flush(tls, handle)
	}
	if f.failure != lib.SQLITE_OK {
		return f.failure
	}
	if f.buffer == 0 {
		f.buffer = libc.Xmalloc(tls, capacity)
	}
	if length > capacity || f.buffer == 0 {
		return like(write, f.inner.FxWrite)(tls, handle, data, length, offset)
	}
	bytes, follows, commits := libc.GoBytes(data, int(length)), f.held > 0, f.committing
	f.offset = offset - int64(f.held)
	f.held += int32(copy(libc.GoBytes(f.buffer, capacity)[f.held:], bytes))
	// The header of a frame that commits holds the database's size; any other holds 0 there.
	f.committing = length == frameHeaderSize && binary.BigEndian.Uint32(bytes[4:]) != 0
	// Such a header that follows no frame may be one whose checksum is being mended, with no page to come.
	if commits || f.committing && !follows {
		return f.flush(tls, handle)
	}
	return lib.SQLITE_OK
}

func (f *file) flush(tls *libc.TLS, handle uintptr) int32 {
	if f.held > 0 {
		f.failure = like(write, f.inner.FxWrite)(tls, handle, f.buffer, f.held, f.offset)
		f.held = 0
	}
	return f.failure
}

// afterFlush makes a call on a WAL once what is held has been written.
func afterFlush(tls *libc.TLS, handle uintptr, call func(inner *lib.Tsqlite3_io_methods) int32) int32 {
	f := find(handle)
	if code := f.flush(tls, handle); code != lib.SQLITE_OK {
		return code
	}
	return call(&f.inner)
}

func read(tls *libc.TLS, handle, data uintptr, length int32, offset int64) int32 {
	return afterFlush(tls, handle, func(inner *lib.Tsqlite3_io_methods) int32 {
		return like(read, inner.FxRead)(tls, handle, data, length, offset)
	})
}

func syncFile(tls *libc.TLS, handle uintptr, flags int32) int32 {
	return afterFlush(tls, handle, func(inner *lib.Tsqlite3_io_methods) int32 {
		return like(syncFile, inner.FxSync)(tls, handle, flags)
	})
}

func truncate(tls *libc.TLS, handle uintptr, size int64) int32 {
	return afterFlush(tls, handle, func(inner *lib.Tsqlite3_io_methods) int32 {
		return like(truncate, inner.FxTruncate)(tls, handle, size)
	})
}

func fileSize(tls *libc.TLS, handle, size uintptr) int32 {
	return afterFlush(tls, handle, func(inner *lib.Tsqlite3_io_methods) int32 {
		return like(fileSize, inner.FxFileSize)(tls, handle, size)
	})
}

func lock(tls *libc.TLS, handle uintptr, first, count, flags int32) int32 {
	f := find(handle)
	if f.wal != nil && first == walWriteLock {
		f.wal.held, f.wal.committing, f.wal.failure = 0, false, lib.SQLITE_OK
	}
	return like(lock, f.inner.FxShmLock)(tls, handle, first, count, flags)
}

// control has the disk start on what a checkpoint has copied, which SQLite syncs only much later.
func control(tls *libc.TLS, handle uintptr, operation int32, argument uintptr) int32 {
	if operation == lib.SQLITE_FCNTL_CKPT_DONE {
		startWriteback(int(at[lib.TunixFile](handle).Fh))
	}
	return like(control, find(handle).inner.FxFileControl)(tls, handle, operation, argument)
}

func closeFile(tls *libc.TLS, handle uintptr) int32 {
	f := find(handle)
	files.Delete(handle)
	if f.database != nil {
		f.database.wal = nil
	}
	defer libc.Xfree(tls, f.methods)
	defer libc.Xfree(tls, f.buffer)
	return like(closeFile, f.inner.FxClose)(tls, handle)
}

// SQLite is translated C. Its pointers are integers, and its memory is not the collector's.

func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

func clone[T any](tls *libc.TLS, value T) uintptr {
	address := libc.Xmalloc(tls, types.Size_t(unsafe.Sizeof(value)))
	*at[T](address) = value
	return address
}

// pointerTo returns a function, which must be no closure, as translated C refers to one.
func pointerTo[F any](function F) uintptr { return *(*uintptr)(unsafe.Pointer(&function)) }

// like returns the function at an address, which has the type of the given one.
func like[F any](_ F, address uintptr) F { return *(*F)(unsafe.Pointer(&address)) }
