package cgroup

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// parents are the cgroups in which we may make ours.
type parents struct {
	// Unified is of version 2. If it is set, the others, of version 1, are not.
	Unified           string
	Memory, Pids, CPU string
}

func (p parents) dirs() []string {
	all := []string{p.Unified, p.Memory, p.Pids, p.CPU}
	return slices.DeleteFunc(all, func(dir string) bool { return dir == "" })
}

func findParents() parents {
	mounts, err := mountinfo.GetMounts(mountinfo.FSTypeFilter("cgroup", "cgroup2"))
	if err != nil {
		return parents{}
	}
	if dir := delegated(ownCgroup(mounts, "")); dir != "" {
		return parents{Unified: dir}
	}
	return parents{Memory: ownCgroup(mounts, "memory"), Pids: ownCgroup(mounts, "pids"), CPU: ownCgroup(mounts, "cpu")}
}

// ownCgroup returns this process's directory for a controller of version 1, or with none for version 2.
// It returns nothing unless we may write there.
func ownCgroup(mounts []*mountinfo.Info, controller string) string {
	own, found := ownPath(controller)
	if !found {
		return ""
	}
	for _, mount := range mounts {
		matches := mount.FSType == "cgroup2"
		if controller != "" {
			matches = slices.Contains(strings.Split(mount.VFSOptions, ","), controller)
		}
		below, err := filepath.Rel(mount.Root, own)
		if !matches || err != nil || !filepath.IsLocal(below) {
			continue
		}
		dir := filepath.Join(mount.Mountpoint, below)
		if unix.Access(filepath.Join(dir, "cgroup.procs"), unix.W_OK) == nil {
			return dir
		}
	}
	return ""
}

func ownPath(controller string) (path string, found bool) {
	for line := range strings.Lines(read("/proc/self", "cgroup")) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3)
		if len(fields) == 3 && slices.Contains(strings.Split(fields[1], ","), controller) {
			return fields[2], true
		}
	}
	return "", false
}
