package link

// Limits bound all of a machine's commands together.
type Limits struct {
	MemoryBytes int64
	// Processes counts threads too, as the kernel does.
	Processes int
	// CPUs is processor time a second, or 0 for no limit.
	CPUs float64
}

// The guest enforces the limits, since it can tell which command is at fault. The kernel holds the
// machine at a ceiling a little above each, so that nothing runs away before the guest has looked.

// MemoryMargin is how far the ceiling on memory is above the limit.
func (l Limits) MemoryMargin() int64 { return max(l.MemoryBytes/8, 64<<20) }

// ProcessCeiling is where the kernel refuses a new process or thread.
func (l Limits) ProcessCeiling() int {
	const mostInLinux = 1 << 22
	return min(l.Processes+max(l.Processes/2, 256), mostInLinux)
}

// Bounds tell the guest its limits, and which of them a cgroup helps with. The paths are the host's.
type Bounds struct {
	Limits
	// Join lists the files to which the thread that starts commands writes 0, to enter its cgroups.
	Join []string
	// MemoryDir and ProcessDir are the cgroups that count those, or are empty.
	MemoryDir, ProcessDir string
	Version1              bool
	// HoldsCPU says that a cgroup keeps the commands to their share of processor.
	HoldsCPU bool
	// Nice is the owner's nice value, which commands get even if process 1 has a better one.
	Nice int
}
