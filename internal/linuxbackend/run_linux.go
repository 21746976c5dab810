package linuxbackend

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/mount"
)

// The descriptors that the launcher inherits. Its own error stream is for failures to start.
const (
	controlDescriptor = 3 + iota
	stderrDescriptor
	argumentsDescriptor
	scriptDescriptor
	firstEtcDescriptor
)

// staging is where the workspace is mounted in the private namespace. Every Linux has it, and nothing
// in it is wanted, so no temporary directory need be made.
const staging = "/dev/pts"

// maxArgument is the longest argument that Linux takes.
const maxArgument = 128<<10 - 1

// Run runs a script as bash -c does, and returns its status. No process outlives it.
// The error is the context's cause, if that ended the script.
func Run(ctx context.Context, script string, config Config) (status int, err error) {
	if strings.ContainsRune(script, 0) {
		return 0, errors.New("the script holds a NUL byte")
	}
	launcher, err := newLauncher(script)
	if err != nil {
		return 0, err
	}
	layout, err := planLayout(config)
	defer func() { err = errors.Join(err, layout.removePoints()) }()
	if err != nil {
		return 0, err
	}
	// The kernel kills the launcher when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	box := &sandbox{launcher: launcher, config: config}
	err = box.run(ctx, script, layout)
	switch state := launcher.ProcessState; {
	case ctx.Err() != nil && (state == nil || !state.Exited()):
		return 0, context.Cause(ctx)
	case err != nil:
		return 0, err
	case !state.Exited():
		return 128 + int(state.Sys().(syscall.WaitStatus).Signal()), nil
	}
	return launcher.ProcessState.ExitCode(), nil
}

// newLauncher returns the process that becomes the sandbox. It is root of a new user namespace, where
// it mounts the workspace, sends us the FUSE descriptor, and turns into bubblewrap.
func newLauncher(script string) (*exec.Cmd, error) {
	bubblewrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("the Linux backend needs bwrap: install the bubblewrap package")
	}
	fusermount, err := exec.LookPath("fusermount3")
	if err != nil {
		return nil, errors.New("the Linux backend needs FUSE: install the fuse3 package")
	}
	steps := fmt.Sprintf(`"$0" -o default_permissions,fsname=workspace,subtype=sandbox,max_read=%d %s && `,
		mount.MaxRequest, staging)
	if os.Geteuid() == 0 {
		// Root owns the devices that the sandbox shares, and needs no capability to change their modes.
		steps += "mount -n -o remount,bind,ro /dev && "
	}
	launcher := exec.Command("/bin/sh", "-c", steps+`exec "$@"`, fusermount,
		bubblewrap, "--args", fmt.Sprint(argumentsDescriptor), "/bin/bash", "-p", "-c", starter(), "bash", inline(script))
	launcher.Dir = "/"
	launcher.Env = []string{"PATH=" + systemPath, fmt.Sprint("_FUSE_COMMFD=", controlDescriptor)}
	launcher.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		Setsid:      true, Pdeathsig: syscall.SIGKILL,
	}
	return launcher, nil
}

// starter returns the first thing that runs in the finished sandbox. It closes the descriptors that our
// own parent left open, since they lead to the host. Then it reports and waits for our answer, so a
// script never starts after we have gone.
//
// It stays as process 1, whose end kills the rest. Bubblewrap's own would ask to die with its parent
// only after the script had begun, and could miss a kill.
func starter() string {
	return fmt.Sprintf(`for __ in /proc/self/fd/*; do __=${__##*/}; ((__ > %[3]d)) && exec {__}>&-; done
echo >&%[1]d && read -r <&%[1]d && (exec -a bash /bin/bash -c "$1" %[1]d>&- 2>&%[2]d %[2]d>&-)
exit`,
		controlDescriptor, stderrDescriptor, scriptDescriptor)
}

// inline returns the script, or if it is too long for an argument, one that reads and runs it.
func inline(script string) string {
	if len(script) <= maxArgument {
		return script
	}
	return fmt.Sprintf(`eval "exec %[1]d<&-; $(</dev/fd/%[1]d)"`, scriptDescriptor)
}

// sandbox is one run of the launcher.
type sandbox struct {
	launcher *exec.Cmd
	config   Config
	// inherited holds the launcher's ends of its pipes, and its files, until it has started.
	inherited []*os.File
	// isolated is set once the sandbox is built, and can no longer see the host.
	isolated atomic.Bool
}

