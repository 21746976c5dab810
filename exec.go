package computerfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/capture"
	"github.com/computerfs/computerfs/sqlfs"
)

// The statuses of a script that did not end by itself.
const (
	StatusTimeout = 124
	// StatusFailure comes with an error: computerfs itself could not go on.
	StatusFailure = 125
)

// defaultOutputLimit is how much of each stream a Result keeps.
const defaultOutputLimit = 8 << 20

// Request is a script to run.
type Request struct {
	Script string
	// Dir is where the script starts. The default, and the base of a relative one, is /workspace.
	Dir string
	// Env is laid over HOME, PATH and the other defaults. It is never stored.
	Env map[string]string
	// Stdin is empty if it is nil.
	Stdin io.Reader
	// Stdout and Stderr stream the output. One that is nil is captured in the Result, which keeps
	// the two ends of OutputLimit bytes: 8 MiB unless it is set.
	Stdout, Stderr io.Writer
	OutputLimit    int
	// Timeout, unless it is 0, ends the script with StatusTimeout. A wait for a worker does not count.
	Timeout time.Duration
	// Backend is ShellBackend unless it is set.
	Backend string
}

// Result is what a script did.
type Result struct {
	// ID names the command in the log, for diff and undo.
	ID       int64  `json:"id"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exitCode"`
	// Truncated says that the middle of a captured stream was cut.
	Truncated bool `json:"truncated"`
	// Changes is the net change, in path order: up to 10,000 of ChangeCount, with deletions picked
	// first. The count is -1 if space ran so short that the changes could not be followed, if they
	// could not all be saved, or if a worker died.
	Changes     []sqlfs.Change `json:"changes"`
	ChangeCount int            `json:"changeCount"`
	// CannotUndo says that the command changed something, and that its history had to be deleted to
	// stay within the cap. A script's stderr then ends with a line that says so.
	CannotUndo bool `json:"cannotUndo,omitempty"`
}

// RequestError says that a script was not started, since the Request is at fault.
type RequestError struct{ Err error }

func (e *RequestError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *RequestError) Unwrap() error { return e.Err }

// Exec runs a script as bash -c does, and logs it. A status other than 0 is no error, and nor is
// a timeout. When Exec returns, the changes are on the disk and every mount shows them.
// If ctx ends, the script stops, and the Result tells what it had done.
func (w *Workspace) Exec(ctx context.Context, request Request) (result Result, err error) {
	request.Backend = cmp.Or(request.Backend, ShellBackend)
	if w.options.Observer != nil {
		defer func(started time.Time) {
			w.observe(ctx, "exec", started, err, slog.String("script", request.Script),
				slog.String("backend", request.Backend), slog.Int64("id", result.ID), slog.Int("status", result.ExitCode))
		}(time.Now())
	}
	stdout := capture.New(cmp.Or(request.OutputLimit, defaultOutputLimit))
	stderr := capture.New(cmp.Or(request.OutputLimit, defaultOutputLimit))
	request.Stdout = cmp.Or[io.Writer](request.Stdout, stdout)
	request.Stderr = cmp.Or[io.Writer](request.Stderr, stderr)
	if w.options.Workers != nil && request.Backend == ShellBackend && w.options.Backends[ShellBackend] == nil {
		result, err = w.options.Workers.exec(ctx, w, request)
	} else {
		result, err = w.execHere(ctx, request)
	}
	result.Stdout, result.Stderr, result.Truncated = stdout.String(), stderr.String(), stdout.Cut() || stderr.Cut()
	if result.Changes == nil {
		result.Changes = []sqlfs.Change{}
	}
	return result, err
}

func (w *Workspace) execHere(ctx context.Context, request Request) (Result, error) {
	backend, err := w.backend(request.Backend)
	if err != nil {
		return Result{ExitCode: StatusFailure}, err
	}
	environ, err := environOf(request.Env)
	if err != nil {
		return Result{ExitCode: StatusFailure}, err
	}
	invocation := sqlfs.Invocation{Script: request.Script, Dir: request.Dir, Backend: request.Backend}
	result, err := w.record(ctx, invocation, func(ctx context.Context, view *sqlfs.FS) (int, error) {
		return runWithin(ctx, request.Timeout, backend, Job{
			Script: request.Script, FS: view, Environ: environ, Stdin: request.Stdin,
			Stdout: afterCommit(view, request.Stdout), Stderr: afterCommit(view, request.Stderr),
		})
	})
	if result.CannotUndo {
		reportCannotUndo(request.Stderr, result.ID)
	}
	return result, err
}

func environOf(variables map[string]string) (environ []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(variables[name], "\x00") {
			return nil, &RequestError{fmt.Errorf("the variable %q has an invalid name, or a NUL in its value", name)}
		}
		environ = append(environ, name+"="+variables[name])
	}
	return environ, nil
}

var errTimeout = errors.New("the time limit has passed")

func runWithin(ctx context.Context, timeout time.Duration, backend Backend, job Job) (int, error) {
	if timeout != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, errTimeout)
		defer cancel()
	}
	switch status, err := backend.Run(ctx, job); {
	case err == nil:
		return status, nil
	case errors.Is(context.Cause(ctx), errTimeout):
		reportTimeout(job.Stderr, timeout)
		return StatusTimeout, nil
	case ctx.Err() != nil:
		return command.StatusInterrupted, context.Cause(ctx)
	default:
		return StatusFailure, err
	}
}

func reportTimeout(stderr io.Writer, timeout time.Duration) {
	fmt.Fprintf(stderr, "computerfs: the script was stopped at its time limit of %v\n", timeout)
}

// afterCommit makes sure that whoever sees output can count on what the script wrote before it.
// A nil stream discards.
func afterCommit(view *sqlfs.FS, stream io.Writer) io.Writer {
	switch stream.(type) {
	case nil:
		return io.Discard
	case *capture.Buffer:
		return stream
	}
	return committingWriter{view, stream}
}

type committingWriter struct {
	view   *sqlfs.FS
	stream io.Writer
}

func (w committingWriter) Write(p []byte) (int, error) {
	if err := w.view.Flush(); err != nil {
		return 0, err
	}
	return w.stream.Write(p)
}
