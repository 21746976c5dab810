package engine

import (
	"errors"
	"io"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
)

// content is a file of the workspace, or a temporary one.
type content interface {
	io.ReaderAt
	io.WriterAt
	Truncate(size int64) error
	Flush() error
	size() (int64, error)
}

type stored struct{ *sqlfs.File }

func (s stored) size() (int64, error) {
	attr, err := s.Stat()
	return attr.Size, err
}

// file is one that SQLite has open.
type file struct {
	process             *Process
	content             content
	path                string
	ino                 sqlfs.Ino
	permissions         sqlfs.Mode
	readOnly, immutable bool

	// Only a database has a lease. level is the lock that SQLite believes it has.
	lease interface {
		Set(mode wiring.LockMode) (taken bool, err error)
	}
	level int32
	// index has the regions of the index of its WAL.
	index      []uintptr
	regionSize int
	// chunks has what has been read under the present lock, and misses counts the reads that it lacked.
	chunks map[int64]*[chunkSize]byte
	misses int
}

// release gives up what others could be waiting for.
func (f *file) release() {
	if f.lease != nil {
		_, _ = f.lease.Set(wiring.Unlocked) // nothing can be in the way
	}
	if opened, isStored := f.content.(stored); isStored {
		_ = opened.Close() // SQLite has synced what matters
	}
}

func withFile(tls *libc.TLS, handle uintptr, call func(f *file) int32) int32 {
	return withProcess(tls, func(p *Process) int32 { return call(p.files[handle]) })
}

func closeFile(tls *libc.TLS, handle uintptr) int32 {
	p := processOf(tls)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	f := p.files[handle]
	delete(p.files, handle)
	f.freeIndex()
	f.dropChunks()
	if inMemory, isTemporary := f.content.(*temporary); isTemporary {
		inMemory.keepBlocks(0)
	}
	f.release()
	return lib.SQLITE_OK
}

func readFile(tls *libc.TLS, handle, data uintptr, length int32, offset int64) int32 {
	return withFile(tls, handle, func(f *file) int32 {
		buffer := arrayAt[byte](data, length)
		isLocked := f.lease != nil && (f.level != lib.SQLITE_LOCK_NONE || f.immutable)
		if isLocked && f.readCached(buffer, offset) {
			return lib.SQLITE_OK
		}
		count, err := f.content.ReadAt(buffer, offset)
		if count == len(buffer) {
			return lib.SQLITE_OK
		}
		if err == nil || errors.Is(err, io.EOF) {
			clear(buffer[count:])
			return lib.SQLITE_IOERR_SHORT_READ
		}
		return lib.SQLITE_IOERR_READ
	})
}

func writeFile(tls *libc.TLS, handle, data uintptr, length int32, offset int64) int32 {
	return withFile(tls, handle, func(f *file) int32 {
		buffer := arrayAt[byte](data, length)
		_, err := f.content.WriteAt(buffer, offset)
		if err == nil {
			f.updateChunks(buffer, offset)
		} else {
			f.dropChunks()
		}
		return resultOf(err, lib.SQLITE_IOERR_WRITE)
	})
}

func truncateFile(tls *libc.TLS, handle uintptr, size int64) int32 {
	return withFile(tls, handle, func(f *file) int32 {
		f.dropChunks()
		return resultOf(f.content.Truncate(size), lib.SQLITE_IOERR_TRUNCATE)
	})
}

// syncFile commits, which reports any write that was lost. The workspace keeps writes in order, and
// is synced when the script ends.
func syncFile(tls *libc.TLS, handle uintptr, _ int32) int32 {
	return withFile(tls, handle, func(f *file) int32 { return resultOf(f.content.Flush(), lib.SQLITE_IOERR_FSYNC) })
}

func fileSize(tls *libc.TLS, handle, result uintptr) int32 {
	return withFile(tls, handle, func(f *file) int32 {
		size, err := f.content.size()
		*at[int64](result) = size
		return resultOf(err, lib.SQLITE_IOERR_FSTAT)
	})
}

func controlFile(tls *libc.TLS, handle uintptr, operation int32, argument uintptr) int32 {
	if operation != lib.SQLITE_FCNTL_HAS_MOVED {
		return lib.SQLITE_NOTFOUND
	}
	// SQLite does not write a database that has lost its name, since the journal would be another's.
	return withFile(tls, handle, func(f *file) int32 {
		attr, err := f.process.view().Stat(f.path)
		*at[int32](argument) = truth(f.lease != nil && (err != nil || attr.Ino != f.ino))
		return lib.SQLITE_OK
	})
}

func sectorSize(*libc.TLS, uintptr) int32 { return lib.SQLITE_DEFAULT_SECTOR_SIZE }

func characteristics(tls *libc.TLS, handle uintptr) int32 {
	p := processOf(tls)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.files[handle].immutable {
		return lib.SQLITE_IOCAP_IMMUTABLE
	}
	return lib.SQLITE_IOCAP_POWERSAFE_OVERWRITE
}
