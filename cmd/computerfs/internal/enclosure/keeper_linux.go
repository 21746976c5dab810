package enclosure

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/cmd/computerfs/internal/follow"
	"github.com/computerfs/computerfs/internal/host/namespace"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// The statuses that a shell gives to a program that it cannot start.
const (
	statusCannotRun = 126
	statusNotFound  = 127
)

// The keeper runs here because Go keeps initialisation on one thread. The filter of system calls belongs
// to that thread, and the program is killed when it ends.
func init() {
	if len(os.Args) < 4 || os.Args[0] != keeperName {
		return
	}
	k := &keeper{witness: newWitness(), front: inheritedPeer(os.Args[1]), server: inheritedPeer(os.Args[2])}
	k.fromFront, k.fromServer = receive(k.front), receive(k.server)
	ended, err := k.keep(os.Args[3:])
	if err != nil {
		ended = exited(statusFailure)
		_ = k.server.Send(message{Failed: err.Error()})
	}
	_ = k.server.Send(message{Ended: &ended}) // either may have gone
	_ = k.front.Send(message{Ended: &ended})
	os.Exit(0)
}

type keeper struct {
	front, server         peer
	fromFront, fromServer <-chan message
	witness               *witness
}

func inheritedPeer(number string) peer {
	descriptor, err := strconv.Atoi(number)
	if err != nil {
		os.Exit(statusFailure)
	}
	connected, err := newPeer(os.NewFile(uintptr(descriptor), "link"))
	if err != nil {
		os.Exit(statusFailure)
	}
	return connected
}

func exited(status int) ending { return ending{Status: unix.WaitStatus(status << 8)} }

func (k *keeper) keep(program []string) (ending, error) {
	// These come first, so that a host on which they fail is told before the import.
	if err := namespace.Detach(); err != nil {
		return ending{}, err
	}
	device, err := namespace.OpenDevice()
	if err != nil {
		return ending{}, err
	}
	planned, ended := k.awaitLayout()
	if planned == nil {
		return ended, nil
	}
	if err := planned.mount(device); err != nil {
		return ending{}, err
	}
	if err := k.handOver(device); err != nil {
		return ending{}, err
	}
	defer planned.disconnect()
	if err := planned.enter(); err != nil {
		return ending{}, err
	}
	if err := k.prepareThread(); err != nil {
		return ending{}, err
	}
	children := make(chan os.Signal, 1)
	signal.Notify(children, unix.SIGCHLD)
	child, err := spawn(program)
	if err != nil {
		return notStarted(program[0], err), nil
	}
	follow.StandAside() // it touches files to raise their events
	return k.tend(child, children), nil
}

// handOver leaves the device to the server alone, so that the mount dies with it and does not hang.
func (k *keeper) handOver(device int) error {
	defer unix.Close(device)
	own, err := os.Open("/proc/self/ns/mnt")
	if err != nil {
		return err
	}
	defer own.Close()
	return k.server.Send(message{Mounted: os.Getpid()}, device, int(own.Fd()))
}

// awaitLayout returns nil if the run is called off.
func (k *keeper) awaitLayout() (*layout, ending) {
	for {
		select {
		case told := <-k.fromServer:
			return told.Build, exited(statusFailure)
		case received := <-k.witness.caught:
			k.witness.note(received)
		case told, open := <-k.fromFront:
			if !open || asksToEnd(told.Signal) {
				return nil, ending{Status: unix.WaitStatus(told.Signal)}
			}
		}
	}
}

// prepareThread sets up what the program inherits from this thread.
func (k *keeper) prepareThread() error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	// The capability to mount must not be passed on. Clearing it as inheritable clears it as ambient too.
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var capabilities [2]unix.CapUserData
	if err := unix.Capget(&header, &capabilities[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	capabilities[0].Inheritable &^= 1 << unix.CAP_SYS_ADMIN
	if err := unix.Capset(&header, &capabilities[0]); err != nil {
		return os.NewSyscallError("capset", err)
	}
	listener, err := follow.HoldExecs()
	if err != nil {
		return k.server.Send(message{NotListening: err.Error()})
	}
	defer unix.Close(listener)
	return k.server.Send(message{Listening: true}, listener)
}

// spawn starts a program as a shell would.
func spawn(program []string) (pid int, err error) {
	file, err := exec.LookPath(program[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return 0, err
	}
	attributes := &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL},
	}
	pid, err = syscall.ForkExec(file, program, attributes)
	if errors.Is(err, unix.ENOEXEC) { // a script with no #! line
		return syscall.ForkExec("/bin/sh", append([]string{"sh", file}, program[1:]...), attributes)
	}
	return pid, err
}

func notStarted(name string, err error) ending {
	ended, reason := exited(statusCannotRun), err.Error()
	if errno, found := errors.AsType[syscall.Errno](err); found {
		reason = wording.Reason(errno)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound) {
		ended = exited(statusNotFound)
	}
	if errors.Is(err, exec.ErrNotFound) && !strings.Contains(name, "/") {
		reason = "command not found"
	}
	ended.NotStarted = fmt.Sprintf("%s: %s", wording.QuoteIfNeeded(name), reason)
	return ended
}

// tend returns when the program has ended, and nothing that it started is left.
func (k *keeper) tend(child int, children <-chan os.Signal) ending {
	for {
		select {
		case received := <-k.witness.caught:
			k.witness.note(received)
		case told, open := <-k.fromFront:
			if !open {
				return ending{Status: unix.WaitStatus(unix.SIGKILL), Stopped: killDescendants()}
			}
			group, _ := unix.Getpgid(child) // it is ours until it is reaped
			if !k.witness.hasSeen(told.Signal) || group != unix.Getpgrp() {
				_ = unix.Kill(child, told.Signal)
			}
		case told, open := <-k.fromServer:
			if !open {
				return ending{Status: unix.WaitStatus(unix.SIGKILL), Stopped: killDescendants()}
			}
			go namespace.RaiseEvents(told.Changed)
		case <-children:
			if status, ended := k.reap(child); ended {
				return ending{Status: status, Stopped: stopDescendants()}
			}
		}
	}
}

// reap takes the status of every child that has one, and tells the front if the program has stopped.
func (k *keeper) reap(program int) (status unix.WaitStatus, ended bool) {
	for {
		pid, _ := unix.Wait4(-1, &status, unix.WNOHANG|unix.WUNTRACED, nil)
		switch {
		case pid <= 0:
			return 0, false
		case pid == program && status.Stopped():
			_ = k.front.Send(message{Stop: &stop{program, status.StopSignal()}}) // if it has gone, that is seen next
		case pid == program:
			return status, true
		}
	}
}
