package fusedevice

import (
	"bytes"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// raise gives a thread, or with 0 the calling one, the usual scheduling policy. It keeps its niceness.
func raise(thread int) error {
	var priority int32
	_, _, errno := unix.Syscall(unix.SYS_SCHED_SETSCHEDULER, uintptr(thread), unix.SCHED_NORMAL,
		uintptr(unsafe.Pointer(&priority)))
	if errno != 0 {
		return errno
	}
	return nil
}

// These mark a system call for Go's runtime, which promises to keep them: see go.dev/issue/67401.
//
//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// loweredWrite writes under the policy SCHED_IDLE.
type loweredWrite struct {
	// priority is the one that both policies take.
	priority int32
	// unsent is 1 from the start of a write until the kernel has it.
	unsent uint32
}

// write reports whether the thread has the usual policy again. To Go, its three system calls are one.
// If it ran Go code between them and starved, the collector would wait for it with every goroutine
// stopped, and so would the one that could raise it.
//
//go:nosplit
//go:norace
func (w *loweredWrite) write(descriptor int, data []byte) (raised bool) {
	priority, start := unsafe.Pointer(&w.priority), unsafe.Pointer(&data[0])
	w.unsent = 1
	entersyscall()
	// The data goes out even if the first call fails. The second fails if the caller or the mount has gone.
	_, _, _ = syscall.RawSyscall(unix.SYS_SCHED_SETSCHEDULER, 0, unix.SCHED_IDLE, uintptr(priority))
	w.unsent = 0
	_, _, _ = syscall.RawSyscall(unix.SYS_WRITE, uintptr(descriptor), uintptr(start), uintptr(len(data)))
	_, _, errno := syscall.RawSyscall(unix.SYS_SCHED_SETSCHEDULER, 0, unix.SCHED_NORMAL, uintptr(priority))
	exitsyscall()
	return errno == 0
}

// isUnsent may be called from any goroutine.
func (w *loweredWrite) isUnsent() bool { return atomic.LoadUint32(&w.unsent) == 1 }

// mayLeaveIdlePolicy reports whether a thread of this process could return from SCHED_IDLE. That takes
// the same permission as becoming less nice, CAP_SYS_NICE or RLIMIT_NICE, which is safe to try.
var mayLeaveIdlePolicy = sync.OnceValue(func() bool {
	const priorityOfNiceZero, leastNice = 20, -20
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	attributes, err := unix.SchedGetAttr(0, 0)
	if err != nil || attributes.Policy != unix.SCHED_NORMAL {
		return false
	}
	priority, err := unix.Getpriority(unix.PRIO_PROCESS, 0)
	if err != nil {
		return false
	}
	nice := priorityOfNiceZero - priority
	other := nice - 1
	if nice == leastNice {
		other = nice + 1
	}
	return unix.Setpriority(unix.PRIO_PROCESS, 0, other) == nil && unix.Setpriority(unix.PRIO_PROCESS, 0, nice) == nil
})

// coreOf returns the core that a thread last ran on. It may wait for an execve to end, which may wait
// for the mount.
func coreOf(procDir string, thread uint32) (core int, found bool) {
	// The file under task/ is quicker than the process's, which adds up all of its threads.
	id := strconv.Itoa(int(thread))
	file, err := unix.Open(procDir+"/"+id+"/task/"+id+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, false
	}
	defer unix.Close(file)
	var text [1024]byte
	length, _ := unix.Read(file, text[:]) // a failure leaves no fields
	stat := text[:max(length, 0)]
	// The count starts after the program's name, which may hold anything.
	const coreField = 36
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= coreField {
		return 0, false
	}
	core, err = strconv.Atoi(string(fields[coreField]))
	return core, err == nil
}

// bell is an eventfd, which ends a reader's wait for a request.
type bell int

func newBell() (bell, error) {
	descriptor, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	return bell(descriptor), err
}

func (b bell) ring() {
	_, _ = unix.Write(int(b), []byte{0, 0, 0, 1, 1, 0, 0, 0}) // any count will do, and a full one has rung
}

func (b bell) close() { _ = unix.Close(int(b)) } // nothing is buffered

// await returns when the device may have a request, or the bell has been rung.
func (b bell) await(device int) {
	polled := [...]unix.PollFd{{Fd: int32(device), Events: unix.POLLIN}, {Fd: int32(b), Events: unix.POLLIN}}
	_, _ = unix.Poll(polled[:], -1) // the next read tells of a failure
	if polled[1].Revents != 0 {
		var count [8]byte
		_, _ = unix.Read(int(b), count[:]) // only the clearing matters
	}
}
