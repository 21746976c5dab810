package mount

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// inheritedDescriptors is how far up a parent is taken to pass descriptors.
const inheritedDescriptors = 1000

// startWatchdog keeps a watchdog on the mount at dir until stop is called.
//
// An invalidation waits in the kernel, deaf to signals, for requests in progress. If this process is
// killed just then, nobody answers those, so it never ends: it would keep its locks on the workspace,
// and the mount would hang. The watchdog is a shell that aborts the connection when we die.
// Where the kernel offers no way to do that, the mount goes without.
func startWatchdog(dir string) (stop func()) {
	abort, err := openAbortSwitch(dir)
	if err != nil {
		return func() {}
	}
	defer abort.Close()
	watchdog := exec.Command("/bin/sh", "-c", `trap 'echo; exit' USR1; read -r _`, "mount-watchdog")
	watchdog.Dir, watchdog.Env, watchdog.Stdout = "/", []string{}, abort
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGUSR1}
	leash, err := watchdog.StdinPipe()
	if err != nil {
		return func() {}
	}
	started, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		// Our descriptors would stay open, so only the end of this thread can tell the watchdog.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := startWithNoInheritance(watchdog)
		close(started)
		if err == nil {
			_ = watchdog.Wait() // its status is 1, for the end of its input
		}
	}()
	<-started
	return func() {
		_ = leash.Close() // nothing was written
		<-ended
	}
}

// withholding is held while the inherited descriptors are marked to close.
var withholding sync.Mutex

// startWithNoInheritance keeps a child from holding a pipe that we inherited and mean to close.
//
// It leaves the closing to exec. Until then the garbage collector waits for the thread that forks, and
// stops all others. A child that closed a file of one of our own mounts would wait for those for ever.
func startWithNoInheritance(child *exec.Cmd) error {
	withholding.Lock()
	defer withholding.Unlock()
	for descriptor := uintptr(unix.Stderr + 1); descriptor <= inheritedDescriptors; descriptor++ {
		flags, err := unix.FcntlInt(descriptor, unix.F_GETFD, 0)
		if err != nil || flags&unix.FD_CLOEXEC != 0 {
			continue
		}
		// These fail only for a descriptor that has been closed since.
		_, _ = unix.FcntlInt(descriptor, unix.F_SETFD, flags|unix.FD_CLOEXEC)
		defer func() { _, _ = unix.FcntlInt(descriptor, unix.F_SETFD, flags) }()
	}
	return child.Start()
}

// openAbortSwitch opens the file in fusectl, a write to which aborts the connection mounted at dir.
func openAbortSwitch(dir string) (*os.File, error) {
	major, minor, err := deviceNumber(dir)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprint(major<<20|minor, "/abort")
	if os.Geteuid() != 0 {
		return os.OpenFile("/sys/fs/fuse/connections/"+name, os.O_WRONLY, 0)
	}
	// Containers seldom have fusectl mounted. Root can make a mount of it that is attached nowhere.
	settings, err := unix.Fsopen("fusectl", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return nil, err
	}
	defer unix.Close(settings)
	if err := unix.FsconfigCreate(settings); err != nil {
		return nil, err
	}
	control, err := unix.Fsmount(settings, unix.FSMOUNT_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(control)
	abort, err := unix.Openat(control, name, unix.O_WRONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(abort), name), nil
}
