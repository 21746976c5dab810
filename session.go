package computerfs

import (
	"cmp"
	"context"
	"io"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// Session is an embedded shell that keeps its variables, functions and directory from one input
// to the next. It runs in this process, and belongs to one goroutine.
type Session struct {
	shell  *shellbackend.Session
	files  *sqlfs.FS
	stderr io.Writer
}

// NewSession starts a shell, which the caller closes. A nil stream is empty, or discards.
func (w *Workspace) NewSession(stdin io.Reader, stdout, stderr io.Writer) *Session {
	files := w.FS().Batched()
	job := Job{FS: files, Stdin: stdin, Stdout: afterCommit(files, stdout), Stderr: afterCommit(files, stderr)}
	return &Session{shellbackend.NewSession(w.shellConfig(job)), files, stderr}
}

// Run runs one input as a command of the log, and returns its status. The end of ctx stops this
// input alone. [shellbackend.Complete] tells whether an input needs another line.
// An input that cannot be undone says so on stderr.
func (s *Session) Run(ctx context.Context, input string) (int, error) {
	invocation := sqlfs.Invocation{Script: input, Dir: s.Directory(), Backend: ShellBackend}
	recording := lowlevel.FS.Record(s.files, invocation, nil)
	status, err := s.shell.Run(ctx, input)
	logged, saveErr := recording.Finish(status)
	if saveErr != nil {
		return StatusFailure, saveErr
	}
	if logged.CannotUndo() {
		reportCannotUndo(s.stderr, logged.ID)
	}
	return status, err
}

// Exited reports whether the shell has ended, as by exit.
func (s *Session) Exited() bool { return s.shell.Exited() }

// Directory returns the working directory.
func (s *Session) Directory() string { return s.shell.Directory() }

// CommandNames returns the aliases, keywords, functions, builtins and programs that start with prefix.
func (s *Session) CommandNames(prefix string) []string { return s.shell.CommandNames(prefix) }

// Close runs the EXIT trap, ends every job, saves what they wrote, and returns the shell's status.
func (s *Session) Close(ctx context.Context) (int, error) {
	status, err := s.shell.Close(ctx)
	if saveErr := cmp.Or(s.files.Publish(), s.files.Sync()); saveErr != nil {
		return StatusFailure, saveErr
	}
	return status, err
}
