// Package emscripten answers the system calls of a program that emscripten built, from a workspace's
// files and the embedded shell's streams. The program reaches nothing else.
//
// A [Process] is the kernel's side of one program, and belongs to the goroutine that runs it. The
// structures and constants are those of emscripten's C library, which is musl with 32-bit pointers and
// WASI's numbers for errors. What that library lacks, the program asks for in a request (request.go).
package emscripten

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// Machine is an instance of the program.
type Machine interface {
	// Memory returns the memory, which never moves. Grow makes it at least size bytes, if it may.
	Memory() []byte
	Grow(size int64) bool
	// Call calls an exported function, and Address returns where an exported variable is.
	Call(name string, args ...uint32) (uint32, error)
	Address(name string) uint32
	// Unanswered returns the name of an import that nothing answers, by its index.
	Unanswered(index int) string
	Close()
}

// Config is a program's surroundings.
type Config struct {
	Self   lowlevel.Self
	Kernel lowlevel.Kernel
	FS     *sqlfs.FS
	// Trees are read-only directories, by absolute path, that only this program sees.
	Trees   map[string]func() fs.FS
	Environ []string
	// Budget is charged for the stacks of a deep recursion.
	Budget interface {
		Take(has, more int64) bool
		Return(bytes int64)
	}
}

// Process is the state of a running program.
type Process struct {
	Config
	ctx     context.Context
	machine Machine
	// keepFiles lets the open files outlive ctx, for the children that have inherited them.
	keepFiles func() bool

	descriptors map[int]descriptor
	locks       map[sqlfs.Ino]*fileLocks
	mappings    map[uint32]*file
	requests    map[string]Request
	reply       []byte
	// message is the address of the buffer for strerror, or 0.
	message uint32

	zone    *time.Location
	started time.Time
	waited  time.Duration
	alarm   alarm
	// relays counts the calls that are running on stacks of their own.
	relays int
	// ending is why the program was stopped in the middle of a call.
	ending error
}

// Exit is the error of a call during which the program exited.
type Exit int

func (e Exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

// Hint ends a message about something that only native programs can do.
const Hint = "the Linux backend (--backend linux) has them, where it is offered"

// NewProcess takes over the streams of config.Self. The caller must call Attach, and Close.
func NewProcess(config Config) *Process {
	p := &Process{
		Config: config, ctx: config.Self.Context, started: time.Now(), zone: zoneOf(config.Environ),
		descriptors: map[int]descriptor{}, locks: map[sqlfs.Ino]*fileLocks{}, mappings: map[uint32]*file{},
	}
	lasting, cancel := context.WithCancel(context.WithoutCancel(p.ctx))
	p.keepFiles = context.AfterFunc(p.ctx, cancel)
	p.FS = p.FS.WithContext(lasting)
	p.requests = p.ownRequests()
	for number, stream := range config.Self.Streams {
		p.descriptors[number] = descriptor{file: newStreamFile(stream, openReadWrite)}
	}
	return p
}

// Attach gives the process its program.
func (p *Process) Attach(machine Machine) { p.machine = machine }

// Close releases the program's files, locks and memory.
func (p *Process) Close() {
	for _, mapped := range p.mappings {
		mapped.release()
	}
	for number := range p.descriptors {
		p.closeDescriptor(number)
	}
	p.keepFiles()
	if p.machine != nil {
		p.machine.Close()
	}
}

// Call calls one of the program's functions. The error is an [Exit], that of the context, or a crash.
func (p *Process) Call(name string, args ...uint32) (uint32, error) {
	result, err := p.machine.Call(name, args...)
	if err == nil {
		return result, nil
	}
	if p.ending == nil {
		// The rest is a list of functions that have no names.
		line, _, _ := strings.Cut(err.Error(), "\n")
		p.ending = errors.New(strings.TrimSuffix(strings.TrimPrefix(line, "wasm error: "), " (recovered by wazero)"))
	}
	return 0, p.ending
}

// end unwinds the program from within a system call.
func (p *Process) end(cause error) {
	p.ending = cause
	panic(cause)
}

// callBack calls one of the program's functions from within a system call.
func (p *Process) callBack(name string, args ...uint32) uint32 {
	result, err := p.Call(name, args...)
	if err != nil {
		p.end(err)
	}
	return result
}

func (p *Process) checkAlive() {
	if err := p.ctx.Err(); err != nil {
		p.end(err)
	}
}
