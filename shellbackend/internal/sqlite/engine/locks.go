package engine

import (
	"math/rand/v2"
	"time"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/computerfs/computerfs/internal/wiring"
)

// A connection is to other programs what one mount is to another (see mount/lock_table.go). It holds the
// file's lease for fcntl locks, which is on the whole file:
//
//	to read                          shared
//	to write                         exclusive, from the start of the transaction
//	to use a WAL, and able to write  exclusive, until the connection closes
//
// So no other program changes a WAL while it is open here, and its index can be private memory. SQLite
// builds that from the WAL itself. A -shm file is never read: its next user finds it unlocked, and
// builds it again.

// defaultPatience is how long to wait for a lock if the script sets no timeout. SQLite's default is not
// to wait, but its own locks are finer: these would refuse programs that it lets run side by side.
const (
	defaultPatience = 5 * time.Second
	retryInterval   = 10 * time.Millisecond
)

func waitForLock(tls *libc.TLS, _ uintptr, tries int32) int32 {
	if time.Duration(tries)*retryInterval >= defaultPatience {
		return 0
	}
	// Two that refused each other should not try again in step.
	return truth(processOf(tls).pause(rand.N(2 * retryInterval)))
}

// ownsWAL reports whether the connection could write a WAL of the database.
func (f *file) ownsWAL() bool {
	const versionOffset, walVersion = 19, 2
	if f.readOnly {
		return false
	}
	if len(f.index) > 0 {
		return true
	}
	var version [1]byte
	if _, err := f.content.ReadAt(version[:], versionOffset); err == nil && version[0] == walVersion {
		return true
	}
	// SQLite uses a WAL that it finds, whatever the header says.
	attr, err := f.process.view().Stat(f.path + "-wal")
	return err == nil && attr.Size > 0
}

func (f *file) modeFor(level int32) wiring.LockMode {
	switch {
	case level == lib.SQLITE_LOCK_NONE:
		return wiring.Unlocked
	case level > lib.SQLITE_LOCK_SHARED || f.ownsWAL():
		return wiring.Exclusive
	}
	return wiring.Shared
}

func (f *file) setLease(mode wiring.LockMode) int32 {
	taken, err := f.lease.Set(mode)
	if err == nil && !taken {
		return lib.SQLITE_BUSY
	}
	return resultOf(err, lib.SQLITE_IOERR_LOCK)
}

func lockFile(tls *libc.TLS, handle uintptr, level int32) int32 {
	return withFile(tls, handle, func(f *file) int32 {
		if f.lease == nil || level <= f.level {
			return lib.SQLITE_OK
		}
		if f.readOnly && level > lib.SQLITE_LOCK_SHARED {
			return lib.SQLITE_READONLY
		}
		mode := f.modeFor(level)
		code := f.setLease(mode)
		if code == lib.SQLITE_OK && mode == wiring.Shared && f.ownsWAL() {
			// Another changed it to WAL mode just before the lease was had.
			f.setLease(wiring.Unlocked)
			code = f.setLease(wiring.Exclusive)
		}
		if code == lib.SQLITE_OK {
			f.level = level
		}
		return code
	})
}

func unlockFile(tls *libc.TLS, handle uintptr, level int32) int32 {
	return withFile(tls, handle, func(f *file) int32 {
		if f.lease == nil || level >= f.level {
			return lib.SQLITE_OK
		}
		f.level = level
		if level == lib.SQLITE_LOCK_NONE {
			f.dropChunks()
		}
		return f.setLease(f.modeFor(level))
	})
}

// checkReserved asks whether a journal is that of a writer at work. SQLite asks it only while it has
// a lock, when there can be no other writer.
func checkReserved(tls *libc.TLS, handle, result uintptr) int32 {
	return withFile(tls, handle, func(f *file) int32 {
		*at[int32](result) = truth(f.level > lib.SQLITE_LOCK_SHARED)
		return lib.SQLITE_OK
	})
}

func mapIndex(tls *libc.TLS, handle uintptr, region, size, extend int32, result uintptr) int32 {
	*at[uintptr](result) = 0
	return withFile(tls, handle, func(f *file) int32 {
		if f.lease != nil && !f.readOnly {
			if code := f.setLease(wiring.Exclusive); code != lib.SQLITE_OK {
				return code
			}
		}
		f.regionSize = int(size)
		// A reader never asks to extend, but the first region must exist for it to find that it is empty.
		for len(f.index) <= int(region) && (extend != 0 || region == 0) {
			f.index = append(f.index, allocate(tls, f.regionSize))
			if !f.process.Reserve(f.regionSize) {
				return lib.SQLITE_NOMEM
			}
		}
		if int(region) < len(f.index) {
			*at[uintptr](result) = f.index[region]
		}
		return lib.SQLITE_OK
	})
}

// lockIndex and orderIndex have nothing to do, as the index has one user.
func lockIndex(*libc.TLS, uintptr, int32, int32, int32) int32 { return lib.SQLITE_OK }
func orderIndex(*libc.TLS, uintptr)                           {}

func unmapIndex(tls *libc.TLS, handle uintptr, remove int32) int32 {
	return withFile(tls, handle, func(f *file) int32 {
		f.freeIndex()
		if remove != 0 {
			_ = f.process.view().Unlink(f.path + "-shm") // there is one only if another program left it
		}
		return lib.SQLITE_OK
	})
}

func (f *file) freeIndex() {
	for _, region := range f.index {
		libc.Xfree(f.process.tls, region)
		f.process.Release(f.regionSize)
	}
	f.index = nil
}
