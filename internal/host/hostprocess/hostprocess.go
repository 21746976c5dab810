// Package hostprocess reads what Linux's /proc says of a process, and turns its end into a shell's status.
//
// A process may end at any time, so a failure to read is no error here: it gives zero values.
package hostprocess

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// IDs lists every process in /proc but the first.
func IDs() (pids []int) {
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

// Family returns the process that a thread belongs to, and that process's parent. Unlike [ReadStat],
// it does not wait for an execve to end, so it is safe for a thread that is waiting for a mount.
func Family(thread int) (process, parent int) {
	status, _ := os.ReadFile(fmt.Sprint("/proc/", thread, "/status"))
	number := func(name string) int {
		_, rest, _ := strings.Cut(string(status), "\n"+name+":\t")
		rest, _, _ = strings.Cut(rest, "\n")
		value, _ := strconv.Atoi(rest)
		return value
	}
	return number("Tgid"), number("PPid")
}

// Stat is part of /proc/PID/stat.
type Stat struct {
	Name string
	// State is a letter, such as R for running, T or t for stopped, and Z for ended but not yet waited for.
	State  string
	Parent int
	// Exit means something only in the state Z.
	Exit unix.WaitStatus
}

// ReadStat describes a process.
func ReadStat(pid int) Stat {
	text, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/stat"))
	return parseStat(string(text))
}

func parseStat(text string) Stat {
	// These count the fields after the name, which may itself hold spaces and parentheses.
	const stateField, parentField, exitField = 0, 1, 49
	start := strings.IndexByte(text, '(')
	end := strings.LastIndexByte(text, ')')
	fields := strings.Fields(text[end+1:])
	if start < 0 || end < start || len(fields) <= exitField {
		return Stat{}
	}
	parent, _ := strconv.Atoi(fields[parentField])
	exit, _ := strconv.Atoi(fields[exitField])
	return Stat{Name: text[start+1 : end], State: fields[stateField], Parent: parent, Exit: unix.WaitStatus(exit)}
}

// ShellStatus returns the status of a process that has ended, as a shell gives it.
func ShellStatus(status unix.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
