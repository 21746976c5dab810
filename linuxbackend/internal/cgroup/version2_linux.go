package cgroup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/hostfile"
	"github.com/computerfs/computerfs/linuxbackend/internal/kernel"
)

// On version 2 a cgroup that has processes cannot give controllers to its children. So:
//
//	DELEGATED/
//	  computerfs-owner/        the processes that were in DELEGATED, while there is a machine
//	  computerfs-machine-*/    process 1, and the ceiling on memory
//	    commands/              threaded: the ceilings on processes and processor
const (
	ownerName    = "computerfs-owner"
	commandsName = "commands"
)

// delegated returns the cgroup that is ours to arrange, given the one that we are in, or nothing.
func delegated(own string) string {
	if own == "" || !kernel.AtLeast(5, 7) { // which can start a process in a cgroup
		return ""
	}
	if filepath.Base(own) == ownerName {
		return filepath.Dir(own)
	}
	if len(controllers(own)) == 0 {
		return ""
	}
	if isMarkedDelegated(own) || (isGivenToUs(own) && holdsOnlyUs(own)) {
		return own
	}
	return ""
}

// isMarkedDelegated looks for the mark that systemd puts on a unit with Delegate=yes.
func isMarkedDelegated(dir string) bool {
	return slices.ContainsFunc([]string{"user.delegate", "trusted.delegate"}, func(name string) bool {
		var value [1]byte
		_, err := unix.Getxattr(dir, name, value[:])
		return err == nil && value[0] == '1'
	})
}

// isGivenToUs reports whether a cgroup that we may write to is meant for us. Root may write to any,
// and takes only the top of its container's.
func isGivenToUs(dir string) bool {
	if os.Geteuid() != 0 {
		return true
	}
	path, _ := ownPath("")
	isHostsRoot := read(dir, "cgroup.type") == ""
	return path == "/" && !isHostsRoot
}

func holdsOnlyUs(dir string) bool {
	self := strconv.Itoa(os.Getpid())
	for pid := range strings.FieldsSeq(read(dir, "cgroup.procs")) {
		if pid != self && !strings.Contains(read("/proc/"+pid, "status"), "\nPPid:\t"+self+"\n") {
			return false
		}
	}
	return true
}

// controllers lists those of a cgroup's that we use.
func controllers(dir string) []string {
	return slices.DeleteFunc(strings.Fields(read(dir, "cgroup.controllers")), func(name string) bool {
		return name != "memory" && name != "pids" && name != "cpu"
	})
}

func (g *Group) makeVersion2(parent, name string) error {
	held, err := lock(parent)
	if err != nil {
		return err
	}
	defer held.Close()
	if err := vacate(parent); err != nil {
		return err
	}
	machine := filepath.Join(parent, name)
	commands := filepath.Join(machine, commandsName)
	if err := errors.Join(g.makeDir(machine), os.Mkdir(commands, 0o755)); err != nil {
		return err
	}
	if err := write(commands, "cgroup.type", "threaded"); err != nil {
		return err
	}
	g.Bounds.Join = []string{filepath.Join(commands, "cgroup.threads")}
	if g.limitMemory2(machine) == nil {
		g.Bounds.MemoryDir = machine
	}
	if enable(machine, "pids") == nil && g.limitProcesses(commands) == nil {
		g.Bounds.ProcessDir = commands
	}
	g.Bounds.HoldsCPU = enable(machine, "cpu") == nil && g.limitCPU2(commands) == nil
	g.Birthplace, err = os.Open(machine)
	return err
}

// limitMemory2 has the kernel slow the machine down well before it would choose a process to kill.
func (g *Group) limitMemory2(dir string) error {
	ceiling := g.Bounds.MemoryBytes + g.Bounds.MemoryMargin()
	_ = write(dir, "memory.swap.max", 0) // a host may not count swap
	return errors.Join(write(dir, "memory.high", ceiling), write(dir, "memory.max", ceiling+g.Bounds.MemoryMargin()))
}

func (g *Group) limitCPU2(dir string) error {
	if g.Bounds.CPUs == 0 {
		return nil
	}
	return write(dir, "cpu.max", fmt.Sprint(g.cpuQuota(), cpuPeriod))
}

func enable(dir, controller string) error {
	return write(dir, "cgroup.subtree_control", "+"+controller)
}

// lock keeps out other programs of ours that share the delegated cgroup.
func lock(parent string) (*os.File, error) { return hostfile.LockDir(parent, unix.LOCK_EX) }

// moveAttempts allows for processes that are born while their parents are being moved.
const moveAttempts = 10

// vacate moves a cgroup's processes one level down, and gives its controllers to its children.
func vacate(parent string) (err error) {
	owner := filepath.Join(parent, ownerName)
	if err := os.Mkdir(owner, 0o755); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	for range moveAttempts {
		moveAll(parent, owner)
		err = write(parent, "cgroup.subtree_control", "+"+strings.Join(controllers(parent), " +"))
		if !errors.Is(err, unix.EBUSY) {
			break
		}
	}
	return err
}

// restore undoes vacate, unless another cgroup there may need the controllers.
func restore(parent string) {
	held, err := lock(parent)
	if err != nil {
		return
	}
	defer held.Close()
	if !slices.Equal(children(parent), []string{ownerName}) {
		return
	}
	if write(parent, "cgroup.subtree_control", "-"+strings.Join(controllers(parent), " -")) != nil {
		return
	}
	owner := filepath.Join(parent, ownerName)
	for range moveAttempts {
		moveAll(owner, parent)
		if unix.Rmdir(owner) == nil {
			return
		}
	}
}

func moveAll(from, to string) {
	for pid := range strings.FieldsSeq(read(from, "cgroup.procs")) {
		_ = write(to, "cgroup.procs", pid) // it may have ended
	}
}
