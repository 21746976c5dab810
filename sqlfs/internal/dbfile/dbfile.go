// Package dbfile keeps a workspace's file and its WAL together.
//
// SQLite finds a WAL by name alone, and people rename, link, copy over and delete files. Left to
// SQLite, each of those loses commits or mixes two databases. These rules prevent that:
//
//  1. Every commit writes a [Label]: which workspace this is, which state it is in, and where its
//     WAL lies. A WAL is replayed only into a file whose state it continues. Any other is set aside.
//  2. A file that was renamed after a crash fetches its WAL from where its label says.
//  3. All users of a file reach it by one name. Each holds a lock on the file itself, which shows
//     under every name, so a user under a second name is refused.
//  4. Before each commit, [File.Verify] checks that the names still lead to the open files, and
//     that nobody has written over the file.
package dbfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/host/sidefile"
)

const (
	walSuffix     = "-wal"
	indexSuffix   = "-shm"
	journalSuffix = "-journal"
)

// ErrNotWorkspace says that a file is something else.
var ErrNotWorkspace = errors.New("not a computerfs workspace")

// Refusal says why a file cannot be opened or written, and what to do about it.
type Refusal struct {
	Code   syscall.Errno
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

// Unwrap returns the code.
func (r *Refusal) Unwrap() error { return r.Code }

func refuse(code syscall.Errno, format string, args ...any) error {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}

// Options say how to open a file for writing.
type Options struct {
	// Create makes the file if it is missing.
	Create bool
	// Private says that no other process knows of the file, so that it may lie on any filesystem.
	Private bool
	// Warn is told of a WAL that is set aside, or left behind.
	Warn func(message string)
}

// File is one user's claim on a workspace's file.
type File struct {
	// Side is where the file's users meet.
	Side *sidefile.File

	path       string
	descriptor *descriptor
	warn       func(message string)
	readOnly   bool
	// first is set until the first user is Ready. It holds the side file's opening lock meanwhile.
	first bool
	// fetched is the WAL that was copied from the file's former name, if any.
	fetched *formerWAL
	// ignoresWAL says that a user that only reads has no WAL to read.
	ignoresWAL bool
	// madeWAL says that this user found no WAL, and firstStamp is the latest commit's stamp at that time.
	madeWAL    bool
	firstStamp uint64
	// nameSynced says that this user has made sure of the WAL's name on the disk.
	nameSynced atomic.Bool
}

// Open claims the file at path for writing. If [File.IsFirst], no other process gets in until the
// caller has read the database and called [File.Ready].
func Open(path string, options Options) (*File, error) {
	flag := os.O_RDWR
	_, err := os.Lstat(path)
	missing := errors.Is(err, fs.ErrNotExist)
	if options.Create {
		flag |= os.O_CREATE
	}
	f, err := openFile(path, flag)
	if err != nil {
		return nil, err
	}
	f.warn = options.Warn
	err = f.claim(options)
	if err == nil {
		return f, nil
	}
	if _, refused := errors.AsType[*Refusal](err); refused && missing {
		f.removeIfEmpty()
	}
	f.release()
	return nil, err
}

func openFile(path string, flag int) (*File, error) {
	opened, err := openDescriptor(path, flag)
	if err != nil {
		return nil, err
	}
	path, err = filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		opened.release()
		return nil, err
	}
	return &File{path: path, descriptor: opened}, nil
}

func (f *File) removeIfEmpty() {
	if info, err := f.descriptor.Stat(); err == nil && info.Size() == 0 && f.hasItsName() {
		_ = os.Remove(f.path) // an empty file is harmless
	}
}

func (f *File) claim(options Options) (err error) {
	if !options.Private {
		if err := f.checkPlacement(); err != nil {
			return err
		}
	}
	f.Side, err = sidefile.Open(f.path)
	if err != nil {
		return err
	}
	if err := f.Side.LockOpening(sidefile.StuckTimeout); err != nil {
		return refuse(syscall.EBUSY, "%v", err)
	}
	if f.Side.HasUsers() {
		defer f.Side.UnlockOpening()
		return f.join()
	}
	f.first = true
	if err := f.lockAsFirst(); err != nil {
		return err
	}
	_, err = os.Lstat(f.path + walSuffix)
	f.madeWAL = errors.Is(err, fs.ErrNotExist)
	return f.settleWAL()
}

// lockAsFirst makes sure that nobody is using the file under another name.
func (f *File) lockAsFirst() error {
	// A process that has just been killed lets go of its files one at a time.
	const patience = 500 * time.Millisecond
	deadline := time.Now().Add(patience)
	for !f.descriptor.lockAlone(writersByte) {
		if time.Now().After(deadline) {
			return f.openElsewhere()
		}
		time.Sleep(5 * time.Millisecond)
	}
	if f.descriptor.isLockedByOthers(readersByte) {
		return refuse(syscall.EBUSY, "a process that cannot write to the workspace is reading it: try again later")
	}
	return nil
}

