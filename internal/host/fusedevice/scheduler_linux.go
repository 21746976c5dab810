package fusedevice

import (
	"bytes"
	"runtime"
	"strconv"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// setPolicy sets the scheduling policy of a thread, or with 0 of the calling one, and keeps its
// niceness. It is no raw call: the thread may lose its core here, and Go must not wait for it then.
func setPolicy(thread, policy int) error {
	var priority int32
	_, _, errno := unix.Syscall(unix.SYS_SCHED_SETSCHEDULER, uintptr(thread), uintptr(policy),
		uintptr(unsafe.Pointer(&priority)))
	if errno != 0 {
		return errno
	}
	return nil
}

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
