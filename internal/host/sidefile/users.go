package sidefile

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// Users is what the processes that have a workspace's database open know of its files. The first
// of them fills it in.
type Users struct {
	// These are the inode numbers of the database, its WAL and the WAL's index.
	File, WAL, Index atomic.Uint64
	// Workspace is the number in the database's label.
	Workspace atomic.Uint64
	// These are stamps of commits: the latest, the latest that was seen in the file itself, and the
	// latest when the WAL was last emptied.
	Latest, InFile, Emptied atomic.Uint64
	// Written says that any of them has made a commit.
	Written atomic.Bool
}

// LockOpening takes the lock under which users come and go. It fails with [ErrStuck] once the
// holder has shown no progress for the given time.
func (f *File) LockOpening(patience time.Duration) error {
	return f.poll(context.Background(), patience, func() bool {
		return tryLock(f.holder, unix.F_WRLCK, openingByte, 1)
	})
}

// UnlockOpening undoes LockOpening.
func (f *File) UnlockOpening() { unlock(f.holder, openingByte, 1) }

// BecomeUser counts f among the users, until EndUse. It needs the opening lock.
func (f *File) BecomeUser() error { return Lock(f.holder, unix.F_RDLCK, usersByte, 1) }

// EndUse undoes BecomeUser.
func (f *File) EndUse() { unlock(f.holder, usersByte, 1) }

// HasUsers reports whether [Users] describes anyone. The answer holds while the opening lock does.
func (f *File) HasUsers() bool { return f.isHeld(usersByte) }