func (f *File) openElsewhere() error {
	home := f.descriptor.header().label.Home
	if home == "" || home == f.path {
		return refuse(syscall.EBUSY, "the workspace is in use under another name, or its -lock file was removed "+
			"while it was open: stop the programs and mounts that use it, then try again")
	}
	return refuse(syscall.EBUSY, "the workspace is in use under another name, probably %q: "+
		"stop the programs and mounts that use it there, or move it back", home)
}

// join adds this user to those who have the file open.
func (f *File) join() error {
	const remedy = "stop the programs and mounts that use it, then try again"
	users := &f.Side.Users
	if users.File.Load() != f.descriptor.inode {
		return refuse(syscall.EBUSY, "a workspace that had this name was moved or deleted, and is still open: "+remedy)
	}
	if !leadsTo(f.path+walSuffix, users.WAL.Load()) || !leadsTo(f.path+indexSuffix, users.Index.Load()) {
		return refuse(syscall.EBUSY, "the workspace's -wal or -shm file was removed while it was open: "+remedy)
	}
	if f.wasOverwritten() {
		return refuse(syscall.EBUSY, "the workspace file was overwritten while it was open: "+overwrittenRemedy)
	}
	return f.becomeUser()
}

func (f *File) becomeUser() error {
	return errors.Join(f.descriptor.lockShared(writersByte, 1), f.descriptor.keepWAL(), f.Side.BecomeUser())
}

// Ready lets other users in. The label is the database's latest.
func (f *File) Ready(latest Label) error {
	wal, walErr := os.Stat(f.path + walSuffix)
	index, indexErr := os.Stat(f.path + indexSuffix)
	if err := errors.Join(walErr, indexErr); err != nil {
		return err
	}
	users := &f.Side.Users
	users.File.Store(f.descriptor.inode)
	users.WAL.Store(inodeOf(wal))
	users.Index.Store(inodeOf(index))
	users.Workspace.Store(latest.Workspace)
	users.Latest.Store(latest.Stamp)
	users.InFile.Store(f.descriptor.header().label.Stamp)
	users.Written.Store(false)
	users.Emptied.Store(0)
	if wal.Size() == 0 {
		users.Emptied.Store(latest.Stamp)
	}
	f.madeWAL = f.madeWAL && wal.Size() == 0
	f.firstStamp = latest.Stamp
	if err := f.becomeUser(); err != nil {
		return err
	}
	f.first = false
	f.Side.UnlockOpening()
	return nil
}

// IsFirst reports whether the file has no other user, and [File.Ready] is still to be called.
func (f *File) IsFirst() bool { return f.first }

// HasBlankWAL reports whether the WAL is a new file that has never held a commit. The caller holds
// the write lock.
func (f *File) HasBlankWAL() bool {
	return !f.first && f.madeWAL && f.Side.Users.Latest.Load() == f.firstStamp
}

// Path returns the file's absolute path, with no symlinks.
func (f *File) Path() string { return f.path }

// Paths returns the files that make up the workspace while it is open.
func (f *File) Paths() []string {
	return []string{f.path, f.path + walSuffix, f.path + indexSuffix, f.path + sidefile.Suffix}
}

// Close gives the file up. It has closeDatabase close SQLite's connections, the last of which folds
// the WAL into the file and removes it, if that is safe.
func (f *File) Close(closeDatabase func() error) error {
	defer f.release()
	if f.readOnly || f.first {
		return closeDatabase()
	}
	// SQLite folds the WAL in only if it finds no other user, so two must not close at once.
	if f.Side.LockOpening(time.Second) != nil {
		return closeDatabase()
	}
	defer f.Side.ShowProgress()()
	f.Side.EndUse()
	_, err := f.Verify()
	if err == nil {
		f.descriptor.unlockAll()
		defer f.warnOfLeftWAL()
		return closeDatabase()
	}
	err = closeDatabase()
	if !f.Side.HasUsers() {
		f.removeEmptyWAL()
	}
	return err
}

// warnOfLeftWAL tells of a last checkpoint that failed, which SQLite does not.
func (f *File) warnOfLeftWAL() {
	wal, err := os.Stat(f.path + walSuffix)
	if err != nil || wal.Size() == 0 || f.Side.HasUsers() || f.Side.CheckpointsTaken() {
		return
	}
	f.warn(fmt.Sprintf("the latest writes are still in %s, as the disk is full or another program has the file open: "+
		"to copy the workspace, use computerfs backup", f.path+walSuffix))
}

// removeEmptyWAL cleans up after a file that has lost its name, which SQLite does not. A WAL that
// holds commits stays, as the file may have been moved to another disk, and will come for it.
func (f *File) removeEmptyWAL() {
	users := &f.Side.Users
	// What cannot be removed is only clutter.
	if wal, err := os.Stat(f.path + walSuffix); err == nil && wal.Size() == 0 && inodeOf(wal) == users.WAL.Load() {
		_ = os.Remove(f.path + walSuffix)
	}
	if leadsTo(f.path+indexSuffix, users.Index.Load()) {
		_ = os.Remove(f.path + indexSuffix)
	}
}

// release drops the file's locks before the side file's, so that the next first user finds none.
func (f *File) release() {
	f.descriptor.release()
	if f.Side != nil {
		f.Side.Close()
	}
}
