package engine

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"syscall"
	"time"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const maxPath = 4096

// vfsName and fileMethods are set once, by registerVFS.
var vfsName, fileMethods uintptr

func registerVFS(tls *libc.TLS) {
	vfsName = cString(tls, "computerfs-script")
	fileMethods = clone(tls, lib.Tsqlite3_io_methods{
		FiVersion: 2,
		FxClose:   pointerTo(closeFile), FxRead: pointerTo(readFile), FxWrite: pointerTo(writeFile),
		FxTruncate: pointerTo(truncateFile), FxSync: pointerTo(syncFile), FxFileSize: pointerTo(fileSize),
		FxLock: pointerTo(lockFile), FxUnlock: pointerTo(unlockFile), FxCheckReservedLock: pointerTo(checkReserved),
		FxFileControl: pointerTo(controlFile), FxSectorSize: pointerTo(sectorSize),
		FxDeviceCharacteristics: pointerTo(characteristics),
		FxShmMap:                pointerTo(mapIndex), FxShmLock: pointerTo(lockIndex),
		FxShmBarrier: pointerTo(orderIndex), FxShmUnmap: pointerTo(unmapIndex),
	})
	lib.Xsqlite3_vfs_register(tls, clone(tls, lib.Tsqlite3_vfs{
		FiVersion: 2, FszOsFile: int32(unsafe.Sizeof(lib.Tsqlite3_file{})), FmxPathname: maxPath, FzName: vfsName,
		FxOpen: pointerTo(openFile), FxDelete: pointerTo(deleteFile), FxAccess: pointerTo(accessFile),
		FxFullPathname: pointerTo(fullPath), FxRandomness: pointerTo(randomness), FxSleep: pointerTo(sleep),
		FxCurrentTimeInt64: pointerTo(currentTime),
	}), 0)
}

// withProcess runs a call of the VFS, unless the process has been abandoned.
func withProcess(tls *libc.TLS, call func(p *Process) int32) int32 {
	p := processOf(tls)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.abandoned {
		return lib.SQLITE_IOERR
	}
	return call(p)
}

// resultOf returns the code for an error, which is usually the one given.
func resultOf(err error, usual int32) int32 {
	switch {
	case err == nil:
		return lib.SQLITE_OK
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, ErrMemory):
		return lib.SQLITE_FULL
	}
	return usual
}

// fullPath resolves a database's name, just before it is opened. Its journal is named after the result.
func fullPath(tls *libc.TLS, _, name uintptr, room int32, result uintptr) int32 {
	return withProcess(tls, func(p *Process) int32 {
		path, options, err := parseURI(libc.GoString(name))
		if err == nil && options.inMemory {
			err = errors.New("a URI for memory is not supported here: use ':memory:'")
		}
		if err != nil {
			p.refusal = err.Error()
			return lib.SQLITE_CANTOPEN
		}
		real, err := p.view().RealPath(path, sqlfs.MissingLast)
		if err != nil || len(real) >= int(room) {
			return lib.SQLITE_CANTOPEN
		}
		copy(arrayAt[byte](result, room), real+"\x00")
		clear(p.uris)
		p.uris[real] = options
		if attr, err := p.view().Lstat(path); err == nil && attr.Mode.IsSymlink() {
			return lib.SQLITE_OK_SYMLINK
		}
		return lib.SQLITE_OK
	})
}

func openFile(tls *libc.TLS, _, name, handle uintptr, flags int32, resultFlags uintptr) int32 {
	at[lib.Tsqlite3_file](handle).FpMethods = 0
	return withProcess(tls, func(p *Process) int32 {
		f, err := p.open(libc.GoString(name), flags)
		if err != nil {
			return resultOf(err, lib.SQLITE_CANTOPEN)
		}
		if f.readOnly {
			flags = flags&^(lib.SQLITE_OPEN_READWRITE|lib.SQLITE_OPEN_CREATE) | lib.SQLITE_OPEN_READONLY
		}
		if resultFlags != 0 {
			*at[int32](resultFlags) = flags
		}
		p.files[handle] = f
		at[lib.Tsqlite3_file](handle).FpMethods = fileMethods
		return lib.SQLITE_OK
	})
}

