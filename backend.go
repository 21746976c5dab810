package computerfs

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// ShellBackend is the name of the embedded shell, which is the default backend.
const ShellBackend = "shell"

// Backend is a way to run a script on the workspace's files.
type Backend interface {
	// Run returns the script's status. It returns soon after ctx ends, and leaves nothing running.
	Run(ctx context.Context, job Job) (status int, err error)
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
}

func (w *Workspace) backend(name string) (Backend, error) {
	if backend := w.backends[name]; backend != nil {
		return backend, nil
	}
	return nil, &RequestError{fmt.Errorf("there is no backend %q: choose from %s",
		name, strings.Join(slices.Sorted(maps.Keys(w.backends)), ", "))}
}

func (w *Workspace) runShell(ctx context.Context, job Job) (int, error) {
	return shellbackend.Run(ctx, job.Script, w.shellConfig(job))
}

func (w *Workspace) shellConfig(job Job) shellbackend.Config {
	return shellbackend.Config{
		FS: job.FS, Environ: job.Environ, Stdin: job.Stdin, Stdout: job.Stdout, Stderr: job.Stderr,
		Commands: w.options.Commands, Network: w.network, Limits: w.options.Limits,
	}
}
