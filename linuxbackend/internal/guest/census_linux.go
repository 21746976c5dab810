package guest

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/hostprocess"
	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

// process is what /proc says of one of a command's processes.
type process struct {
	pid, parent int
	// thread is one that is alive, and so shows the process's memory and files. The first may have ended.
	thread  int
	command uint64
	threads int64
	// private is its anonymous memory, and shared what it has mapped of memory-backed files. Both have
	// in full the pages that other processes have too.
	private, shared int64
	pageTables      int64
}

func takeCensus() (census []process) {
	for _, pid := range hostprocess.IDs() {
		var limit unix.Rlimit
		if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil {
			continue
		}
		status := readTable(procFile(pid, "status"))
		found := process{pid: pid, thread: pid, command: link.CommandOf(limit.Max), threads: status.sum("Threads:")}
		if found.threads > 1 && !status.has("RssAnon:") {
			found.thread = lastThread(pid)
			status = readTable(procFile(found.thread, "status"))
		}
		found.parent = int(status.sum("PPid:"))
		found.private = status.sum("RssAnon:", "VmSwap:")
		found.shared = status.sum("RssShmem:")
		found.pageTables = status.sum("VmPTE:")
		census = append(census, found)
	}
	return census
}

func lastThread(pid int) int {
	names := namesIn(procFile(pid, "task"))
	if len(names) == 0 {
		return pid
	}
	thread, _ := strconv.Atoi(names[len(names)-1]) // all are numbers
	return thread
}

func namesIn(name string) []string {
	dir, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // it gives those that it could read
	return names
}

// roughMemory is never too low, and costs nothing more.
func (p process) roughMemory() int64 { return p.private + p.shared + p.pageTables }

// exactMemory divides each page among the processes that have it, and leaves out the files that are
// counted as such. The kernel walks the page tables for it, at about 10 ms a gigabyte.
func (p process) exactMemory(files *memoryFiles) int64 {
	if p.borrowsMemory() {
		return 0
	}
	rollup := readTable(procFile(p.thread, "smaps_rollup"))
	if len(rollup) == 0 { // it has ended, or hides its memory
		return readTable(procFile(p.thread, "status")).sum("RssAnon:", "VmSwap:", "RssShmem:", "VmPTE:")
	}
	if !rollup.has("Pss_Anon:") { // before Linux 5.3
		return min(p.roughMemory(), rollup.sum("Pss:", "SwapPss:")+p.pageTables)
	}
	shared := rollup.sum("Pss_Shmem:")
	if shared > 0 {
		shared = max(0, shared-p.mappedOf(files))
	}
	return rollup.sum("Pss_Anon:", "SwapPss:") + shared + p.pageTables
}

// borrowsMemory reports whether the process runs in its parent's memory, as it does after vfork.
func (p process) borrowsMemory() bool {
	const compareMemory = 1 // KCMP_VM
	order, _, errno := unix.Syscall6(unix.SYS_KCMP, uintptr(p.thread), uintptr(p.parent), compareMemory, 0, 0, 0)
	return errno == 0 && order == 0
}

// mappedOf returns the process's part of the pages that it has mapped of counted files.
func (p process) mappedOf(files *memoryFiles) (total int64) {
	counted := false
	for line := range bytes.Lines(readTable(procFile(p.thread, "smaps"))) {
		fields := bytes.Fields(line)
		switch {
		case len(fields) == 0:
		case !bytes.HasSuffix(fields[0], []byte(":")): // addresses, mode, offset, device, inode and name
			counted = len(fields) > 5 && files.counts(string(fields[5]), string(fields[4]))
		case counted:
			total += table(line).sum("Pss:") - table(line).sum("Anonymous:")
		}
	}
	return max(0, total)
}
