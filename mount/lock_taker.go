package mount

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
)

// taker is a process that took a POSIX lock through a handle with no FLUSH, and its descriptor.
//
// RELEASE ends such a lock, unless another process shares the handle, as a forked child does. The lock
// must not outlive its process's descriptor, so the mount looks for that in /proc.
type taker struct {
	// dir is the process's directory there.
	dir        string
	descriptor int
	ino        uint64
}

// knownTaker is what [findTaker] gave for one owner.
type knownTaker struct {
	owner uint64
	pid   uint32
	taker *taker
}

// takerOf is findTaker, which it spares a program that locks again and again.
func (f *fileSystem) takerOf(in *fuse.LkIn) *taker {
	opened := f.handles.find(in.Fh)
	known := opened.lastTaker.Load()
	if known == nil || known.owner != in.Owner || known.pid != in.Lk.Pid {
		found := findTaker(f.locks.procDir(), in.Pid, in.Lk.Pid, uint64(f.ino(in.NodeId)))
		known = &knownTaker{owner: in.Owner, pid: in.Lk.Pid, taker: found}
		opened.lastTaker.Store(known)
	}
	return known.taker
}

// findTaker describes a thread that is waiting for our answer to its fcntl. It returns nil for a lock
// that belongs to the open file and not to the process, which only the call's arguments tell, and
// if they may not be read.
func findTaker(procDir string, thread, process uint32, ino uint64) *taker {
	const (
		tries = 200
		pause = 50 * time.Microsecond
	)
	found := &taker{dir: fmt.Sprintf("%s/%d", procDir, process), ino: ino}
	for range tries {
		call, err := os.ReadFile(fmt.Sprintf("%s/task/%d/syscall", found.dir, thread))
		if bytes.HasPrefix(call, []byte("running")) { // it has yet to fall asleep
			time.Sleep(pause)
			continue
		}
		if err != nil {
			return nil
		}
		var number, command int
		if _, err := fmt.Sscanf(string(call), "%d %v %v", &number, &found.descriptor, &command); err != nil {
			return nil
		}
		isPOSIX := number == syscall.SYS_FCNTL && (command == syscall.F_SETLK || command == syscall.F_SETLKW)
		if !isPOSIX || found.hasClosed() {
			return nil
		}
		return found
	}
	return nil
}

// hasClosed reports whether the process surely has no descriptor of the file, or has ended.
func (t *taker) hasClosed() bool {
	if t.mayBeFile(fmt.Sprintf("%s/fdinfo/%d", t.dir, t.descriptor)) {
		return false
	}
	// It may have locked through a copy of that descriptor. And the process's own directory shows
	// none once its first thread has ended.
	threads, err := os.ReadDir(t.dir + "/task")
	if err != nil {
		return isGone(err)
	}
	for _, thread := range threads {
		dir := t.dir + "/task/" + thread.Name() + "/fdinfo/"
		descriptors, err := os.ReadDir(dir)
		if err != nil && !isGone(err) {
			return false
		}
		if slices.ContainsFunc(descriptors, func(entry fs.DirEntry) bool { return t.mayBeFile(dir + entry.Name()) }) {
			return false
		}
	}
	return true
}

// mayBeFile reads a descriptor's fdinfo, which unlike its link makes no request of the mount.
func (t *taker) mayBeFile(fdinfo string) bool {
	info, err := os.ReadFile(fdinfo)
	if err != nil {
		return !isGone(err)
	}
	return bytes.Contains(info, fmt.Appendf(nil, "\nino:\t%d\n", t.ino))
}

func isGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESRCH) }
