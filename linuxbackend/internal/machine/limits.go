package machine

import (
	"cmp"
	"fmt"

	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

const (
	defaultMemory    = 4 << 30
	defaultProcesses = 4096

	// leastMemory is enough for process 1 and a shell.
	leastMemory = 32 << 20
	// leastCPUs is the smallest share that the kernel can give.
	leastCPUs = 0.01

	// No host has more than these, and sums of them cannot overflow.
	mostMemory    = 1 << 56
	mostProcesses = 1 << 22
	mostCPUs      = 1 << 16
)

// limits fills in the defaults.
func (c Config) limits() (link.Limits, error) {
	limits := link.Limits{
		MemoryBytes: min(cmp.Or(c.MemoryBytes, defaultMemory), mostMemory),
		Processes:   min(cmp.Or(c.Processes, defaultProcesses), mostProcesses),
		CPUs:        min(c.CPUs, mostCPUs),
	}
	isShare := c.CPUs == 0 || c.CPUs >= leastCPUs
	switch {
	case limits.MemoryBytes < leastMemory:
		return limits, fmt.Errorf("--max-memory: the Linux backend needs at least %dMiB", leastMemory>>20)
	case limits.Processes < 1:
		return limits, fmt.Errorf("--max-processes %d: it must be at least 1", c.Processes)
	case !isShare:
		return limits, fmt.Errorf("--max-cpus %v: it must be at least %v", c.CPUs, leastCPUs)
	}
	return limits, nil
}
