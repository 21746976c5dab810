package storetest

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// tryNamespaces starts a process in a new user namespace. Go remounts / in a mount namespace that it
// unshares, so this also fails on a host that allows the namespace but no mount in it, as Ubuntu does.
var tryNamespaces = sync.OnceValue(func() error {
	probe := exec.Command("/bin/sh", "-c", ":")
	probe.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWUSER,
		Unshareflags: syscall.CLONE_NEWNS,
		UidMappings:  []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings:  []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	return probe.Run()
})
