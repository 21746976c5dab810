package linuxbackend

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/host/fusedevice"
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
	fusermount, err := exec.LookPath(fusedevice.Helper)
	if err != nil {
		return nil, errors.New("the Linux backend needs FUSE: install the fuse3 package")
	}
	steps := `"$0" -o default_permissions,fsname=workspace,subtype=sandbox ` + staging + " && "
	if os.Geteuid() == 0 {
		// Root owns the devices that the sandbox shares, and needs no capability to change their modes.
		steps += "mount -n -o remount,bind,ro /dev && "
	}
	launcher := exec.Command("/bin/sh", "-c", steps+`exec "$@"`, fusermount,
		bubblewrap, "--args", fmt.Sprint(argumentsDescriptor), "/bin/bash", "-p", "-c", starter(), "bash", inline(script))
	launcher.Dir = "/"
	launcher.Env = []string{"PATH=" + systemPath, fmt.Sprint(fusedevice.SocketVariable, "=", controlDescriptor)}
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
