package follow

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/cmd/computerfs/internal/cmdline"
	"github.com/computerfs/computerfs/internal/host/tag"
	"github.com/computerfs/computerfs/sqlfs"
)

// Config says what to follow.
type Config struct {
	// NewView returns a view of the workspace that has no command yet.
	NewView func() *sqlfs.FS
	Program cmdline.Line
	// HostDir is where the program sees the workspace's directory Root.
	HostDir, Root string
}

// Tally counts the commands that changed something.
type Tally struct {
	Changers int64
	// NotKept has those for whose history there was no room.
	NotKept []int64
}

// Follower keeps the log of one run.
type Follower struct {
	config Config
	// unsynced holds a token while a command that has ended is not yet on the disk.
	unsynced chan struct{}
	workers  sync.WaitGroup

	// mutex guards the rest, and every origin and entry. Requests to the mount wait for it, so nothing
	// that is done under it may wait for the mount.
	mutex sync.Mutex
	// watched is the mount's own view.
	watched *sqlfs.FS
	// program is the origin of every process whose tag has no other.
	program *origin
	// outputs are those that it was started with, which may be real files of the checkout.
	outputs []string
	origins map[uint64]*origin
	nextTag uint64
	// pruneAt is the count of origins at which to drop those that have no process.
	pruneAt int
	exits   exits
	// open has the entries that have not ended, the oldest first, and lastWriter the latest to write.
	open       []*entry
	lastWriter *entry
	readers    readers
	tally      Tally
	failure    error
	closed     bool
}

// New returns a follower, which must be closed.
func New(config Config) (*Follower, error) {
	poller, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	f := &Follower{
		config: config, unsynced: make(chan struct{}, 1), origins: map[uint64]*origin{},
		program: &origin{role: program, line: config.Program, name: config.Program.String(), dir: config.Root},
		exits:   exits{poller, map[int32]watchedProcess{}},
		readers: newReaders(),
		// Each run has tags of its own, above those of any machine that is started inside it.
		nextTag: math.MaxInt64 - uint64(os.Getpid())<<38,
	}
	f.workers.Go(f.endInTime)
	f.workers.Go(func() {
		for range f.unsynced {
			_ = config.NewView().Sync() // Close tries again, and tells
		}
	})
	return f, nil
}

// Creditor returns what the mount, whose own view is watched, asks before each change.
func (f *Follower) Creditor(watched *sqlfs.FS) func(thread uint32) (view *sqlfs.FS, done func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.watched = watched
	return f.credit
}

// bystanderTag is below every command's.
const bystanderTag = 1

// StandAside makes the calling process's requests to the mount no part of any command, so that they
// neither prolong a group nor split one. It is for a process that starts no more children.
func StandAside() { _ = tag.Set(0, bystanderTag) } // a limit can always be lowered

func (f *Follower) credit(thread uint32) (view *sqlfs.FS, done func()) {
	carried, _ := tag.Of(int(thread)) // with none, it is the program's
	if carried == bystanderTag {
		return nil, func() {}
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.closed {
		return nil, func() {}
	}
	from := f.originOf(carried)
	if from.entry == nil || from.entry != f.lastWriter {
		f.exits.collect()
	}
	f.recogniseServer(from)
	writer := f.entryFor(from, int(thread))
	writer.requests++
	if !writer.hasWritten {
		writer.hasWritten = true
		f.endGroups(func(*entry) bool { return true })
	}
	f.lastWriter = writer
	return writer.view, func() {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		writer.requests--
		writer.written = time.Now()
		if from.role != command {
			writer.active = writer.written
		}
		f.endIfOver(writer)
	}
}

func (f *Follower) originOf(carried uint64) *origin { return cmp.Or(f.origins[carried], f.program) }

// endInTime ends the entries that nobody else has had a reason to.
func (f *Follower) endInTime() {
	for closed := false; !closed; {
		f.exits.await(int(Pause.Milliseconds() / 10))
		f.mutex.Lock()
		f.exits.collect()
		f.endGroups((*entry).hasPaused)
		closed = f.closed
		f.mutex.Unlock()
	}
}

// inCheckout returns the workspace's name for a path that the program sees.
func (f *Follower) inCheckout(name string) (own string, found bool) {
	rest, found := strings.CutPrefix(name+"/", f.config.HostDir+"/")
	if !found {
		return name, false
	}
	return path.Join(f.config.Root, rest), true
}

// Close ends every command, and returns when all are on the disk. The mount must have gone.
func (f *Follower) Close() (Tally, error) {
	f.mutex.Lock()
	f.exits.collect()
	for len(f.open) > 0 {
		if f.open[0].processes > 0 {
			f.open[0].status = UnknownStatus
		}
		f.end(f.open[0])
	}
	f.closed = true
	close(f.unsynced)
	f.mutex.Unlock()
	f.workers.Wait()
	for descriptor := range f.exits.watched {
		_ = unix.Close(int(descriptor)) // nothing was written to it
	}
	_ = unix.Close(f.exits.poller)
	if err := cmp.Or(f.failure, f.config.NewView().Sync()); err != nil {
		return f.tally, fmt.Errorf("some changes could not be saved: %w", err)
	}
	return f.tally, nil
}
