package storetest

import (
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

const sharedMemory = "/dev/shm"

// MemoryDir is t.TempDir, but in memory if the host has room there. It is for files whose tests do not
// depend on the kind of filesystem, and would spend their time in syncs and in the disk's journal.
// Benchmarks and the long runs still get the disk.
func MemoryDir(t testing.TB) string {
	t.Helper()
	dir := UnownedMemoryDir(t)
	t.Cleanup(func() {
		if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	})
	return dir
}

// UnownedMemoryDir is a [MemoryDir] that outlives the test, so the caller must remove it.
func UnownedMemoryDir(t testing.TB) string {
	t.Helper()
	parent := os.TempDir()
	if _, isBenchmark := t.(*testing.B); !isBenchmark && !IsLong() && hasRoomInMemory() {
		parent = sharedMemory
	}
	dir, err := os.MkdirTemp(parent, "computerfs-test-")
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// hasRoomInMemory is false on macOS, and in a container with Docker's default of 64 MB or with its noexec.
var hasRoomInMemory = sync.OnceValue(func() bool {
	const enough, noExec = 4 << 30, 8
	var stat unix.Statfs_t
	if unix.Access(sharedMemory, unix.W_OK) != nil || unix.Statfs(sharedMemory, &stat) != nil {
		return false
	}
	return float64(stat.Bavail)*float64(stat.Bsize) >= enough && stat.Flags&noExec == 0
})
