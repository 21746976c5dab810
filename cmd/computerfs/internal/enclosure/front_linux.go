package enclosure

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/fusedevice"
	"github.com/computerfs/computerfs/internal/host/hostprocess"
	"github.com/computerfs/computerfs/internal/host/namespace"
)

const (
	self = "/proc/self/exe" // it outlives an upgrade of the file
	// statusFailure is computerfs's own, as for exec.
	statusFailure = 125
)

// Run is the front. It returns the program's status, when all is saved.
func Run(program []string) (status int, err error) {
	signals := catchSignals()
	keeper, toKeeper, server, err := startHelpers(program)
	if err != nil {
		return 0, err
	}
	ended := standIn(toKeeper, signals)
	_ = keeper.Wait() // it has told what there is to tell, or the server does
	serverErr := server.Wait()
	if ended == nil { // it was interrupted before it could catch signals, or killed
		ended = &ending{Status: unix.WaitStatus(keeper.ProcessState.Sys().(syscall.WaitStatus))}
	}
	if ended.Status.Signaled() && ended.Status.Signal() == unix.SIGINT {
		suffer(unix.SIGINT) // a shell leaves its loop only if the program died of it
	}
	if serverErr != nil && !server.ProcessState.Exited() {
		return 0, errors.New("the process that served the workspace was killed, so the program was stopped. " +
			"What it had written is saved")
	}
	if server.ProcessState.ExitCode() == statusFailure {
		return statusFailure, nil
	}
	return hostprocess.ShellStatus(ended.Status), nil
}

// standIn makes this process act as the program does, and returns how that ended.
func standIn(keeper peer, signals <-chan os.Signal) (ended *ending) {
	messages := receive(keeper)
	relay := func(received os.Signal) {
		if received != marker {
			_ = keeper.Send(message{Signal: received.(syscall.Signal)}) // if it has gone, so has the program
		}
	}
	for {
		select {
		case received := <-signals:
			relay(received)
		case told, open := <-messages:
			if !open || told.Ended != nil {
				return told.Ended
			}
			flushSignals(signals, relay) // or Ctrl-Z would be relayed after the stop, and cause another
			if !isStopped(told.Stop.Program) {
				continue
			}
			suffer(told.Stop.By)
			for _, received := range signalsAfterStop(signals) {
				relay(received)
			}
		}
	}
}

// isStopped tells a stop that still holds from one that was reported while the front itself was stopped.
func isStopped(pid int) bool {
	state := hostprocess.ReadStat(pid).State
	return state == "T" || state == "t"
}

func startHelpers(program []string) (keeper *exec.Cmd, toKeeper peer, server *exec.Cmd, err error) {
	ours, keepersFront, err := fusedevice.SocketPair()
	if err != nil {
		return nil, nil, nil, err
	}
	defer keepersFront.Close()
	servers, keepersServer, err := fusedevice.SocketPair()
	if err != nil {
		return nil, nil, nil, err
	}
	defer servers.Close()
	defer keepersServer.Close()
	toKeeper, err = newPeer(ours)
	if err != nil {
		return nil, nil, nil, err
	}
	keeper, err = startKeeper(program, keepersFront, keepersServer)
	if err != nil {
		return nil, nil, nil, namespace.ExplainStart("run", err)
	}
	server = exec.Command(self)
	server.Args = append([]string{serverName}, os.Args[1:]...)
	server.Stderr, server.ExtraFiles = os.Stderr, []*os.File{servers}
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return keeper, toKeeper, server, server.Start()
}

// startKeeper gives the keeper its sockets at numbers that are free, so that the program inherits every
// descriptor that this process did.
func startKeeper(program []string, sockets ...*os.File) (*exec.Cmd, error) {
	arguments := []string{keeperName}
	for _, socket := range sockets {
		inherited, err := unix.Dup(int(socket.Fd()))
		if err != nil {
			return nil, err
		}
		defer unix.Close(inherited)
		arguments = append(arguments, strconv.Itoa(inherited))
	}
	start := func(attributes syscall.SysProcAttr) (*exec.Cmd, error) {
		keeper := exec.Command(self)
		keeper.Args = append(arguments, program...)
		keeper.Stdin, keeper.Stdout, keeper.Stderr = os.Stdin, os.Stdout, os.Stderr
		keeper.SysProcAttr = &attributes
		return keeper, keeper.Start()
	}
	// Whoever may mount needs no user namespace, in which other users' files would be nobody's.
	if os.Geteuid() == 0 {
		keeper, err := start(syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS})
		if !errors.Is(err, unix.EPERM) {
			return keeper, err
		}
	}
	return start(syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
	})
}
