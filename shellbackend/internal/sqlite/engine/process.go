// Package engine runs SQLite for a script, on the workspace's files alone.
//
// The library is the one that stores the workspace, so nothing here changes its configuration. The one
// thing added to it is a named file layer (a VFS), which no other connection uses. A script is kept in by:
//
//   - vfs.go: every file is the workspace's, or in memory. SQLite is not allowed to read URIs, since
//     one could name the host's VFS. uri.go reads them instead.
//   - pragmas.go: only listed pragmas run, since others act on the whole process.
//   - local_time.go: local time is that of the script's TZ, and not the host's.
//   - limits.go and watchdog.go: queries end with the script, and their memory is counted.
//
// locks.go says how a database is shared.
package engine

import (
	"context"
	"regexp"
	"sync"
	"time"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
)

// Version is that of the library.
const Version = lib.SQLITE_VERSION + " " + lib.SQLITE_SOURCE_ID

// Config is what a [Process] may use.
type Config struct {
	// Context interrupts queries, and waits for locks.
	Context context.Context
	FS      *sqlfs.FS
	Zone    *time.Location
	Memory  Memory
}

// Process is one run of a program that uses SQLite. But for Abandon, its methods and those of its
// connections belong to one goroutine.
type Process struct {
	Config
	// tls is the library's state for a thread. Every callback is given it, and finds the process by it.
	tls         *libc.TLS
	connections map[*Connection]bool
	meter       meter
	watchdog    watchdog
	// uris has the options of the databases that are about to be opened, by path.
	uris map[string]uriOptions
	// patterns has the latest regular expressions.
	patterns map[string]*regexp.Regexp
	// cachedChunks counts those of read_cache.go, over all files.
	cachedChunks int
	// running is the statement that is being stepped.
	running *Statement
	// refusal says why the authorizer or the VFS last refused something.
	refusal string

	// storage outlives Context, so that an interrupted transaction can be rolled back.
	storage    context.Context
	endStorage context.CancelFunc
	// mutex guards the rest, and is held through each call of the VFS.
	mutex             sync.Mutex
	files             map[uintptr]*file
	abandoned, closed bool
}

// processes maps each *libc.TLS to its *Process.
var processes sync.Map

func processOf(tls *libc.TLS) *Process {
	found, _ := processes.Load(tls)
	return found.(*Process)
}

// Start returns a process with no connection. The caller must Close it.
func Start(config Config) (*Process, error) {
	if err := prepareLibrary(); err != nil {
		return nil, err
	}
	p := &Process{
		Config: config, tls: libc.NewTLS(),
		connections: map[*Connection]bool{}, uris: map[string]uriOptions{}, files: map[uintptr]*file{},
		patterns: map[string]*regexp.Regexp{},
	}
	p.storage, p.endStorage = context.WithCancel(context.WithoutCancel(config.Context))
	p.meter.start()
	go p.watchdog.watch(p.storage.Done(), config.Memory)
	processes.Store(p.tls, p)
	return p, nil
}

var prepareLibrary = sync.OnceValue(func() error {
	tls := libc.NewTLS()
	defer tls.Close()
	if err := checkURIsAreOff(tls); err != nil {
		return err
	}
	if err := findDateFunctions(tls); err != nil {
		return err
	}
	registerVFS(tls)
	return nil
})

// Close closes every connection, which rolls back what was not committed.
func (p *Process) Close() {
	for connection := range p.connections {
		connection.Close()
	}
	p.endStorage()
	p.meter.timer.Stop()
	p.Memory.Held.Add(-p.meter.reserved - p.meter.measured)
	processes.Delete(p.tls)
	p.tls.Close()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.closed = true
	if p.abandoned {
		wiring.Runaways.Add(-1)
	}
}

// Abandon ends the process's use of files and locks, as killing a program does. It is for one that is
// inside a long call of an SQL function, which nothing can interrupt. Its goroutine still calls Close.
func (p *Process) Abandon() {
	p.endStorage()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return
	}
	p.abandoned = true
	wiring.Runaways.Add(1)
	for _, f := range p.files {
		f.release()
	}
}

func (p *Process) view() *sqlfs.FS { return p.FS.WithContext(p.storage) }
