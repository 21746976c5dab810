package guest

import (
	"errors"
	"os"
	"os/signal"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/namespace"
	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

func init() {
	if len(os.Args) != 1 || os.Args[0] != link.ProcessName || os.Getpid() != 1 {
		return
	}
	host, err := link.New(os.NewFile(link.Descriptor, "link"))
	if err != nil {
		os.Exit(1)
	}
	err = serve(host)
	_ = host.Send(link.Message{Failed: link.FailureOf(err)}) // as a rule, the host has gone
	os.Exit(1)
}

func serve(host *link.Link) error {
	// A script's signal must not end the machine. Ignoring them instead would be inherited.
	signal.Notify(make(chan os.Signal, 1))
	closeInherited()
	first, _, err := host.Receive()
	if err != nil {
		return err
	}
	if first.Build == nil {
		return errors.New("the host sent no layout")
	}
	held, err := openCeilings(first.Build.Bounds)
	if err != nil {
		return err
	}
	if err := build(host, *first.Build); err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	running, err := newCommands(host, held)
	if err != nil {
		return err
	}
	if err := announce(host); err != nil {
		return err
	}
	for {
		message, descriptors, err := host.Receive()
		switch {
		case err != nil:
			return err
		case message.Start != nil:
			running.start(message.ID, *message.Start, descriptors)
		case message.Prepare != nil:
			running.prepare(message.ID, *message.Prepare, descriptors)
		case message.Kill != nil:
			running.stop(message.ID)
		case message.Changed != nil:
			go namespace.RaiseEvents(message.Changed)
		case message.Socket != nil:
			go openSocket(host, message.ID, *message.Socket)
		}
	}
}

// closeInherited closes the descriptors that the host's own parent left open, since they lead out
// of the machine. Go's all close on exec.
func closeInherited() {
	entries, _ := os.ReadDir("/proc/self/fd") // without /proc, building the root fails and says so
	for _, entry := range entries {
		descriptor, _ := strconv.Atoi(entry.Name())
		flags, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFD, 0)
		if descriptor > unix.Stderr && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(descriptor) // nothing was written to it here
		}
	}
}

// announce gives the host the machine's /proc, in which it reads the tags of processes.
func announce(host *link.Link) error {
	proc, err := unix.Open("/proc", unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return &os.PathError{Op: "open", Path: "/proc", Err: err}
	}
	defer unix.Close(proc)
	return host.Send(link.Message{Ready: &struct{}{}}, proc)
}
