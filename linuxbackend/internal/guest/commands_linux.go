package guest

import (
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/hostprocess"
	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

const (
	// leftoverGrace lets a process that is about to end do so as a part of its command. The readers of
	// process substitutions get substitutionGrace.
	leftoverGrace     = 25 * time.Millisecond
	substitutionGrace = 10 * time.Second
	// stopGrace is the time between SIGTERM and SIGKILL, in which git removes its locks.
	stopGrace = 500 * time.Millisecond
	// killInterval is how often a command that is being killed is searched for new processes.
	killInterval = 5 * time.Millisecond
	// ceilingPatience is how long a start waits for room under the machine's ceilings.
	ceilingPatience = 10 * time.Second
)

// commands follows each command from its start until its last process has gone.
//
// Every process descends from a command's bash and carries its tag. One whose parent has ended is
// ours to reap, so the end of a command's last process always wakes us.
type commands struct {
	host    *link.Link
	spawner *spawner
	watcher *watcher

	// mutex guards the map and its commands. It is held through a start, so that no bash is reaped
	// before it is known.
	mutex sync.Mutex
	byID  map[uint64]*command
	// spare, if there is one, is for the next command.
	spare *spare
	// timer calls update at due, which is zero if no call is planned.
	timer *time.Timer
	due   time.Time
}

type command struct {
	id    uint64
	bash  int // its process id, or 0 once it has ended
	files *callFiles
	// exit has the status of bash, and once that is reported, of the latest leftover to end.
	exit link.Exit
	// session is that of its bash, and input the inode number of the pipe that it was given to read.
	session   int
	input     uint64
	bashEnded time.Time
	// stopping says that it has been sent SIGTERM.
	stopping bool
	reported bool
	killed   bool
}

func newCommands(host *link.Link, held *ceilings) (*commands, error) {
	spawner, err := newSpawner(held)
	if err != nil {
		return nil, err
	}
	c := &commands{host: host, spawner: spawner, byID: map[uint64]*command{}}
	c.watcher = newWatcher(held, func(id uint64) { go c.kill(id) })
	c.timer = time.AfterFunc(0, c.update)
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, unix.SIGCHLD)
	go func() {
		for range ended {
			c.update()
		}
	}()
	return c, nil
}

// start runs a command. With no streams, it has the spare's.
func (c *commands) start(id uint64, request link.Start, streams []int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	ready := c.spare
	c.spare = nil
	switch {
	case ready == nil:
	case len(streams) == 0:
		streams = ready.streams
	default:
		closeAll(ready.streams)
		ready.discard()
		ready = nil
	}
	defer closeAll(streams)
	started := &command{id: id, files: &callFiles{}}
	c.watcher.begin(id)
	if err := c.launch(started, request, streams, ready); err != nil {
		started.files.remove()
		c.watcher.end(id, &started.exit)
		c.send(link.Message{ID: id, Failed: link.FailureOf(err)})
		return
	}
	started.session = started.bash
	var input unix.Stat_t
	if unix.Fstat(streams[0], &input) == nil {
		started.input = input.Ino
	}
	c.byID[id] = started
}

// launch gives a command its bash: the spare one, if there is one and it will do.
func (c *commands) launch(started *command, request link.Start, streams []int, ready *spare) (err error) {
	if len(streams) == 0 {
		err = errors.New("the machine could not take the script's streams: raise the limit on open files")
	} else if request.GitConfig != nil {
		err = replaceGitConfig(request.GitConfig)
	}
	if ready != nil {
		if err == nil && ready.resume(request) {
			started.bash, started.files = ready.bash, ready.files
			return nil
		}
		ready.discard()
	}
	if err != nil {
		return err
	}
	script, err := started.files.prepare(request)
	if err != nil {
		return err
	}
	started.bash, err = c.spawnBash(started.id, script, processAttributes(request, streams))
	return err
}

const bashPath = "/bin/bash"

func bashArguments(script string) []string { return []string{"bash", "-c", script} }

func processAttributes(request link.Start, descriptors []int) syscall.ProcAttr {
	attr := syscall.ProcAttr{Dir: string(request.Dir)}
	for _, descriptor := range descriptors {
		attr.Files = append(attr.Files, uintptr(descriptor))
	}
	for _, pair := range request.Environ {
		attr.Env = append(attr.Env, string(pair))
	}
	return attr
}

