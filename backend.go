package computerfs

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/python"
	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// The backends that every workspace has.
const (
	// ShellBackend is the embedded shell, and the default.
	ShellBackend = "shell"
	// LinuxBackend is the host's own bash and programs, in a sandbox whose root is the workspace.
	LinuxBackend = "linux"
)

// Backend is a way to run a script on the workspace's files.
type Backend interface {
	// Run returns the script's status. It returns soon after ctx ends, and leaves nothing running.
	Run(ctx context.Context, job Job) (status int, err error)
}

// SessionBackend is a Backend that can carry a shell's state from one script to the next, and let a
// script's processes outlive it. [Request.Session] and [Request.KeepBackground] need one.
type SessionBackend interface {
	Backend
	// RunInSession is Run, but it starts from the state of an earlier Outcome, unless that is nil, with
	// the Job's variables laid over it. Several calls may start from one state at once.
	RunInSession(ctx context.Context, job Job, state []byte) (Outcome, error)
}

// Outcome is how a script of a [SessionBackend] ended.
type Outcome struct {
	Status int
	// State is for the next script, and Dir is where that starts. Empty ones leave the session as it was.
	State []byte
	Dir   string
	// Leftovers is nil if nothing is left running.
	Leftovers Leftovers
}

// Leftovers are the processes that a script left running. They outlive its context, and go on using
// its Job's FS, Stdout and Stderr.
type Leftovers interface {
	// Wait is called once, and returns when the last has ended. The end of ctx kills them all.
	Wait(ctx context.Context) (status int, err error)
}

// BackendFunc makes a function a Backend.
type BackendFunc func(ctx context.Context, job Job) (int, error)

// Run calls f.
func (f BackendFunc) Run(ctx context.Context, job Job) (int, error) { return f(ctx, job) }

// Job is a script as a Backend gets it.
type Job struct {
	Script string
	// FS is the workspace, in the script's directory. What is written through it is logged as
	// this command's work.
	FS *sqlfs.FS
	// Environ holds NAME=value pairs.
	Environ []string
	// Stdin is nil if there is no input.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// InSession says that the Outcome's State and Dir are wanted.
	InSession bool
	// SessionDir, unless it is empty, is the Dir of an earlier Outcome, where the script is to start.
	// If the workspace has no such directory, FS is in the nearest one above it.
	SessionDir string

	// run is nil unless the script is a task's.
	run *localRun
}

func (w *Workspace) backend(name string) (Backend, error) {
	if backend := w.backends[name]; backend != nil {
		return backend, nil
	}
	return nil, &RequestError{fmt.Errorf("there is no backend %q: choose from %s",
		name, strings.Join(slices.Sorted(maps.Keys(w.backends)), ", "))}
}

// embeddedShell is the backend named ShellBackend.
type embeddedShell struct{ workspace *Workspace }

func (b embeddedShell) Run(ctx context.Context, job Job) (int, error) {
	return shellbackend.Run(ctx, job.Script, b.workspace.shellConfig(job))
}

func (b embeddedShell) RunInSession(ctx context.Context, job Job, state []byte) (Outcome, error) {
	config := b.workspace.shellConfig(job)
	config.FirstPID = job.run.FirstPID
	config.SignalOther = job.run.owner.signal
	config.ListOthers = job.run.owner.otherProcesses
	call := shellbackend.NewCall(config)
	job.run.shell.Store(call)
	left, err := call.Run(ctx, job.Script, state, job.SessionDir)
	outcome := Outcome{Status: left.Status, State: left.State, Dir: left.Dir}
	if left.Running {
		outcome.Leftovers = call
	}
	return outcome, err
}

func (w *Workspace) shellConfig(job Job) shellbackend.Config {
	return shellbackend.Config{
		FS: job.FS, Environ: slices.Concat(w.standIns, job.Environ),
		Stdin: job.Stdin, Stdout: job.Stdout, Stderr: job.Stderr,
		Commands: slices.Concat([]command.Command{w.gitCommand()}, python.Commands(w.runtimes.Load), w.options.Commands),
		Network:  w.network, Limits: w.options.Limits, WatchHeap: w.options.WatchHeap,
	}
}
