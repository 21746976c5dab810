package computerfs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/pure/capture"
	"github.com/computerfs/computerfs/sqlfs"
)

// The statuses of a script that did not end by itself.
const (
	StatusTimeout = 124
	// StatusFailure comes with an error: computerfs itself could not go on.
	StatusFailure = 125
	// StatusKilled is what bash gives for a process that was killed.
	StatusKilled = 128 + 9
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

	// Session, unless it is empty, names a series of calls on this backend. Each starts with the
	// directory, variables, functions and umask that the last to finish left. Dir and Env are laid over
	// those, and so carry on too. It implies KeepBackground.
	Session string
	// KeepBackground lets what the script leaves running, as by server &, go on as a job, which
	// Result.Job names. Otherwise that is killed, and stderr says so.
	KeepBackground bool
	// DetachAfter, unless it is 0, makes a script that still runs after this long a job. Exec then
	// returns the output so far, with Result.Running set. The job has the rest of the output, and goes
	// on with Stdin and Timeout. While MaxJobs are running, the script stays a call.
	DetachAfter time.Duration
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
	// Job, unless it is 0, is the id of the job that goes on after this call: see [Workspace.FindJob].
	Job int64 `json:"job,omitempty"`
	// Running says that the job is the script itself, which has no status or changes yet.
	Running bool `json:"running,omitempty"`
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
	result, err = w.call(ctx, request)
	result.Stdout, result.Stderr, result.Truncated = stdout.String(), stderr.String(), stdout.Cut() || stderr.Cut()
	if result.Changes == nil {
		result.Changes = []sqlfs.Change{}
	}
	return result, err
}

// CheckRequest returns the error that would keep a Request's script from starting: a bad directory or
// variable, or a backend that this host cannot run. It runs nothing, and logs nothing.
// A [Backend] takes part by having a method Check(context.Context) error.
func (w *Workspace) CheckRequest(ctx context.Context, request Request) error {
	request.Backend = cmp.Or(request.Backend, ShellBackend)
	if err := w.checkSupport(request); err != nil {
		return err
	}
	if _, err := environOf(request.Env); err != nil {
		return err
	}
	if _, err := enter(w.store.FS(), request.Dir); err != nil {
		return err
	}
	if backend, ok := w.backends[request.Backend].(interface{ Check(context.Context) error }); ok {
		return backend.Check(ctx)
	}
	return nil
}

func (w *Workspace) call(ctx context.Context, request Request) (Result, error) {
	rule := killLeftovers
	if request.Session != "" || request.KeepBackground {
		rule = handOverLeftovers
	}
	if rule == killLeftovers && request.DetachAfter <= 0 {
		ended, err := w.run(ctx, task{Request: request}, nil)
		return ended.Result, err
	}
	s, err := w.supervise(ctx, request, rule)
	if err != nil {
		return Result{ExitCode: StatusFailure}, err
	}
	return s.call()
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

// withoutCommit returns the stream that afterCommit was given.
func withoutCommit(stream io.Writer) io.Writer {
	if committing, ok := stream.(committingWriter); ok {
		return committing.stream
	}
	return stream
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
