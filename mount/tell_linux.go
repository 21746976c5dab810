package mount

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/hostprocess"
)

// openToExecute is the kernel's own flag on the open that execve makes.
const openToExecute = 0x20

// tellCaller writes to a thread's standard error, if that is a terminal or a pipe. FUSE can answer
// only with a code, and a mount in the background has no terminal of its own. It never waits.
func tellCaller(thread, openFlags uint32, message string) {
	// Git discards what a hook that it could not start has written.
	if openFlags&openToExecute != 0 {
		thread = parentOf(thread)
	}
	// With O_PATH nothing is opened yet, so a file on this very mount makes no request.
	pinned, err := unix.Open(fmt.Sprintf("/proc/%d/fd/2", thread), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(pinned)
	name := fmt.Sprint("/proc/self/fd/", pinned)
	kind, _ := os.Readlink(name) // an empty one is neither
	if !strings.HasPrefix(kind, "pipe:") && !strings.HasPrefix(kind, "/dev/pts/") && !strings.HasPrefix(kind, "/dev/tty") {
		return
	}
	stream, err := unix.Open(name, unix.O_WRONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(stream)
	_, _ = unix.Write(stream, []byte(message)) // the caller still gets its error
}

// parentOf returns 0 if it cannot tell.
func parentOf(thread uint32) uint32 {
	_, parent := hostprocess.Family(int(thread))
	return uint32(parent)
}
