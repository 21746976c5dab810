package python

import (
	"io"
	"slices"
	"syscall"

	"github.com/computerfs/computerfs/internal/python/emscripten"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// children are the programs that an interpreter has started in the shell, and not yet waited for.
// library/source/_computerfs/processes.py makes the requests.
type children struct {
	process *emscripten.Process
	byPID   map[int]*child
}

type child struct {
	send func(signal int)
	// sent lists the signals that it was sent, since the shell gives only a status.
	sent []int
	// status is set before done is closed.
	status int
	done   chan struct{}
}

// maxChildren bounds those that have ended and were never waited for. The shell bounds those that run.
const maxChildren = 30_000

const (
	signalInterrupt = 2
	signalKill      = 9
	lastSignal      = 64
)

func adoptChildren(process *emscripten.Process) *children {
	c := &children{process, map[int]*child{}}
	process.Handle("spawn", c.spawn)
	process.Handle("wait", c.wait)
	process.Handle("kill", c.kill)
	process.Handle("pidfd", c.openDescriptor)
	process.Handle("pid", func(emscripten.Fields) ([]int64, error) {
		return []int64{int64(process.Self.PID), int64(process.Self.ParentPID)}, nil
	})
	return c
}

// spawn takes a file, a directory, a umask or -1, and whether the inheritable descriptors are passed on.
// Three lists follow, each after its length: arguments, variables, and descriptors in pairs of the
// child's and the parent's.
func (c *children) spawn(f emscripten.Fields) ([]int64, error) {
	rest := f[min(4, len(f)):]
	list := func() emscripten.Fields {
		if count := rest.Int(0); 0 <= count && count < len(rest) {
			items := rest[1 : 1+count]
			rest = rest[1+count:]
			return items
		}
		return emscripten.Fields{}
	}
	spawn := lowlevel.Spawn{File: f.Text(0), ParentPID: c.process.Self.PID}
	spawn.Args = list()
	spawn.Environ = list()
	pairs := list()
	if len(spawn.Args) == 0 {
		return nil, syscall.EINVAL
	}
	if len(c.byPID) >= maxChildren {
		return nil, syscall.EAGAIN
	}
	var err error
	if spawn.FS, err = c.viewFor(spawn.File, f.Text(1)); err != nil {
		return nil, err
	}
	if f.Int(2) >= 0 {
		spawn.FS = spawn.FS.WithUmask(sqlfs.Mode(f.Int(2)))
	}
	sources := map[int]int{}
	for _, number := range c.process.Inheritable() {
		if number <= 2 || f.Int(3) != 0 {
			sources[number] = number
		}
	}
	for i := 0; i < len(pairs); i += 2 {
		sources[pairs.Int(i)] = pairs.Int(i + 1)
	}
	return c.start(spawn, sources)
}

// viewFor returns the child's view of the files, if it can run the file from there.
func (c *children) viewFor(file, directory string) (*sqlfs.FS, error) {
	view, err := c.process.FS.Chdir(directory)
	if err != nil {
		return nil, err
	}
	attr, err := view.Stat(file)
	if err == nil && (!attr.Mode.IsRegular() || attr.Mode&0o111 == 0) {
		err = syscall.EACCES
	}
	return view, err
}

func (c *children) start(spawn lowlevel.Spawn, sources map[int]int) ([]int64, error) {
	var releases []func()
	releaseAll := func() {
		for _, release := range releases {
			release()
		}
	}
	spawn.Streams = map[int]io.ReadWriter{}
	for number, source := range sources {
		shared, release, err := c.process.Share(source)
		if err != nil {
			releaseAll()
			return nil, err
		}
		spawn.Streams[number] = shared
		releases = append(releases, release)
	}
	started := &child{done: make(chan struct{})}
	spawn.Done = func(status int) {
		releaseAll()
		started.status = status
		close(started.done)
	}
	var pid int
	pid, started.send = c.process.Kernel.Spawn(spawn)
	c.byPID[pid] = started
	return []int64{int64(pid)}, nil
}

func (c *child) hasEnded() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// waitStatus returns the status as waitpid has it.
func (c *child) waitStatus() int64 {
	if signal := c.status - signalStatus; slices.Contains(c.sent, signal) {
		return int64(signal)
	}
	return int64(c.status) << 8
}

// wait takes waitpid's id and options, and returns its id and status.
func (c *children) wait(f emscripten.Fields) ([]int64, error) {
	const noHang = 1
	for {
		var running []<-chan struct{}
		for pid, each := range c.matching(f.Int(0)) {
			if each.hasEnded() {
				delete(c.byPID, pid)
				return []int64{int64(pid), each.waitStatus()}, nil
			}
			running = append(running, each.done)
		}
		if len(running) == 0 {
			return nil, syscall.ECHILD
		}
		if f.Int(1)&noHang != 0 {
			return []int64{0, 0}, nil
		}
		if err := c.process.Wait(emscripten.Forever, running...); err != nil {
			return nil, err
		}
	}
}

func (c *children) matching(pid int) map[int]*child {
	if pid <= 0 {
		return c.byPID
	}
	if found := c.byPID[pid]; found != nil {
		return map[int]*child{pid: found}
	}
	return nil
}

// kill takes an id and a signal.
func (c *children) kill(f emscripten.Fields) ([]int64, error) {
	pid, signal := f.Int(0), f.Int(1)
	target := c.byPID[pid]
	switch {
	case signal < 0 || signal > lastSignal:
		return nil, syscall.EINVAL
	case target == nil && !c.process.Kernel.Signal(pid, signal):
		return nil, syscall.ESRCH
	case target != nil && signal != 0 && !target.hasEnded():
		if !slices.Contains(target.sent, signal) {
			target.sent = append(target.sent, signal)
		}
		target.send(signal)
	}
	return nil, nil
}

// openDescriptor is pidfd_open, for a child or for the process itself.
func (c *children) openDescriptor(f emscripten.Fields) ([]int64, error) {
	var done <-chan struct{}
	if target := c.byPID[f.Int(0)]; target != nil {
		done = target.done
	} else if f.Int(0) != c.process.Self.PID {
		return nil, syscall.ESRCH
	}
	number, err := c.process.OpenEvent(done)
	return []int64{int64(number)}, err
}

func (c *children) killAll() {
	for _, each := range c.byPID {
		each.send(signalKill)
	}
}
