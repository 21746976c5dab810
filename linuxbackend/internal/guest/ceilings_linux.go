package guest

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/linuxbackend/internal/kernel"
	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

// ceilings are the kernel's part in the limits.
type ceilings struct {
	link.Bounds
	join []*os.File
	// memory and processes are the directories of cgroups, or nil.
	memory, processes *os.Root
}

// openCeilings must run while the host's files can still be seen.
func openCeilings(bounds link.Bounds) (c *ceilings, err error) {
	c = &ceilings{Bounds: bounds}
	for _, name := range bounds.Join {
		file, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		c.join = append(c.join, file)
	}
	if bounds.MemoryDir != "" {
		c.memory, err = os.OpenRoot(bounds.MemoryDir)
	}
	if bounds.ProcessDir != "" && err == nil {
		c.processes, err = os.OpenRoot(bounds.ProcessDir)
	}
	return c, err
}

// holdThread puts the calling thread under the ceilings, and so all that it starts. To move each
// command instead would take milliseconds, in which it could fork.
func (c *ceilings) holdThread() error {
	for _, file := range c.join {
		_, err := file.WriteString("0")
		if err := errors.Join(err, file.Close()); err != nil {
			return fmt.Errorf("cannot enter a cgroup: %w", err)
		}
	}
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, c.Nice) // it is refused only where nothing was changed
	if c.CPUs > 0 && !c.HoldsCPU {
		keepToCores(c.CPUs)
	}
	return nil
}

// holdProcess sets what a bash cannot inherit, because process 1 must not have it. It may have ended.
func (c *ceilings) holdProcess(pid int) {
	// If the kernel must kill for memory, it takes a command before process 1 or the host's programs.
	_ = os.WriteFile(fmt.Sprint("/proc/", pid, "/oom_score_adj"), []byte("500"), 0)
	// Older kernels would count the user's processes on the host too.
	if c.processes == nil && kernel.AtLeast(5, 14) {
		ceiling := uint64(c.ProcessCeiling())
		_ = unix.Prlimit(pid, unix.RLIMIT_NPROC, &unix.Rlimit{Cur: ceiling, Max: ceiling}, nil)
	}
}

// memoryInUse returns what the cgroup has that the kernel cannot simply drop, if there is a cgroup.
func (c *ceilings) memoryInUse() (bytes int64, known bool) {
	if c.memory == nil {
		return 0, false
	}
	stat := readIn(c.memory, "memory.stat")
	if !c.Version1 {
		bytes = stat.sum("anon ", "shmem ", "kernel_stack ", "pagetables ", "sock ", "slab_unreclaimable ")
		bytes += max(0, stat.sum("kernel ")-stat.sum("slab ", "kernel_stack ", "pagetables ")) // such as pipes
		// Process 1 is in this cgroup too, and is no command.
		return bytes - readTable("/proc/self/status").sum("RssAnon:", "VmPTE:"), true
	}
	bytes = stat.sum("rss ", "shmem ", "swap ")
	if readIn(c.memory, "memory.oom_control").sum("under_oom ") > 0 { // the kernel's own memory has filled it
		bytes = max(bytes, c.MemoryBytes+c.MemoryMargin())
	}
	return bytes, true
}

// refusedForks counts the times that the cgroup has refused a process or a thread.
func (c *ceilings) refusedForks() int64 { return readIn(c.processes, "pids.events").sum("max ") }

// memoryKills counts the processes that the kernel has killed for memory.
func (c *ceilings) memoryKills() int64 {
	if c.Version1 {
		return readIn(c.memory, "memory.oom_control").sum("oom_kill ")
	}
	return readIn(c.memory, "memory.events").sum("oom_kill ")
}

func readIn(dir *os.Root, name string) table {
	if dir == nil {
		return nil
	}
	content, _ := dir.ReadFile(name) // what cannot be read counts as 0
	return content
}
