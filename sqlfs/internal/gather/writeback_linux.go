package gather

import "golang.org/x/sys/unix"

// startWriteback waits for nothing, so a failure is left for the next sync to report.
func startWriteback(descriptor int) {
	_ = unix.SyncFileRange(descriptor, 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
