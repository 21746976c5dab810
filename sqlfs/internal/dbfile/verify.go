package dbfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/hostfile"
)

// Verify returns a [*Refusal] if a commit made now might not end up in the file. Otherwise it
// returns the WAL's size.
func (f *File) Verify() (walSize int64, err error) {
	const remedy = "so nothing more can be written: stop the programs and mounts that use it, and open it again"
	switch {
	case f.hasItsName():
	case f.wasDeleted():
		return 0, refuse(syscall.ESTALE, "the workspace file %s was deleted or replaced while it was open, "+remedy, f.path)
	default:
		return 0, refuse(syscall.ESTALE, "the workspace file %s was moved while it was open, "+remedy, f.path)
	}
	var wal unix.Stat_t
	if unix.Stat(f.path+walSuffix, &wal) != nil || wal.Ino != f.Side.Users.WAL.Load() {
		return 0, refuse(syscall.ESTALE, "%s was removed while the workspace was open, "+remedy, f.path+walSuffix)
	}
	return wal.Size, f.VerifyContent()
}

// A checkpoint that was under way may have gone on writing into the new content.
const overwrittenRemedy = "stop the programs and mounts that use it, then copy over it again"

// VerifyContent returns a [*Refusal] if what has been read from the file may be another file's.
func (f *File) VerifyContent() error {
	if f.readOnly || f.first || !f.wasOverwritten() {
		return nil
	}
	return refuse(syscall.ESTALE, "the workspace file %s was overwritten while it was open: "+overwrittenRemedy, f.path)
}

// VerifyAllNames is Verify, and also fails if another process could no longer join the file's users.
func (f *File) VerifyAllNames() error {
	if _, err := f.Verify(); err != nil {
		return err
	}
	if !f.Side.HasItsName() || !leadsTo(f.path+indexSuffix, f.Side.Users.Index.Load()) {
		return refuse(syscall.ESTALE, "a file beside %s was removed while the workspace was open: open it again", f.path)
	}
	return nil
}

// MayCheckpoint reports whether the WAL may be copied into the open file, whatever its name now is.
// A deleted file's WAL is left whole: a move to another disk is a copy and a deletion.
func (f *File) MayCheckpoint() bool { return !f.wasDeleted() && !f.wasOverwritten() }

// SyncWAL makes what is committed survive a power cut. SQLite holds no lock on the WAL itself, and
// has synced whatever it moved out of it. On macOS, Go's Sync is the full one.
func (f *File) SyncWAL() error {
	if f.readOnly {
		return nil
	}
	wal, err := os.Open(f.path + walSuffix)
	if err != nil {
		if _, refusal := f.Verify(); refusal != nil {
			return refusal
		}
		return err
	}
	if err := errors.Join(wal.Sync(), wal.Close()); err != nil {
		return err
	}
	if !f.nameSynced.Load() {
		// As for SQLite, a directory that cannot be read or synced is no reason to fail.
		_ = hostfile.Sync(filepath.Dir(f.path))
		f.nameSynced.Store(true)
	}
	return nil
}

// SyncFile makes the database itself survive a power cut.
func (f *File) SyncFile() error { return f.descriptor.Sync() }

func (f *File) hasItsName() bool { return leadsTo(f.path, f.descriptor.inode) }

func (f *File) wasDeleted() bool {
	stat, err := f.descriptor.stat()
	return err != nil || stat.Nlink == 0
}

// wasOverwritten reports whether the file holds a state that no checkpoint of its users put there.
func (f *File) wasOverwritten() bool {
	// A read may meet a checkpoint's write of the same bytes, and see half of it.
	const attempts = 3
	for range attempts {
		if f.holdsOwnState() {
			return false
		}
		time.Sleep(time.Millisecond)
	}
	return true
}

// holdsOwnState relies on checkpoints only moving the file forwards, and never past the latest commit.
func (f *File) holdsOwnState() bool {
	users := &f.Side.Users
	before := users.InFile.Load()
	found := f.descriptor.stamp()
	if found.Stamp == 0 {
		return before == 0 // until its first checkpoint, a file that was upgraded has no label
	}
	if found.Workspace != users.Workspace.Load() || found.Stamp < before || found.Stamp > users.Latest.Load() {
		return false
	}
	users.InFile.CompareAndSwap(before, found.Stamp)
	return true
}
