package guest

import (
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

// processesByCommand lists the machine's processes, but for this one, under their commands' ids.
func processesByCommand() map[uint64][]int {
	// A process that ends as the list is read may have left a child that is not in it.
	const attempts = 8
	found := map[uint64][]int{}
	for range attempts {
		clear(found)
		settled := true
		for _, pid := range processIDs() {
			var limit unix.Rlimit
			if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil {
				settled = false
				continue
			}
			id := link.CommandOf(limit.Max)
			found[id] = append(found[id], pid)
		}
		if settled {
			break
		}
	}
	return found
}

func processIDs() (pids []int) {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0) // it gives those that it could read
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && pid != 1 {
			pids = append(pids, pid)
		}
	}
	return pids
}

// killWithGroup kills the process's whole group, which no fork can outrun. A group lies within one
// session, and so within one command.
func killWithGroup(pid int) {
	if group, err := unix.Getpgid(pid); err == nil && group > 1 {
		_ = unix.Kill(-group, unix.SIGKILL) // it may have ended
	}
	_ = unix.Kill(pid, unix.SIGKILL) // it may have left the group
}

// nextZombie returns a child that has ended, and leaves it to be reaped. It returns 0 if there is none.
func nextZombie() (pid int) {
	var info unix.Siginfo
	if unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT|unix.WALL, nil) != nil {
		return 0
	}
	// This is the start of siginfo_t for a child, on a 64-bit system.
	type childInfo struct{ signal, errno, code, _, pid int32 }
	return int((*childInfo)(unsafe.Pointer(&info)).pid)
}

// statusOf returns a status as bash gives it.
func statusOf(status unix.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