func (p *Process) open(path string, flags int32) (*file, error) {
	f := &file{process: p, path: path, readOnly: flags&lib.SQLITE_OPEN_READWRITE == 0}
	if path == "" || flags&lib.SQLITE_OPEN_DELETEONCLOSE != 0 {
		f.content = &temporary{process: p}
		return f, nil
	}
	creates := flags&lib.SQLITE_OPEN_CREATE != 0
	permissions := sqlfs.Mode(0o644)
	if flags&lib.SQLITE_OPEN_MAIN_DB != 0 {
		options := p.uris[path]
		f.readOnly = f.readOnly || options.readOnly
		f.immutable = options.immutable
		creates = creates && !options.mustExist
	}
	if flags&(lib.SQLITE_OPEN_MAIN_JOURNAL|lib.SQLITE_OPEN_WAL) != 0 {
		if database := p.databaseOf(path); database != nil {
			f.readOnly = f.readOnly || database.readOnly
			permissions = database.permissions
		}
	}
	attr, err := p.view().Stat(path)
	if err == nil && !attr.Mode.IsRegular() {
		return nil, syscall.EINVAL
	}
	if errors.Is(err, fs.ErrNotExist) && f.readOnly && flags&lib.SQLITE_OPEN_WAL != 0 {
		f.content = &temporary{process: p} // a reader needs a WAL, but need not leave one
		return f, nil
	}
	mode := syscall.O_RDWR
	if creates {
		mode |= syscall.O_CREAT
	}
	if flags&lib.SQLITE_OPEN_EXCLUSIVE != 0 {
		mode |= syscall.O_EXCL
	}
	if f.readOnly {
		mode = syscall.O_RDONLY
	}
	opened, err := p.view().OpenFile(path, mode, permissions)
	if errors.Is(err, syscall.EROFS) || errors.Is(err, fs.ErrPermission) {
		f.readOnly = true
		opened, err = p.view().Open(path)
	}
	if err != nil {
		return nil, err
	}
	f.content = stored{opened}
	if attr, err := opened.Stat(); err == nil {
		f.permissions = attr.Mode & 0o777
		f.ino = attr.Ino
	}
	if flags&lib.SQLITE_OPEN_MAIN_DB != 0 {
		f.lease = lowlevel.FS.RecordLease(opened)
	}
	return f, nil
}

// databaseOf returns the locked database that a journal or a WAL belongs to. If it is open twice,
// one that can write comes first.
func (p *Process) databaseOf(path string) (database *file) {
	for _, f := range p.files {
		owns := f.level != lib.SQLITE_LOCK_NONE && (path == f.path+"-journal" || path == f.path+"-wal")
		if owns && (database == nil || database.readOnly) {
			database = f
		}
	}
	return database
}

func deleteFile(tls *libc.TLS, _, name uintptr, _ int32) int32 {
	return withProcess(tls, func(p *Process) int32 {
		err := p.view().Unlink(libc.GoString(name))
		if errors.Is(err, fs.ErrNotExist) {
			return lib.SQLITE_IOERR_DELETE_NOENT
		}
		return resultOf(err, lib.SQLITE_IOERR_DELETE)
	})
}

func accessFile(tls *libc.TLS, _, name uintptr, _ int32, result uintptr) int32 {
	return withProcess(tls, func(p *Process) int32 {
		attr, err := p.view().Stat(libc.GoString(name))
		// As in SQLite's own VFS, an empty journal is as good as none.
		*at[int32](result) = truth(err == nil && (attr.Size > 0 || !attr.Mode.IsRegular()))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENAMETOOLONG) {
			return lib.SQLITE_OK
		}
		return resultOf(err, lib.SQLITE_IOERR_ACCESS)
	})
}

func randomness(_ *libc.TLS, _ uintptr, length int32, result uintptr) int32 {
	_, _ = rand.Read(arrayAt[byte](result, length)) // it never fails
	return length
}

func sleep(tls *libc.TLS, _ uintptr, microseconds int32) int32 {
	processOf(tls).pause(time.Duration(microseconds) * time.Microsecond)
	return microseconds
}

// pause waits, and reports whether the script goes on.
func (p *Process) pause(duration time.Duration) bool {
	p.watchdog.restart()
	select {
	case <-time.After(duration):
		return true
	case <-p.Context.Done():
		return false
	}
}

// currentTime gives milliseconds since the start of the Julian days.
func currentTime(_ *libc.TLS, _, result uintptr) int32 {
	const unixEpoch = 210_866_760_000_000
	*at[int64](result) = unixEpoch + time.Now().UnixMilli()
	return lib.SQLITE_OK
}
