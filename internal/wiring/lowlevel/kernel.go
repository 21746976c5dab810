package lowlevel

import (
	"context"
	"io"

	"github.com/computerfs/computerfs/sqlfs"
)

// Kernel is what the embedded shell's command.Shell also offers to an interpreter, whose programs
// expect descriptors, pipes and processes.
type Kernel interface {
	// Limit returns the script's limit on memory, in bytes.
	Limit() int64
	// Enter makes the command a process that others can signal, until it calls leave.
	Enter(ctx context.Context) (self Self, leave func())
	// Pipe returns the ends of a new pipe. The end of ctx ends their waiting.
	Pipe(ctx context.Context) (reader, writer Stream)
	// Spawn starts a program, which is one of the script's background jobs. A signal that is sent
	// reaches all that the program has started too.
	Spawn(spawn Spawn) (pid int, send func(signal int))
	// Signal sends a signal as kill does, and reports whether there is such a process.
	Signal(pid, signal int) bool
}

// Self is a command as a process.
type Self struct {
	// Context also ends at a signal that is not trapped.
	Context        context.Context
	Signals        Signals
	PID, ParentPID int
	// Streams has the open descriptors, which the command must close.
	Streams map[int]Stream
}

// Signals are those that are sent to a command.
type Signals interface {
	// Trap says whether a signal, from 1 to 64, is kept for Take and does not end the command.
	Trap(signal int, on bool)
	// Take returns a bit for each that has come, the lowest for 1, and a channel that tells of more.
	Take() (pending uint64, arrived <-chan struct{})
	// Killer returns the signal that ended the command's context, if one did.
	Killer() (signal int, killed bool)
}

// Stream is an open file of the shell's.
type Stream interface {
	io.ReadWriteCloser
	// File returns the workspace's file behind it, or nil.
	File() *sqlfs.File
	// PollRead reports whether a read would return at once, and whether the writers have gone.
	// PollWrite returns how much a write could take. Where either would wait, changed is closed when
	// it is time to ask again.
	PollRead() (ready, ended bool, changed <-chan struct{})
	PollWrite() (room int, changed <-chan struct{})
}

// Spawn describes a program to start.
type Spawn struct {
	// File is run as by execve. FS has the directory and the umask.
	File          string
	Args, Environ []string
	FS            *sqlfs.FS
	// Streams has all its descriptors. Each is a Stream, or a *sqlfs.File that stays open until Done.
	Streams   map[int]io.ReadWriter
	ParentPID int
	// Done is called on another goroutine, when the program has ended.
	Done func(status int)
}