func closeAll(descriptors []int) {
	for _, descriptor := range descriptors {
		_ = unix.Close(descriptor) // nothing was written to it here
	}
}

// spawnBash outwaits another command that holds the machine at a ceiling. It lets go of the mutex
// meanwhile, so that the other can be killed and reaped.
func (c *commands) spawnBash(id uint64, script string, attr syscall.ProcAttr) (pid int, err error) {
	for deadline := time.Now().Add(ceilingPatience); ; {
		pid, err = c.spawner.spawn(link.Tag(id), bashPath, bashArguments(script), attr)
		atCeiling := errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.ENOMEM)
		if !atCeiling || time.Now().After(deadline) {
			return pid, err
		}
		c.mutex.Unlock()
		time.Sleep(shortestRest)
		c.mutex.Lock()
	}
}

func (c *commands) send(message link.Message) {
	_ = c.host.Send(message) // if the host has gone, the main loop finds out
}

// stop asks every process of a command to end, and soon kills those that have not.
func (c *commands) stop(id uint64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	found := c.byID[id]
	if found == nil || found.stopping {
		return
	}
	found.stopping = true
	for _, pid := range processesByCommand()[id] {
		_ = unix.Kill(pid, unix.SIGTERM) // it may have ended
	}
	time.AfterFunc(stopGrace, func() { c.kill(id) })
}

// kill ends every process of a command.
func (c *commands) kill(id uint64) {
	c.mutex.Lock()
	if found := c.byID[id]; found != nil {
		found.killed = true
	}
	c.mutex.Unlock()
	c.update()
}

// update reaps what has ended, and tells the host of each command that has moved on.
func (c *commands) update() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !time.Now().Before(c.due) {
		c.due = time.Time{}
	}
	for c.reapOne() {
	}
	var processes map[uint64][]int
	for _, running := range c.byID {
		if running.bash != 0 && !running.killed {
			continue
		}
		if processes == nil {
			processes = processesByCommand()
		}
		c.advance(running, processes[running.id])
	}
}

// updateAfter plans an update, unless an earlier one is planned.
func (c *commands) updateAfter(delay time.Duration) {
	due := time.Now().Add(delay)
	if !c.due.IsZero() && c.due.Before(due) {
		return
	}
	c.due = due
	c.timer.Reset(delay)
}

// reapOne looks at a process before it reaps it, while its tag can still be read.
func (c *commands) reapOne() bool {
	pid := nextZombie()
	if pid == 0 {
		return false
	}
	var limit unix.Rlimit
	_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) // with no tag, it is no command's
	var status unix.WaitStatus
	if _, err := unix.Wait4(pid, &status, unix.WALL, nil); err != nil {
		return true // it is found again
	}
	if c.spare != nil && c.spare.bash == pid {
		c.spare.bash = 0
	}
	owner := c.byID[link.CommandOf(limit.Max)]
	for _, running := range c.byID {
		if running.bash == pid {
			owner = running
		}
	}
	switch {
	case owner == nil:
	case owner.bash == pid:
		owner.bash = 0
		owner.exit.Status = hostprocess.ShellStatus(status)
		owner.files.finish(&owner.exit, status.Exited())
		owner.bashEnded = time.Now()
	case owner.reported:
		owner.exit.Status = hostprocess.ShellStatus(status)
	}
	return true
}

func (c *commands) advance(running *command, pids []int) {
	switch {
	case len(pids) == 0 && running.bash == 0:
		delete(c.byID, running.id)
		c.watcher.end(running.id, &running.exit)
		if running.reported {
			c.send(link.Message{ID: running.id, Ended: &running.exit})
		} else {
			c.send(link.Message{ID: running.id, Exited: &running.exit})
		}
	case running.killed:
		for _, pid := range pids {
			killWithGroup(pid)
		}
		c.updateAfter(killInterval)
	case running.reported || running.stopping:
	case time.Since(running.bashEnded) < leftoverGrace:
		c.updateAfter(leftoverGrace - time.Since(running.bashEnded))
	case time.Since(running.bashEnded) < substitutionGrace && onlySubstitutions(pids, running.session, running.input):
		c.updateAfter(leftoverGrace)
	default:
		running.exit.Leftovers = true
		c.send(link.Message{ID: running.id, Exited: &running.exit})
		running.reported = true
		running.exit = link.Exit{}
	}
}
