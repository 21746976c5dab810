package computerfs

import (
	"context"
	"io"

	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// Session is an embedded shell that keeps its variables, functions and directory from one input
// to the next. It runs in this process, and belongs to one goroutine.
type Session struct {
	*shellbackend.Session
	workspace *Workspace
	files     *sqlfs.FS
}

// NewSession starts a shell. The caller closes it.
func (w *Workspace) NewSession(stdin io.Reader, stdout, stderr io.Writer) *Session {
	files := w.FS().Batched()
	job := Job{FS: files, Stdin: stdin, Stdout: afterCommit(files, stdout), Stderr: afterCommit(files, stderr)}
	return &Session{shellbackend.NewSession(w.shellConfig(job)), w, files}
}

// Run runs one input as a command of the log, and returns its status. The end of ctx stops this
// input alone.
func (s *Session) Run(ctx context.Context, input string) (int, error) {
	recording := s.files.Record(sqlfs.Invocation{Script: input, Dir: s.Directory(), Backend: ShellBackend}, nil)
	status, err := s.Session.Run(ctx, input)
	if _, saveErr := recording.Finish(status); saveErr != nil {
		return StatusFailure, saveErr
	}
	return status, err
}
