package machine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/fusedevice"
	"github.com/computerfs/computerfs/internal/host/namespace"
	"github.com/computerfs/computerfs/internal/wiring"
	_ "github.com/computerfs/computerfs/linuxbackend/internal/guest" // it takes over the process started here
	"github.com/computerfs/computerfs/linuxbackend/internal/link"
	"github.com/computerfs/computerfs/mount"
)

// guestCapabilities are what the guest needs, in its own user namespace, to build the machine and
// to end its processes.
var guestCapabilities = []uintptr{
	unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SYS_RESOURCE, unix.CAP_SETPCAP, unix.CAP_DAC_OVERRIDE,
	unix.CAP_SYS_PTRACE, unix.CAP_KILL,
}

func newGuest(config Config, socket *os.File) *exec.Cmd {
	namespaces := uintptr(unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC |
		unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP)
	if !config.Network {
		namespaces |= unix.CLONE_NEWNET
	}
	guest := exec.Command("/proc/self/exe") // it outlives an upgrade of the file
	guest.Args = []string{link.ProcessName}
	guest.Dir = "/"
	guest.Env = []string{"GOMAXPROCS=2"}
	guest.ExtraFiles = []*os.File{socket}
	guest.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  namespaces,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: link.UserID, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: link.UserID, HostID: os.Getegid(), Size: 1}},
		AmbientCaps: guestCapabilities,
		Setsid:      true,
		Pdeathsig:   syscall.SIGKILL,
	}
	return guest
}

// launch starts the guest. There is nothing to clean up after it: its mounts go with its last
// process, and the kernel kills it when this process dies.
func (m *Machine) launch() error {
	ours, theirs, err := fusedevice.SocketPair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	m.guest, err = link.New(ours)
	if err != nil {
		return err
	}
	guest := newGuest(m.config, theirs)
	removeCgroups := m.bound(guest)
	started, ended := make(chan error), make(chan struct{})
	go func() {
		defer close(ended)
		// The kernel kills the guest when the thread that started it ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := guest.Start()
		started <- err
		if err == nil {
			_ = guest.Wait() // it always ends by a kill, or with a failure that it has sent
		}
	}()
	if err := <-started; err != nil {
		_ = m.guest.Close() // the first error is the one to tell
		removeCgroups()
		return namespace.ExplainStart("the Linux backend", err)
	}
	m.pid = guest.Process.Pid
	m.favourGuest()
	m.kill = func() { _ = guest.Process.Kill() } // it may have ended
	m.wait = func() error {
		<-ended
		removeCgroups()
		return nil
	}
	return nil
}

// serve answers the requests for the mount that the guest has made.
func (m *Machine) serve(device int, fixed []wiring.FixedName) error {
	sandbox := wiring.Sandbox{
		Device: device, Dir: fmt.Sprint("/proc/", m.pid, "/root", link.Staging), User: link.UserID,
		ProcDir: m.credits.procDir, OnChange: m.tellOfChange,
		Fixed: fixed, Isolated: m.isolated.Load,
	}
	server, watched, err := mount.Internal(wiring.Key{}).ServeSandbox(m.config.FS, sandbox, m.credits.viewOf)
	if err != nil {
		return err
	}
	m.watched = watched
	awaitGuest := m.wait
	m.wait = func() error { return errors.Join(awaitGuest(), server.Wait()) }
	return nil
}
