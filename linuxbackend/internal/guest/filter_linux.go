//go:build amd64 || arm64

package guest

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These are offsets in the kernel's struct seccomp_data.
const (
	numberOffset    = 0
	abiOffset       = 4
	argumentsOffset = 16
)

const namespaceFlags = unix.CLONE_NEWNS | unix.CLONE_NEWCGROUP | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC |
	unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET

// program is a piece of classic BPF. Its jumps lead no further than its end, so pieces can be joined.
type program = []unix.SockFilter

// filterThread limits the system calls of this thread and of all that it starts.
func filterThread() error {
	filter := systemCallFilter()
	header := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER,
		uintptr(unsafe.Pointer(&header)))
	if errno != 0 {
		return fmt.Errorf("cannot filter system calls: %w (the kernel needs CONFIG_SECCOMP_FILTER)", errno)
	}
	return nil
}

func systemCallFilter() program {
	allowed := slices.Concat(commonCalls[:], nativeCalls[:])
	slices.Sort(allowed)
	return slices.Concat(
		// Another ABI has other numbers. Its program could not even exit if its calls only failed.
		load(abiOffset),
		unless(unix.BPF_JEQ, nativeABI, answer(unix.SECCOMP_RET_KILL_PROCESS)),
		load(numberOffset),
		// A call that is newer than the list seems absent, so that libraries use an older one. So do x32's.
		when(unix.BPF_JGT, slices.Max(allowed), refuse(unix.ENOSYS)),
		// Its flags are in memory, which a filter cannot read. Libraries fall back to clone.
		onCall(unix.SYS_CLONE3, refuse(unix.ENOSYS)),
		onCall(unix.SYS_CLONE, withoutFlags(namespaceFlags)),
		onCall(unix.SYS_UNSHARE, withoutFlags(namespaceFlags|unix.CLONE_NEWTIME)),
		onCall(unix.SYS_SETRLIMIT, keepingTag(0)),
		onCall(unix.SYS_PRLIMIT64, ownLimitsOnly()),
		onCall(unix.SYS_SOCKET, usualFamilies()),
		onCall(unix.SYS_SOCKETPAIR, usualFamilies()),
		onCall(unix.SYS_PERSONALITY, harmlessPersonalities()),
		allowOnly(allowed),
	)
}

func withoutFlags(flags uint32) program {
	return slices.Concat(loadLow(0), when(unix.BPF_JSET, flags, refuse(unix.EPERM)), allow())
}

// keepingTag refuses a call whose given argument names the limit that is the command's tag.
func keepingTag(argument uint32) program {
	return slices.Concat(loadLow(argument), when(unix.BPF_JEQ, unix.RLIMIT_LOCKS, refuse(unix.EPERM)), allow())
}

// ownLimitsOnly lets prlimit read any limit, and set only the caller's. To refuse the id 1 would not
// be enough, since the id of any of its threads names process 1 too.
func ownLimitsOnly() program {
	const process, resource, newLimit = 0, 1, 2
	return slices.Concat(
		loadLow(newLimit),
		when(unix.BPF_JEQ, 0, slices.Concat(loadHigh(newLimit), when(unix.BPF_JEQ, 0, allow()))),
		loadLow(process),
		unless(unix.BPF_JEQ, 0, refuse(unix.EPERM)),
		keepingTag(resource),
	)
}

// usualFamilies leaves out, among others, AF_VSOCK, which no network namespace confines.
func usualFamilies() program {
	filter := loadLow(0)
	for _, family := range []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK} {
		filter = append(filter, when(unix.BPF_JEQ, family, allow())...)
	}
	return append(filter, refuse(unix.EAFNOSUPPORT)...)
}

// harmlessPersonalities has one more than Docker's: debuggers and sanitizers turn off random addresses.
func harmlessPersonalities() program {
	const query, linux32, uname26, fixedAddresses = math.MaxUint32, 0x8, 0x20000, 0x40000
	return slices.Concat(
		loadLow(0),
		when(unix.BPF_JEQ, query, allow()),
		withoutFlags(^uint32(linux32|uname26|fixedAddresses)),
	)
}

// allowOnly tests each run of consecutive numbers at once. They are sorted.
func allowOnly(numbers []uint32) (filter program) {
	for len(numbers) > 0 {
		length := 1
		for length < len(numbers) && numbers[length] == numbers[length-1]+1 {
			length++
		}
		filter = append(filter, unless(unix.BPF_JGE, numbers[0], refuse(unix.EPERM))...)
		filter = append(filter, unless(unix.BPF_JGT, numbers[length-1], allow())...)
		numbers = numbers[length:]
	}
	return append(filter, refuse(unix.EPERM)...)
}

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

// loadLow loads the half of an argument that the kernel takes for an int.
func loadLow(argument uint32) program  { return load(argumentsOffset + 8*argument) }
func loadHigh(argument uint32) program { return load(argumentsOffset + 8*argument + 4) }

func answer(action uint32) program    { return program{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }
func allow() program                  { return answer(unix.SECCOMP_RET_ALLOW) }
func refuse(errno unix.Errno) program { return answer(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// onCall needs a rule that always answers, since the rule loads something else over the call's number.
func onCall(number uint32, rule program) program { return when(unix.BPF_JEQ, number, rule) }

// when runs body if the loaded word passes a test against value.
func when(test uint16, value uint32, body program) program {
	return append(program{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(body))}}, body...)
}

func unless(test uint16, value uint32, body program) program {
	return append(program{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: uint8(len(body))}}, body...)
}
