package sidefile

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Locks belong to the open file description, not to the process.
const (
	lockTry  = unix.F_OFD_SETLK
	lockWait = unix.F_OFD_SETLKW
	lockGet  = unix.F_OFD_GETLK
)

const (
	futexWait = 0
	futexWake = 1
)

// sleepOn returns when word may no longer hold value, or after the timeout.
func sleepOn(word *atomic.Uint32, value uint32, timeout time.Duration) {
	limit := unix.NsecToTimespec(int64(timeout))
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, uintptr(value),
		uintptr(unsafe.Pointer(&limit)), 0, 0)
}

// wakeAll ends every process's sleep on word.
func wakeAll(word *atomic.Uint32) {
	_, _, _ = unix.Syscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, math.MaxInt32)
}
