package follow

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/cmd/computerfs/internal/cmdline"
	"github.com/computerfs/computerfs/internal/host/hostprocess"
)

// process is what /proc tells of one. None of it makes a request to the mount.
type process struct{ id, parent int }

func processOf(thread int) process {
	id, parent := hostprocess.Family(thread)
	return process{id, parent}
}

// link returns where one of the process's links leads, or "".
func (p process) link(name string) string {
	target, _ := os.Readlink(fmt.Sprint("/proc/", p.id, "/", name))
	return target
}

// streams names a process's standard input and output.
type streams struct{ input, output string }

func (s streams) hasPipedInput() bool {
	return strings.HasPrefix(s.input, "pipe:") || strings.HasPrefix(s.input, "socket:")
}

func (p process) streams() streams { return streams{p.link("fd/0"), p.link("fd/1")} }

// outputs names a process's standard output and error.
func (p process) outputs() []string { return []string{p.link("fd/1"), p.link("fd/2")} }

// image names the program that the process runs. Until its execve, that is its parent's.
func (p process) image() cmdline.Line { return cmdline.Line{p.link("exe")} }

// exits tells when processes end, though they are not this one's children.
type exits struct {
	poller int
	// watched is by the descriptor of each process.
	watched map[int32]watchedProcess
}

type watchedProcess struct {
	id    int
	ended func(status int)
}

// watch reports whether the process is there to be watched. If so, collect will call ended.
func (e *exits) watch(id int, ended func(status int)) bool {
	descriptor, err := unix.PidfdOpen(id, 0)
	if err != nil {
		return false
	}
	event := unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(descriptor)}
	if hasEnded(descriptor) || unix.EpollCtl(e.poller, unix.EPOLL_CTL_ADD, descriptor, &event) != nil {
		_ = unix.Close(descriptor) // nothing was written to it
		return false
	}
	e.watched[event.Fd] = watchedProcess{id, ended}
	return true
}

func hasEnded(descriptor int) bool {
	count, _ := unix.Poll([]unix.PollFd{{Fd: int32(descriptor), Events: unix.POLLIN}}, 0)
	return count > 0
}

// await returns when there may be something to collect. It needs no lock.
func (e *exits) await(milliseconds int) {
	var events [1]unix.EpollEvent
	_, _ = unix.EpollWait(e.poller, events[:], milliseconds) // an interruption only ends the wait early
}

func (e *exits) collect() {
	var events [1]unix.EpollEvent
	for {
		count, _ := unix.EpollWait(e.poller, events[:], 0) // with no wait, nothing interrupts it
		if count <= 0 {
			return
		}
		descriptor := int(events[0].Fd)
		gone := e.watched[events[0].Fd]
		delete(e.watched, events[0].Fd)
		status := statusOf(descriptor, gone.id)
		// Closing alone would not do it, while a child that is being started has a copy.
		_ = unix.EpollCtl(e.poller, unix.EPOLL_CTL_DEL, descriptor, nil)
		_ = unix.Close(descriptor)
		gone.ended(status)
	}
}

// statusOf returns the status of a process that has ended. /proc has it until its parent takes it, and
// from Linux 6.15 its descriptor has it after that.
func statusOf(descriptor, id int) int {
	stat := hostprocess.ReadStat(id)
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if unix.IoctlPidfdInfo(descriptor, &info) == nil && info.Mask&unix.PIDFD_INFO_EXIT != 0 {
		return hostprocess.ShellStatus(unix.WaitStatus(info.Exit_code))
	}
	if stat.State != "Z" {
		return UnknownStatus
	}
	return hostprocess.ShellStatus(stat.Exit)
}
