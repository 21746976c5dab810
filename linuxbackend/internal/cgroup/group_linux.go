package cgroup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

const (
	// namePrefix starts the name of every machine's cgroup.
	namePrefix = "computerfs-machine-"
	// cpuPeriod is the time, in microseconds, over which a share of processor is counted.
	cpuPeriod = 100_000
)

// Group is one machine's cgroups. It may have none.
type Group struct {
	// Bounds is for the guest.
	Bounds link.Bounds
	// Birthplace, if set, is the cgroup of version 2 that the guest must start in.
	Birthplace *os.File

	dirs       []string
	hasJanitor bool
}

// shared is what this process's groups have in common.
var shared struct {
	sync.Mutex // guards the rest
	janitor    *janitor
	groups     int
	lastName   int
}

// New makes what the host allows. A cgroup that cannot be had is no error, as the guest manages without.
func New(limits link.Limits) *Group {
	g := &Group{Bounds: link.Bounds{Limits: limits}}
	shared.Lock()
	defer shared.Unlock()
	if shared.janitor == nil {
		found := findParents()
		if len(found.dirs()) == 0 {
			return g
		}
		started, err := startJanitor(found)
		if err != nil {
			return g
		}
		shared.janitor = started
	}
	shared.groups++
	shared.lastName++
	g.hasJanitor = true
	name := fmt.Sprint(shared.janitor.Prefix, shared.lastName)
	found := shared.janitor.Parents
	if found.Unified == "" {
		g.makeVersion1(found, name)
	} else if err := g.makeVersion2(found.Unified, name); err != nil {
		g.Bounds = link.Bounds{Limits: limits}
	}
	return g
}

// Remove is called once the machine's last process has gone.
func (g *Group) Remove() {
	if g.Birthplace != nil {
		_ = g.Birthplace.Close() // it was only read
	}
	for _, dir := range g.dirs {
		_ = removeMachine(dir) // the janitor tries again
	}
	if !g.hasJanitor {
		return
	}
	shared.Lock()
	defer shared.Unlock()
	shared.groups--
	if shared.groups == 0 {
		shared.janitor.dismiss()
		shared.janitor = nil
	}
}

func (g *Group) makeDir(dir string) error {
	err := os.Mkdir(dir, 0o755)
	if errors.Is(err, os.ErrExist) { // controllers of version 1 may share a hierarchy
		return nil
	}
	if err == nil {
		g.dirs = append(g.dirs, dir)
	}
	return err
}

// cpuQuota is the share in microseconds of each period.
func (g *Group) cpuQuota() int64 { return int64(g.Bounds.CPUs * cpuPeriod) }

func write(dir, name string, value any) error {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = fmt.Fprint(file, value)
	return err
}

// read returns nothing for a file that cannot be read.
func read(dir, name string) string {
	content, _ := os.ReadFile(filepath.Join(dir, name))
	return string(content)
}
