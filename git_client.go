package computerfs

import (
	"context"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// systemPrograms is where the shell shows its commands, whatever a script has put on PATH.
const systemPrograms = "/usr/bin/"

// Git returns git for /workspace; its In method gives another directory. Each call runs in this
// process as one command of the log, and reaches the hosts in [Options.AllowHosts].
// [Options.Warn] is told of a call that cannot be undone.
func (w *Workspace) Git() *gitops.Client {
	options, unread := w.gitOptions()
	return gitWiring.NewClient(func(ctx context.Context, method, description string, call command.Command) error {
		if unread != nil {
			return unread
		}
		result, err := w.runGit(ctx, method, description, Job{Script: systemPrograms + call.Name}, call)
		if result.CannotUndo && w.options.Warn != nil {
			w.options.Warn(cannotUndoWarning(result.ID))
		}
		return err
	}, options)
}

// GitRequest is a git command line that the workspace's operator has typed.
type GitRequest struct {
	// Args follow "git". Nothing in them is expanded.
	Args []string
	Env  map[string]string
	// A nil stream is empty, or discards.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Progress shows how far a transfer is, as on a terminal.
	Progress bool
}

// ExecGit runs the shell's git in /workspace, as Exec would. Beside [Options.AllowHosts], it may
// reach a URL that it names, or that an earlier ExecGit gave the remote; its aliases and hooks may
// not. So its arguments must not come from an agent.
func (w *Workspace) ExecGit(ctx context.Context, request GitRequest) (Result, error) {
	environ, err := environOf(request.Env)
	if err != nil {
		return Result{ExitCode: StatusFailure}, err
	}
	options, err := w.gitOptions()
	if err != nil {
		return Result{ExitCode: StatusFailure}, err
	}
	git, usual := gitops.Command(options), gitops.Command(options)
	options.Operator, options.Progress = w.gitOperator(request.Args), request.Progress
	var started atomic.Bool
	git.Run = func(env *command.Env) error {
		if started.Swap(true) {
			return usual.Run(env)
		}
		env.Args = request.Args
		return gitops.Command(options).Run(env)
	}
	result, err := w.runGit(ctx, "Run", gitWiring.Describe(request.Args), Job{
		Script: systemPrograms + git.Name, Environ: environ,
		Stdin: request.Stdin, Stdout: request.Stdout, Stderr: request.Stderr,
	}, git)
	if result.CannotUndo {
		reportCannotUndo(request.Stderr, result.ID)
	}
	return result, err
}

// runGit runs a job whose script is one call of the given command.
func (w *Workspace) runGit(ctx context.Context, method, description string, job Job, call command.Command,
) (Result, error) {
	started := time.Now()
	invocation := sqlfs.Invocation{Script: description, Backend: ShellBackend}
	result, err := w.record(ctx, invocation, func(ctx context.Context, view *sqlfs.FS) (int, error) {
		job.FS, job.Stdout, job.Stderr = view, afterCommit(view, job.Stdout), afterCommit(view, job.Stderr)
		config := w.shellConfig(job)
		config.Commands = append(config.Commands, call)
		status, err := shellbackend.Run(ctx, job.Script, config)
		if err != nil { // it was stopped
			status = command.StatusInterrupted
		}
		return status, err
	})
	failure := err
	if err == nil && result.ExitCode != 0 {
		failure = &gitops.Error{Status: result.ExitCode}
	}
	w.observe(ctx, "git."+method, started, failure,
		slog.String("command", description), slog.Int64("id", result.ID), slog.Int("status", result.ExitCode))
	return result, err
}
