package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// Process is what the shell hands to a command.
type Process struct {
	// Context ends on a timeout, a signal or a passed limit.
	Context context.Context
	// Args holds the arguments after the command's name.
	Args []string
	// A stream that is redirected to a file is a *sqlfs.File, or has a method
	// File() *sqlfs.File. Writing to a pipe with no reader gives EPIPE.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// FS has the working directory, the umask, the context and /dev.
	FS    *sqlfs.FS
	Shell Shell
	// Network is nil when the script may reach no host.
	Network Network
}

// Shell is the shell that started a command.
type Shell interface {
	// LookupEnv returns an exported variable, and Environ all of them as NAME=value.
	LookupEnv(name string) (string, bool)
	Environ() []string
	// LookPath returns every file of that name on PATH that could be run, in order.
	LookPath(name string) []string
	// Run runs a program as execvp would (no functions or aliases), and waits for it.
	// It is safe for concurrent use. If the program cannot be started it prints nothing, and
	// returns StatusNotFound or StatusCannotRun with the cause.
	Run(call Call) (status int, err error)
}

// Call describes a program to run. Zero fields are inherited from the caller.
type Call struct {
	// When Context ends, the program and all that it started are sent TERM, and KILL five seconds later.
	Context context.Context
	// Args starts with the program's name.
	Args []string
	// Environ replaces the exported variables, unless it is nil.
	Environ        []string
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// ErrNotGranted is in the error of a [Network] that refuses a host, which no retry will change.
var ErrNotGranted = errors.New("the host is not granted")

// Network opens connections to the hosts that the operator granted.
type Network interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Env is the environment of a running command. Its methods and streams belong to the goroutine
// that Run was called on.
type Env struct {
	// Context, Args, FS, Shell and Network are those of the [Process].
	Context context.Context
	// Name opens the command's messages.
	Name string
	Args []string
	// Reading Stdin flushes Stdout first, so that a pipeline keeps moving.
	Stdin   *Input
	Stdout  *Output
	FS      *sqlfs.FS
	Shell   Shell
	Network Network
	// Status is the exit status if Run returns nil.
	Status int

	command *Command
	stderr  io.Writer
}

func newEnv(command *Command, process Process) *Env {
	env := &Env{
		Context: process.Context, Name: command.Name, Args: process.Args,
		FS: process.FS, Shell: process.Shell, Network: process.Network,
		command: command, stderr: process.Stderr,
	}
	env.Stdout = env.NewOutput(process.Stdout)
	env.Stdin = &Input{Name: "-", File: fileOf(process.Stdin), env: env, reader: process.Stdin}
	return env
}

// fileOf returns the open file behind a stream, or nil if it is a pipe or the caller's own.
func fileOf(stream any) *sqlfs.File {
	switch stream := stream.(type) {
	case *sqlfs.File:
		return stream
	case interface{ File() *sqlfs.File }:
		return stream.File()
	}
	return nil
}

// Getenv returns an exported variable, or "" if it is not set.
func (env *Env) Getenv(name string) string {
	value, _ := env.Shell.LookupEnv(name)
	return value
}

// ByteLocale reports whether the locale is C or POSIX, in which each byte is a character.
// Any other locale is C.UTF-8.
func (env *Env) ByteLocale() bool {
	locale := cmp.Or(env.Getenv("LC_ALL"), env.Getenv("LC_CTYPE"), env.Getenv("LANG"))
	return locale == "C" || locale == "POSIX"
}

// Stderr returns the error stream, having flushed Stdout so that the two stay in order.
func (env *Env) Stderr() io.Writer {
	env.Stdout.drain()
	return env.stderr
}

// Warnf prints a line to the error stream, after the command's name.
func (env *Env) Warnf(format string, args ...any) {
	// There is nowhere to report a failure to report.
	_, _ = io.WriteString(env.Stderr(), env.Name+": "+fmt.Sprintf(format, args...)+"\n")
}

// Fail prints err and sets the failure status, for a command that goes on to its next operand.
func (env *Env) Fail(err error) {
	env.CheckInterrupt()
	env.Warnf("%s", wording.Describe(err))
	env.Status = env.command.failureStatus()
}

// CheckInterrupt ends the command if its context has ended. Reading an [Input] and writing an
// [Output] do this; a long loop that does neither must call it.
func (env *Env) CheckInterrupt() {
	if err := env.Context.Err(); err != nil {
		env.Stop(err)
	}
}

// Stop ends the command from any depth of its own goroutine, as if Run had returned err.
func (env *Env) Stop(err error) { panic(stop{err}) }

// Run flushes Stdout and runs another program. See [Shell].
func (env *Env) Run(call Call) (status int, err error) {
	env.Stdout.Flush()
	return env.Shell.Run(call)
}

// stop is the panic that ends a command as a signal would end a process. Deferred calls run.
type stop struct{ err error }
