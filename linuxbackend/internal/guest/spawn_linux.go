package guest

import (
	"errors"
	"fmt"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// spawner starts processes from one thread. Capabilities and filters of system calls belong to a
// thread, and its children inherit them.
type spawner struct {
	work chan func()
	held *ceilings
}

func newSpawner(held *ceilings) (*spawner, error) {
	s := &spawner{work: make(chan func()), held: held}
	confined := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that no other goroutine runs on it
		confined <- errors.Join(held.holdThread(), confineThread())
		for do := range s.work {
			do()
		}
	}()
	if err := <-confined; err != nil {
		return nil, fmt.Errorf("cannot give up privileges: %w", err)
	}
	return s, nil
}

// confineThread gives up every capability, every way to gain one, and the system calls that
// commands may not make.
func confineThread() error {
	for capability := uintptr(0); ; capability++ {
		err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
		if errors.Is(err, unix.EINVAL) { // past the last that this kernel has
			break
		}
		if err != nil {
			return err
		}
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return filterThread()
}

// spawn starts a program in a session of its own, with a tag. One call runs at a time.
func (s *spawner) spawn(tag uint64, program string, arguments []string, attr syscall.ProcAttr) (pid int, err error) {
	if err := unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: tag, Max: tag}); err != nil {
		return 0, fmt.Errorf("the hard limit on file locks (ulimit -Hx) must be unlimited: %w", err)
	}
	// A shell stays in a directory that it may no longer search, so this is done with our capabilities.
	if err := unix.Chdir(attr.Dir); err != nil {
		return 0, fmt.Errorf("cannot start in %s: %w", attr.Dir, err)
	}
	defer func() { _ = unix.Chdir("/") }() // the root is always there
	attr.Dir = ""
	attr.Sys = &syscall.SysProcAttr{Setsid: true}
	done := make(chan struct{})
	s.work <- func() {
		defer close(done)
		pid, err = syscall.ForkExec(program, arguments, &attr)
	}
	<-done
	if err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", program, err)
	}
	s.held.holdProcess(pid)
	return pid, nil
}
