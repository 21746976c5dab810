package sidefile

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// The bytes of the file that are locked.
const (
	presenceByte    = 0 // shared by every user; the last to leave removes the file
	gateByte        = 1 // held while waiting for writerByte, so that writers take turns
	writerByte      = 2
	checkpointsByte = 3       // held by a process that does the checkpoints itself
	openingByte     = 4       // held while a user comes or goes
	usersByte       = 5       // shared by those who have the database open
	handoverByte    = 6       // shared by the mounts that are giving up a lease
	watcherBytes    = 1 << 10 // plus a slot: held by its watcher
	inodeBytes      = 1 << 20 // plus an inode number: shared by those who have it open
	questionBytes   = 1 << 60 // plus a question's number: see questions.go
	leaseBytes      = 1 << 61 // plus four times an inode number: see [Lease.offset]
	commandBytes    = 1 << 62 // plus a command's id: held while it runs
	stopBytes       = 3 << 61 // plus a command's id: shared by those who want it stopped
)

// StartCommand marks a command as running, until EndCommand or the end of this process.
func (f *File) StartCommand(id int64) { tryLock(f.holder, unix.F_RDLCK, commandBytes+id, 1) }

// EndCommand undoes StartCommand.
func (f *File) EndCommand(id int64) { unlock(f.holder, commandBytes+id, 1) }

// IsRunning tells a running command from one that has ended or was killed.
func (f *File) IsRunning(id int64) bool { return f.isHeld(commandBytes + id) }

// RequestStop asks for the end of a command, until WithdrawStop or the end of this process.
func (f *File) RequestStop(id int64) { tryLock(f.holder, unix.F_RDLCK, stopBytes+id, 1) }

// WithdrawStop undoes RequestStop.
func (f *File) WithdrawStop(id int64) { unlock(f.holder, stopBytes+id, 1) }

// IsStopRequested reports whether any process asks for the end of a command.
func (f *File) IsStopRequested(id int64) bool { return f.isHeld(stopBytes + id) }

// TakeCheckpoints stops every store from checkpointing until f is closed, for a replicator that
// must be the only one to do so.
func (f *File) TakeCheckpoints() error {
	return setLock(f.holder, lockTry, unix.F_RDLCK, checkpointsByte, 1)
}

// CheckpointsTaken reports whether any process has called TakeCheckpoints.
func (f *File) CheckpointsTaken() bool { return f.isHeld(checkpointsByte) }

// isHeld reports whether any process, this one included, holds a lock on the byte.
func (f *File) isHeld(offset int64) bool { return IsLocked(f.prober, offset) }

// IsLocked reports whether another opening of a file, in any process, holds a lock on a byte.
func IsLocked(file *os.File, offset int64) bool {
	if file == nil {
		return false
	}
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: offset, Len: 1}
	return unix.FcntlFlock(file.Fd(), lockGet, &lock) != nil || lock.Type != unix.F_UNLCK
}

// Lock sets the kind of lock that this opening of a file has on a range. It does not wait.
func Lock(file *os.File, kind int16, start, length int64) error {
	return setLock(file, lockTry, kind, start, length)
}

func setLock(file *os.File, command int, kind int16, start, length int64) error {
	if file == nil {
		return nil
	}
	for {
		err := unix.FcntlFlock(file.Fd(), command, &unix.Flock_t{Type: kind, Start: start, Len: length})
		if !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

func tryLock(file *os.File, kind int16, start, length int64) bool {
	return setLock(file, lockTry, kind, start, length) == nil
}

// unlock releases a range, which runs to the end if length is 0.
func unlock(file *os.File, start, length int64) {
	_ = setLock(file, lockTry, unix.F_UNLCK, start, length) // it fails only once the file is closed
}
