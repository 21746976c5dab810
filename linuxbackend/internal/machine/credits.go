package machine

import (
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/tag"
	"github.com/computerfs/computerfs/linuxbackend/internal/link"
	"github.com/computerfs/computerfs/sqlfs"
)

// rememberTime is how long a thread's command is remembered. It is far too short for the machine
// to run through its process ids and give that one again.
const rememberTime = 100 * time.Millisecond

// credits says whose work a request to the mount is. Each request names a thread, and each thread
// carries its command's tag: see [link.Tag].
type credits struct {
	mutex sync.Mutex // guards the rest
	// proc is the machine's /proc, once isOpen.
	proc   int
	isOpen bool
	// views has those of the commands that have a process, by id.
	views map[uint64]*sqlfs.FS
	// threads has the ids of the commands of the threads that were looked up since the given time.
	threads map[uint32]uint64
	since   time.Time
}

func (c *credits) open(proc int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.proc, c.isOpen = proc, true
	c.views, c.threads = map[uint64]*sqlfs.FS{}, map[uint32]uint64{}
}

func (c *credits) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.isOpen {
		_ = unix.Close(c.proc) // it was only a path
	}
	c.isOpen = false
}

// procDir leads to the machine's /proc, from the time that it runs a command.
func (c *credits) procDir() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return "/proc/self/fd/" + strconv.Itoa(c.proc)
}

func (c *credits) add(id uint64, view *sqlfs.FS) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.views[id] = view
}

func (c *credits) remove(id uint64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.views, id)
}

// any reports whether a command has a process.
func (c *credits) any() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return len(c.views) > 0
}

// viewOf returns the view of a thread's command, or nil.
func (c *credits) viewOf(thread uint32) *sqlfs.FS {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.isOpen {
		return nil
	}
	if len(c.views) == 1 {
		for _, only := range c.views {
			return only
		}
	}
	if now := time.Now(); now.Sub(c.since) > rememberTime {
		clear(c.threads)
		c.since = now
	}
	id, known := c.threads[thread]
	if !known {
		id = link.CommandOf(tag.Read(c.proc, thread))
		c.threads[thread] = id
	}
	return c.views[id]
}
