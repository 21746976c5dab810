package cgroup

import (
	"path/filepath"
	"slices"
)

// makeVersion1 takes each controller that it can. Process 1 stays outside, but for one thread.
func (g *Group) makeVersion1(found parents, name string) {
	g.Bounds.Version1 = true
	g.Bounds.MemoryDir = g.addController(found.Memory, name, g.limitMemory1)
	g.Bounds.ProcessDir = g.addController(found.Pids, name, g.limitProcesses)
	g.Bounds.HoldsCPU = g.addController(found.CPU, name, g.limitCPU1) != ""
}

// addController returns the new cgroup, or nothing.
func (g *Group) addController(parent, name string, limit func(dir string) error) string {
	dir := filepath.Join(parent, name)
	if parent == "" || g.makeDir(dir) != nil || limit(dir) != nil {
		return ""
	}
	if tasks := filepath.Join(dir, "tasks"); !slices.Contains(g.Bounds.Join, tasks) {
		g.Bounds.Join = append(g.Bounds.Join, tasks)
	}
	return dir
}

func (g *Group) limitMemory1(dir string) error {
	ceiling := g.Bounds.MemoryBytes + g.Bounds.MemoryMargin()
	if err := write(dir, "memory.limit_in_bytes", ceiling); err != nil {
		return err
	}
	_ = write(dir, "memory.memsw.limit_in_bytes", ceiling) // a host may not count swap
	// The kernel would kill the largest process, whoever's it is. With this it waits for the guest.
	_ = write(dir, "memory.oom_control", 1) // newer kernels may lack it
	return nil
}

func (g *Group) limitProcesses(dir string) error {
	return write(dir, "pids.max", g.Bounds.ProcessCeiling())
}

// limitCPU1 is of use with no limit too: in a cgroup, a thousand busy processes cannot starve process 1.
func (g *Group) limitCPU1(dir string) error {
	if g.Bounds.CPUs == 0 {
		return nil
	}
	if err := write(dir, "cpu.cfs_period_us", cpuPeriod); err != nil {
		return err
	}
	return write(dir, "cpu.cfs_quota_us", g.cpuQuota())
}
