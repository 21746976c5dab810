package computerfs

import (
	"cmp"
	"context"
	"fmt"
	"net"

	"github.com/computerfs/computerfs/linuxbackend"
)

// LinuxOptions say what the Linux backend's machine has beside the workspace.
type LinuxOptions struct {
	// RootFS is the directory of an unpacked image, whose system is used in place of the host's.
	RootFS string
	// ReadOnlyBinds lists host files and directories, each as PATH or HOSTPATH:PATH.
	ReadOnlyBinds []string
	// Network shares all of the host's network. Options.AllowHosts, Secrets and GitCredentials do not apply.
	Network bool

	// MemoryBytes limits the memory of all the machine's commands together, with the files in /dev/shm.
	// The default is Options.Limits.MemoryBytes if that is set, and otherwise 4 GiB.
	MemoryBytes int64
	// Processes limits their processes and threads. The default is 4,096.
	Processes int
	// CPUs is their share of processor, such as 0.5 or 2. By default there is no limit.
	CPUs float64
}

func (w *Workspace) newMachine() *linuxbackend.Machine {
	options := w.options.Linux
	return linuxbackend.New(linuxbackend.Config{
		FS: w.store.FS(), RootFS: options.RootFS, ReadOnlyBinds: options.ReadOnlyBinds, Network: options.Network,
		Grant:       w.machineGrant(),
		MemoryBytes: cmp.Or(options.MemoryBytes, w.options.Limits.MemoryBytes),
		Processes:   options.Processes, CPUs: options.CPUs,
		GitIdentity: func() (name, email string, err error) {
			git, err := w.gitOptions()
			return git.Name, git.Email, err
		},
	})
}

// linuxMachine is the backend named LinuxBackend.
type linuxMachine struct{ workspace *Workspace }

func (b linuxMachine) Check(ctx context.Context) error { return b.workspace.CheckLinux(ctx) }

func (b linuxMachine) Run(ctx context.Context, job Job) (int, error) {
	outcome, err := b.workspace.machine.Run(ctx, linuxCall(job))
	if outcome.Leftovers != nil {
		kill(ctx, outcome.Leftovers)
		fmt.Fprintln(job.Stderr, "computerfs: the script left processes running, and they were killed")
	}
	return outcome.Status, err
}

func (b linuxMachine) RunInSession(ctx context.Context, job Job, state []byte) (Outcome, error) {
	call := linuxCall(job)
	call.InSession = job.InSession
	call.State = state
	left, err := b.workspace.machine.Run(ctx, call)
	outcome := Outcome{Status: left.Status, State: left.State, Dir: left.Dir}
	if left.Leftovers != nil {
		outcome.Leftovers = left.Leftovers
	}
	return outcome, err
}

// linuxCall hands over the caller's own streams. The machine commits before any output by itself, and
// keeps the two in order if it sees that they lead to one place.
func linuxCall(job Job) linuxbackend.Call {
	return linuxbackend.Call{
		Script: job.Script, FS: job.FS, Dir: job.SessionDir, Environ: job.Environ,
		Stdin: job.Stdin, Stdout: withoutCommit(job.Stdout), Stderr: withoutCommit(job.Stderr),
	}
}

// CheckLinux starts the Linux backend's machine. If this host cannot run it, the error has the remedy.
func (w *Workspace) CheckLinux(ctx context.Context) error { return w.machine.Check(ctx) }

// DialPort connects to a server on the loopback of the Linux backend's machine. With none there, the
// error is syscall.ECONNREFUSED.
func (w *Workspace) DialPort(ctx context.Context, port int) (net.Conn, error) {
	return w.machine.Dial(ctx, port)
}
