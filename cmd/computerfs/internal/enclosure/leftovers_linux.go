package enclosure

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/hostprocess"
)

// A process that outlives the run could use neither the checkout nor execve. So it gets a moment to
// finish, and then a little longer to heed SIGTERM.
const (
	finishTime    = 300 * time.Millisecond
	terminateTime = 2 * time.Second
	killTime      = 5 * time.Second
	lookInterval  = 5 * time.Millisecond
)

// stopDescendants returns the names of those that did not end by themselves.
func stopDescendants() (names []string) {
	if awaitNoChild(finishTime, func() {}) {
		return nil
	}
	names = signalDescendants(unix.SIGTERM)
	signalDescendants(unix.SIGCONT)
	if !awaitNoChild(terminateTime, func() {}) {
		killDescendants()
	}
	return names
}

func killDescendants() (names []string) {
	names = signalDescendants(unix.SIGKILL)
	awaitNoChild(killTime, func() { signalDescendants(unix.SIGKILL) })
	return names
}

// awaitNoChild reaps children, and reports whether none is left. Every orphan becomes the keeper's child.
func awaitNoChild(patience time.Duration, meanwhile func()) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		pid, err := unix.Wait4(-1, nil, unix.WNOHANG|unix.WALL, nil)
		if errors.Is(err, unix.ECHILD) {
			return true
		}
		if pid <= 0 {
			time.Sleep(lookInterval)
			meanwhile()
		}
	}
	return false
}

// signalDescendants signals each before its children, so that none starts another in a child's place.
func signalDescendants(sent unix.Signal) (names []string) {
	type descendant struct {
		pid  int
		name string
	}
	children := map[int][]descendant{}
	for _, pid := range hostprocess.IDs() {
		stat := hostprocess.ReadStat(pid)
		children[stat.Parent] = append(children[stat.Parent], descendant{pid, stat.Name})
	}
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		_ = unix.Kill(queue[0].pid, sent) // it may have ended
		names = append(names, queue[0].name)
		queue = append(queue, children[queue[0].pid]...)
		delete(children, queue[0].pid)
	}
	return names
}

// killAllIn kills the processes of a mount namespace whose keeper has died. While the namespace is held
// open, no other can have its identity.
func killAllIn(namespace *os.File) {
	held, err := namespace.Stat()
	for deadline := time.Now().Add(killTime); err == nil && time.Now().Before(deadline); time.Sleep(lookInterval) {
		found := false
		for _, pid := range hostprocess.IDs() {
			if its, err := os.Stat(fmt.Sprint("/proc/", pid, "/ns/mnt")); err == nil && os.SameFile(held, its) {
				found = unix.Kill(pid, unix.SIGKILL) == nil || found
			}
		}
		if !found {
			return
		}
	}
}
