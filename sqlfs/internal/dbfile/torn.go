package dbfile

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/host/sidefile"
)

// A move to another disk is a copy and a deletion. If a checkpoint writes to the file meanwhile, the
// copy is torn, and the only whole one is the deleted file that its users still have open.

const (
	// slowestCopy, in bytes a second, says how long before its deletion a file may have been read.
	slowestCopy = 10 << 20
	// movePause is the most that is expected between the end of the copy and the deletion.
	movePause = 50 * time.Millisecond
)

func rescuePath(home string, workspace uint64) string {
	return fmt.Sprintf("%s.rescued-%016x", home, workspace)
}

// RescueDue reports whether the file has been deleted so soon after a write that a copy of it may be
// torn, and has not yet been saved at path. A replicated file is safe in its bucket.
func (f *File) RescueDue() (path string, deleted time.Time, due bool) {
	stat, err := f.descriptor.stat()
	if err != nil || stat.Nlink > 0 || f.Side.CheckpointsTaken() || f.wasOverwritten() {
		return "", time.Time{}, false
	}
	deleted = time.Unix(stat.Ctim.Unix())
	written := time.Unix(stat.Mtim.Unix())
	copyTime := movePause + time.Duration(stat.Size)*(time.Second/slowestCopy)
	path = rescuePath(f.path, f.Side.Users.Workspace.Load())
	_, err = os.Lstat(path)
	return path, deleted, err != nil && deleted.Sub(written) < copyTime
}

// refuseIfTorn keeps a file that came by such a move from being taken for the workspace.
func (f *File) refuseIfTorn(label Label) error {
	if label.Stamp == 0 || label.Home == f.path || label.Inode == f.descriptor.inode {
		return nil
	}
	if isOpenThoughGone(label) {
		return refuse(syscall.EBUSY, "the workspace is still open as %q, where it was: "+
			"stop the programs and mounts that use it there, then try again", label.Home)
	}
	path := rescuePath(label.Home, label.Workspace)
	rescued, err := os.Stat(path)
	if err != nil || identityOf(rescued) == f.descriptor.identity {
		return nil
	}
	// Any other copy of the workspace was made long before the deletion, or after it.
	const nearby = 5 * time.Second
	stat, err := f.descriptor.stat()
	if err != nil || time.Unix(stat.Ctim.Unix()).Sub(rescued.ModTime()).Abs() > nearby {
		return err
	}
	return refuse(syscall.ESTALE, "the file seems to have been moved here while it was being written, and may not be "+
		"whole: all of the workspace was saved as %q, so move that here instead, or delete it to use this file", path)
}

// isOpenThoughGone reports whether the file that a copy was made of has users, and no longer its name.
func isOpenThoughGone(label Label) bool {
	if _, err := os.Lstat(label.Home + sidefile.Suffix); err != nil || leadsTo(label.Home, label.Inode) {
		return false
	}
	side, err := sidefile.Open(label.Home)
	if err != nil {
		return false
	}
	defer side.Close()
	return side.HasUsers() && side.Users.File.Load() == label.Inode
}
