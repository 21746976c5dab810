package follow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/cmd/computerfs/internal/cmdline"
)

// maxLine is how much of a command line is read. One argument has at most 128 KiB.
const maxLine = 512 << 10

// HoldExecs makes the kernel hold each execve of this thread, and of all that it starts, until the
// listener has answered. No call is refused. Unlike ptrace, it leaves debuggers free to attach, and
// other filters can be added to it. The thread needs CAP_SYS_ADMIN in its user namespace.
func HoldExecs() (listener int, err error) {
	const numberOffset, abiOffset = 0, 4 // in struct seccomp_data
	const load, jumpIfEqual = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	abi, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return 0, fmt.Errorf("that is not supported on %s", runtime.GOARCH)
	}
	filter := []unix.SockFilter{
		{Code: load, K: abiOffset},
		{Code: jumpIfEqual, K: abi, Jf: 3},
		{Code: load, K: numberOffset},
		{Code: jumpIfEqual, K: unix.SYS_EXECVE, Jt: 2},
		{Code: jumpIfEqual, K: unix.SYS_EXECVEAT, Jt: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF},
	}
	header := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	install := func(flags uintptr) (uintptr, unix.Errno) {
		// Without SPEC_ALLOW, some kernels slow every filtered process down, to guard it from speculation.
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
		descriptor, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
			uintptr(unsafe.Pointer(&header)))
		return descriptor, errno
	}
	descriptor, errno := install(unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errno == unix.EINVAL { // before Linux 5.19
		descriptor, errno = install(0)
	}
	if errno == unix.EBUSY {
		return 0, errors.New("another program has already installed a seccomp listener")
	}
	if errno != 0 {
		return 0, os.NewSyscallError("seccomp", errno)
	}
	return int(descriptor), nil
}

// notice is the kernel's struct seccomp_notif, and reply its struct seccomp_notif_resp.
type (
	notice struct {
		id            uint64
		thread, _     uint32
		number, _     uint32
		_             uint64
		callArguments [6]uint64
	}
	reply struct {
		id, _    uint64
		_, flags uint32
	}
)

// Listen looks at each execve that a listener from [HoldExecs] holds, until no process is left to make one.
func (f *Follower) Listen(listener int) {
	for {
		var held notice
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV,
			uintptr(unsafe.Pointer(&held)))
		if errno == unix.EINTR || errno == unix.ENOENT && !hasHungUp(listener) {
			continue
		}
		if errno != 0 {
			return
		}
		// Until its notice is received, a signal can interrupt an execve. So none waits behind another.
		go func() {
			f.exec(int(held.thread), held.line())
			goOn := reply{id: held.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
			_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND,
				uintptr(unsafe.Pointer(&goOn))) // it fails only if the caller was killed
		}()
	}
}

func hasHungUp(listener int) bool {
	polled := []unix.PollFd{{Fd: int32(listener)}}
	_, _ = unix.Poll(polled, 0) // a failure sets no event
	return polled[0].Revents&unix.POLLHUP != 0
}

// line reads the call's arguments from the caller's memory, as far as it may.
func (n *notice) line() (line cmdline.Line) {
	const pointerSize = 8
	list := n.callArguments[1]
	if n.number == unix.SYS_EXECVEAT {
		list = n.callArguments[2]
	}
	caller := memory{thread: int(n.thread), pages: map[uint64][]byte{}}
	for room := maxLine; room > 0; list += pointerSize {
		pointer := caller.from(list)
		if len(pointer) < pointerSize || binary.NativeEndian.Uint64(pointer) == 0 {
			break
		}
		word := caller.text(binary.NativeEndian.Uint64(pointer), room)
		line = append(line, word)
		room -= len(word) + pointerSize
	}
	return line
}

// memory reads another process's, a page at a time.
type memory struct {
	thread int
	pages  map[uint64][]byte
}

// from returns what lies between an address and the end of its page, or nothing.
func (m memory) from(address uint64) []byte {
	const pageSize = 4096
	start := address &^ (pageSize - 1)
	page, known := m.pages[start]
	if !known {
		page = make([]byte, pageSize)
		local := []unix.Iovec{{Base: &page[0], Len: pageSize}}
		_, err := unix.ProcessVMReadv(m.thread, local, []unix.RemoteIovec{{Base: uintptr(start), Len: pageSize}}, 0)
		if err != nil {
			return nil
		}
		m.pages[start] = page
	}
	return page[address-start:]
}

func (m memory) text(address uint64, limit int) string {
	var text []byte
	for len(text) < limit {
		piece, _, ended := bytes.Cut(m.from(address+uint64(len(text))), []byte{0})
		text = append(text, piece...)
		if ended || len(piece) == 0 {
			break
		}
	}
	return string(text)
}
