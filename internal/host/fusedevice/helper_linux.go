package fusedevice

import (
	"errors"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/sys/unix"
)

// Helper is the set-uid program that mounts for a user who is not root. It sends the device over the
// socket whose descriptor is in the variable SocketVariable.
const (
	Helper         = "fusermount3"
	SocketVariable = "_FUSE_COMMFD"
)

// SocketPair returns our end, and the helper's, of the socket that carries the device.
func SocketPair() (ours, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	return os.NewFile(uintptr(pair[0]), "socket"), os.NewFile(uintptr(pair[1]), "socket"), nil
}

// Receive returns the descriptor of the device that the helper has mounted.
func Receive(socket *os.File) (int, error) {
	rights := make([]byte, unix.CmsgSpace(4))
	length, err := 0, error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		_, length, _, _, err = unix.Recvmsg(int(socket.Fd()), make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC)
	}
	if err != nil {
		return 0, os.NewSyscallError("recvmsg", err)
	}
	if messages, err := unix.ParseSocketControlMessage(rights[:length]); err == nil && len(messages) == 1 {
		if descriptors, err := unix.ParseUnixRights(&messages[0]); err == nil && len(descriptors) == 1 {
			return descriptors[0], nil
		}
	}
	return 0, errors.New(Helper + " did not mount the workspace")
}

// MountByHelper mounts dir, and returns the device's descriptor. The helper adds nosuid and nodev.
func MountByHelper(dir string, options []string) (int, error) {
	ours, theirs, err := SocketPair()
	if err != nil {
		return 0, err
	}
	defer ours.Close()
	escape, escaped := strings.NewReplacer(`\`, `\\`, `,`, `\,`).Replace, make([]string, len(options))
	for i, option := range options {
		escaped[i] = escape(option)
	}
	helper := exec.Command(Helper, "-o", strings.Join(escaped, ","), "--", dir)
	helper.Env, helper.ExtraFiles = []string{SocketVariable + "=3"}, []*os.File{theirs}
	if err := errors.Join(run(helper), theirs.Close()); err != nil {
		return 0, err
	}
	return Receive(ours)
}

// UnmountByHelper fails with EBUSY while a program uses the mount, unless evenIfBusy is set.
func UnmountByHelper(dir string, evenIfBusy bool) error {
	flags := "-u"
	if evenIfBusy {
		flags = "-uz"
	}
	return run(exec.Command(Helper, flags, "--", dir))
}

func run(helper *exec.Cmd) error {
	output, err := helper.CombinedOutput()
	switch message := strings.TrimSpace(string(output)); {
	case err == nil || message == "":
		return err
	case strings.HasSuffix(message, "busy"):
		return unix.EBUSY
	default:
		return errors.New(message)
	}
}
