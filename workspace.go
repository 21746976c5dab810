package computerfs

import (
	"context"
	"errors"
	"maps"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/host/runtimes"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/linuxbackend"
	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// Options say how to open a workspace. The zero value, like nil, gives the defaults.
type Options struct {
	// MustExist makes a missing file an error. Otherwise Open creates it.
	MustExist bool
	// Quota, unless it is 0, becomes the stored cap on the workspace's bytes.
	Quota int64
	// GitIdentity is who commits when neither the environment nor the repository says.
	// It goes before the one stored by [Workspace.SetGitIdentity].
	GitIdentity Identity
	// GitCredentials are sent by git to their hosts. They are never stored, and no script sees them.
	GitCredentials GitCredentials
	// GitSSH serves the embedded git's ssh remotes. It is never stored, and no script sees it.
	GitSSH GitSSH

	// Commands are added to the embedded shell's, and replace those of the same name.
	Commands []command.Command
	// Runtimes is where the embedded shell finds Python.
	Runtimes Runtimes
	// AllowHosts lists what scripts may reach, on either backend: a name, *.name or an
	// address, each with an optional :port.
	AllowHosts []string
	// Secrets are sent to their hosts for scripts. They are never stored, and no script sees them.
	Secrets []Secret
	Limits  Limits
	// WatchHeap also counts the memory of commands such as awk against a script's limit, by
	// measuring this whole process. It suits a program that runs one script at a time.
	WatchHeap bool
	// Workers, if set, runs the embedded shell's scripts in other processes, so that a runaway
	// cannot take this one down. Commands cannot be used with it, and Observer sees no file
	// operation of those scripts.
	Workers *Pool
	// AdmitJob, if it is set, is asked before each job, so that several workspaces can share a limit.
	// Its error should wrap ErrTooManyJobs, and leave is called when the job ends. Both must be quick.
	AdmitJob func() (leave func(), err error)

	Linux LinuxOptions
	// Backends are further ways to run a script, by the name that a [Request] gives.
	Backends map[string]Backend

	Buckets  BucketAccess
	Observer Observer
	// Warn is told of what is amiss but is no error, such as a mount that does not answer.
	Warn func(message string)
}

// Limits bound each script of the embedded shell. A zero field takes the default.
type Limits = shellbackend.Limits

// Workspace is an open workspace file. It is safe for concurrent use, and any number of processes
// may have the file open.
type Workspace struct {
	store    *sqlfs.Store
	machine  *linuxbackend.Machine
	options  Options
	network  command.Network
	standIns []string
	runtimes runtimes.Directory
	backends map[string]Backend
	sessions sessionTable
	jobs     jobTable
	pids     pidTable
}

// Open opens the workspace in the file at path.
func Open(path string, options *Options) (*Workspace, error) {
	w := &Workspace{}
	if options != nil {
		w.options = *options
	}
	if err := w.configure(); err != nil {
		return nil, err
	}
	store, err := lowlevel.FS.Open(path, sqlfs.Options{Create: !w.options.MustExist, Warn: w.options.Warn},
		w.buckets().Source, gitWiring.IndexEquivalence())
	if err != nil {
		return nil, err
	}
	w.store = store
	w.machine = w.newMachine()
	if w.options.Quota != 0 {
		if err := store.SetQuota(w.options.Quota); err != nil {
			return nil, errors.Join(err, store.Close())
		}
	}
	return w, nil
}

func (w *Workspace) configure() error {
	if w.options.Workers != nil && len(w.options.Commands) > 0 {
		return errors.New("computerfs: Commands run in this process, so they cannot be used with Workers")
	}
	grant, err := w.options.grant()
	if err != nil {
		return err
	}
	w.runtimes = runtimes.Find(w.options.Runtimes.Dir)
	w.standIns = grant.StandIns()
	w.network = nil
	if len(w.options.AllowHosts) > 0 {
		w.network = grant
	}
	w.backends = map[string]Backend{ShellBackend: embeddedShell{w}, LinuxBackend: linuxMachine{w}}
	maps.Copy(w.backends, w.options.Backends)
	return nil
}

// FS returns the files, for reads and writes outside the shell. Relative paths start at
// /workspace. These writes are not in the log; see [Workspace.Change].
func (w *Workspace) FS() *sqlfs.FS { return w.observed(context.Background(), w.store.FS()) }

// Path returns the file's absolute path, with no symlinks.
func (w *Workspace) Path() string { return w.store.Path() }

// Created reports whether [Open] made the workspace.
func (w *Workspace) Created() bool { return w.store.Created() }

// Close kills the jobs and closes the workspace, in the workers of its [Pool] too.
// When the last process has closed it, it is one file.
func (w *Workspace) Close() error {
	w.jobs.close()
	_ = w.WaitForJobs(context.Background()) // only its context can fail it
	if w.options.Workers != nil {
		w.options.Workers.workers.Forget(w.Path())
	}
	return errors.Join(w.machine.Close(), w.store.Close())
}