func (s *sandbox) run(ctx context.Context, script string, layout *layout) error {
	var complaints bytes.Buffer
	s.launcher.Stderr = &complaints
	defer s.closeInherited()
	control, err := s.openControl()
	if err != nil {
		return err
	}
	defer control.Close()
	streams, err := s.connectStreams()
	defer streams.close()
	if err != nil {
		return err
	}
	if err := s.passFiles(script, layout); err != nil {
		return err
	}
	if err := s.launcher.Start(); err != nil {
		return fmt.Errorf("cannot start the sandbox, which needs user namespaces: %w", err)
	}
	s.closeInherited()
	streams.start(s.config)
	if err := s.supervise(ctx, control); err != nil {
		return fmt.Errorf("the sandbox failed: %s", cmp.Or(explain(complaints.String()), err.Error()))
	}
	streams.drain(ctx)
	return nil
}

// supervise serves the mount, and returns when the sandbox's last process has gone and all is saved.
func (s *sandbox) supervise(ctx context.Context, control *os.File) error {
	kill := func() { _ = syscall.Kill(-s.launcher.Process.Pid, syscall.SIGKILL) } // it may have ended
	defer context.AfterFunc(ctx, kill)()
	server, err := s.serve(control)
	if err == nil {
		err = s.release(control)
	}
	if err != nil {
		kill()
	}
	_ = control.Close()   // wakes a starter that is still waiting
	_ = s.launcher.Wait() // Run reads the status
	if server != nil {
		err = errors.Join(err, server.Wait())
	}
	return err
}

func (s *sandbox) serve(control *os.File) (*mount.Server, error) {
	device, err := receiveDescriptor(control)
	if err != nil {
		return nil, err
	}
	dir := fmt.Sprint("/proc/", s.launcher.Process.Pid, "/root", staging)
	return mount.ServeSandbox(s.config.FS, device, dir, s.isolated.Load)
}

// release waits for the starter, and lets it go on.
func (s *sandbox) release(control *os.File) error {
	line := make([]byte, 1)
	if _, err := control.Read(line); err != nil {
		return errors.New("bubblewrap ended before the script began")
	}
	s.isolated.Store(true)
	_, err := control.Write(line)
	return err
}

func explain(complaints string) string {
	if complaints = strings.TrimSpace(complaints); strings.Contains(complaints, "fusermount") {
		return complaints + " (it needs FUSE: install the fuse3 package, and in a container pass --device /dev/fuse)"
	}
	return complaints
}

func (s *sandbox) inherit(file *os.File) *os.File {
	s.inherited = append(s.inherited, file)
	return file
}

func (s *sandbox) closeInherited() {
	for _, file := range s.inherited {
		_ = file.Close() // nothing is buffered
	}
	s.inherited = nil
}

func (s *sandbox) openControl() (*os.File, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	s.launcher.ExtraFiles = append(s.launcher.ExtraFiles, s.inherit(os.NewFile(uintptr(pair[1]), "control")))
	return os.NewFile(uintptr(pair[0]), "control"), nil
}

// passFiles hands over, in the order of their descriptors, texts that should not be arguments.
func (s *sandbox) passFiles(script string, layout *layout) error {
	texts := []string{strings.Join(layout.arguments, "\x00") + "\x00", script}
	for _, text := range append(texts, layout.etcTexts...) {
		descriptor, err := unix.MemfdCreate("computerfs", unix.MFD_CLOEXEC)
		if err != nil {
			return os.NewSyscallError("memfd_create", err)
		}
		file := s.inherit(os.NewFile(uintptr(descriptor), "memory"))
		if _, err := file.WriteAt([]byte(text), 0); err != nil {
			return err
		}
		s.launcher.ExtraFiles = append(s.launcher.ExtraFiles, file)
	}
	if len(script) <= maxArgument {
		s.launcher.ExtraFiles[scriptDescriptor-controlDescriptor] = nil
	}
	return nil
}

// receiveDescriptor takes the FUSE descriptor that fusermount3 sends.
func receiveDescriptor(control *os.File) (int, error) {
	rights := make([]byte, unix.CmsgSpace(4))
	length, err := 0, error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		_, length, _, _, err = unix.Recvmsg(int(control.Fd()), make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC)
	}
	if err != nil {
		return 0, os.NewSyscallError("recvmsg", err)
	}
	if messages, err := unix.ParseSocketControlMessage(rights[:length]); err == nil && len(messages) == 1 {
		if descriptors, err := unix.ParseUnixRights(&messages[0]); err == nil && len(descriptors) == 1 {
			return descriptors[0], nil
		}
	}
	return 0, errors.New("fusermount3 did not mount the workspace")
}
