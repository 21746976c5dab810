package computerfs

import (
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
	// Network shares all of the host's network. Options.AllowHosts does not apply.
	Network bool
}

func (w *Workspace) newMachine() *linuxbackend.Machine {
	options := w.options.Linux
	return linuxbackend.New(linuxbackend.Config{
		FS: w.store.FS(), RootFS: options.RootFS, ReadOnlyBinds: options.ReadOnlyBinds, Network: options.Network,
		GitIdentity: func() (name, email string, err error) {
			git, err := w.gitOptions()
			return git.Name, git.Email, err
		},
	})
}

func (w *Workspace) runLinux(ctx context.Context, job Job) (int, error) {
	outcome, err := w.machine.Run(ctx, linuxbackend.Call{
		Script: job.Script, FS: job.FS, Environ: job.Environ, Stdin: job.Stdin, Stdout: job.Stdout, Stderr: job.Stderr,
	})
	if outcome.Leftovers != nil {
		stopped, stop := context.WithCancel(ctx)
		stop()
		_, _ = outcome.Leftovers.Wait(stopped) // it says only that they were stopped
		fmt.Fprintln(job.Stderr, "computerfs: the script left processes running, and they were killed")
	}
	return outcome.Status, err
}

// CheckLinux starts the Linux backend's machine. If this host cannot run it, the error has the remedy.
func (w *Workspace) CheckLinux(ctx context.Context) error { return w.machine.Check(ctx) }

// DialPort connects to a server on the loopback of the Linux backend's machine. With none there, the
// error is syscall.ECONNREFUSED.
func (w *Workspace) DialPort(ctx context.Context, port int) (net.Conn, error) {
	return w.machine.Dial(ctx, port)
}
