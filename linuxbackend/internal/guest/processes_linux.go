package guest

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/tag"
	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

// processesByCommand lists the machine's processes, but for this one, under their commands' ids.
func processesByCommand() map[uint64][]int {
	found := map[uint64][]int{}
	for carried, pids := range tag.Processes() {
		found[link.CommandOf(carried)] = pids
	}
	return found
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
