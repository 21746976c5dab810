package guest

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// clockTick is how far a file's time may be behind the clock.
const clockTick = 10 * time.Millisecond

// evictable is a memory-backed file that outlives its maker.
type evictable struct {
	size   int64
	remove func() error
}

// evict deletes memory-backed files until it has freed the wanted bytes, and returns how many it did free.
// It takes the largest first, of those that have changed since the given time and are not held open.
// Left alone, they would keep the machine at its limit, and even rm could not run.
func evict(wanted int64, since time.Time, held map[fileID]int64) (freed int64) {
	// Scripts can change the tree meanwhile. A root follows no link of theirs out of it.
	root, err := os.OpenRoot(sharedMemoryDir)
	if err != nil {
		return 0
	}
	defer root.Close()
	candidates := append(evictableFiles(root, since, held), evictableSegments(since)...)
	slices.SortStableFunc(candidates, func(a, b evictable) int { return cmp.Compare(b.size, a.size) })
	for _, candidate := range candidates {
		if freed >= wanted {
			break
		}
		if candidate.remove() == nil {
			freed += candidate.size
		}
	}
	return freed
}

// evictableFiles lists what is in a directory before the directory.
func evictableFiles(root *os.Root, since time.Time, held map[fileID]int64) (found []evictable) {
	_ = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, _ error) error { // it passes over every error
		if info, err := root.Lstat(name); err == nil && name != "." {
			stat := info.Sys().(*syscall.Stat_t)
			_, isHeld := held[fileID{namedFile, stat.Ino}]
			if !isHeld && time.Unix(stat.Ctim.Unix()).After(since.Add(-clockTick)) {
				found = append(found, evictable{stat.Blocks*512 + inodeBytes, func() error { return root.Remove(name) }})
			}
		}
		return nil
	})
	slices.Reverse(found)
	return found
}

func evictableSegments(since time.Time) (found []evictable) {
	for _, segment := range listSegments() {
		if segment.isAttached || segment.changed < since.Add(-clockTick).Unix() {
			continue
		}
		found = append(found, evictable{segment.size, func() error {
			_, err := unix.SysvShmCtl(segment.id, unix.IPC_RMID, nil)
			return err
		}})
	}
	return found
}
