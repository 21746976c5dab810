package guest

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Bash does not wait for the reader of a process substitution, as in "tee >(sort > sorted)", but it is
// as much the command's work as the rest of the pipeline.

// onlySubstitutions reports whether a command's leftovers all seem to be such readers, or their children.
// Bash starts what follows an & with SIGINT ignored, and a daemon leaves bash's session.
func onlySubstitutions(pids []int, session int, ownInput uint64) bool {
	readsPipe := false
	for _, pid := range pids {
		if sid, err := unix.Getsid(pid); err == nil && sid != session || ignoresInterrupt(pid) {
			return false
		}
		if input := pipeOf(pid); (input != 0 && input != ownInput) || hasClosedInput(pid) {
			readsPipe = true
		}
	}
	return readsPipe
}

func ignoresInterrupt(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/status")) // one that has ended ignores nothing
	_, line, _ := strings.Cut(string(status), "\nSigIgn:")
	var ignored uint64
	_, _ = fmt.Sscanf(line, "%x", &ignored) // as above
	return ignored&(1<<(unix.SIGINT-1)) != 0
}

// hasClosedInput is true of a reader that has come to the end of its pipe, and is about to exit.
func hasClosedInput(pid int) bool {
	_, err := os.Readlink(fmt.Sprint("/proc/", pid, "/fd/0"))
	return err != nil
}

// pipeOf returns the inode number of the pipe that is a process's input, or 0.
func pipeOf(pid int) (inode uint64) {
	target, _ := os.Readlink(fmt.Sprint("/proc/", pid, "/fd/0")) // it may have ended, or closed its input
	_, _ = fmt.Sscanf(target, "pipe:[%d]", &inode)               // it may be no pipe
	return inode
}
