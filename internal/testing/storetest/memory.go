package storetest

import (
	"os"
	"sync"
	"syscall"
	"testing"
)

const sharedMemory = "/dev/shm"

// MemoryDir is t.TempDir, but in memory if the host has room there. It is for files whose tests do not
// depend on the kind of filesystem, and would spend their time in syncs and in the disk's journal.
func MemoryDir(t testing.TB) string {
	t.Helper()
	if !hasRoomInMemory() {
		return t.TempDir()
	}
	dir, err := os.MkdirTemp(sharedMemory, "computerfs-test-")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() {
		if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	})
	return dir
}

// hasRoomInMemory is false in a container with Docker's default of 64 MB.
var hasRoomInMemory = sync.OnceValue(func() bool {
	const enough = 4 << 30
	var stat syscall.Statfs_t
	return syscall.Statfs(sharedMemory, &stat) == nil && float64(stat.Bavail)*float64(stat.Bsize) >= enough
})
