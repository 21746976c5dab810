package shellbackend

import (
	"context"

	"github.com/computerfs/computerfs/shellbackend/internal/bash"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
)

// Session is an interactive shell: it keeps its state from one input to the next, and neither an
// error nor the end of one input's context ends it. It belongs to one goroutine.
type Session struct{ shell *bash.Session }

// NewSession starts an interactive shell. The caller closes it.
func NewSession(config Config) *Session { return &Session{start(config, true)} }

// Complete reports whether input can be run as it is, or needs another line.
func Complete(input string) bool {
	return script.Complete(input)
}

// Run runs one input, and returns its status. The error is the context's cause, if that ended it.
func (s *Session) Run(ctx context.Context, input string) (int, error) { return s.shell.Run(ctx, input) }

// Exited reports whether the shell has ended, as by exit.
func (s *Session) Exited() bool { return s.shell.Exited() }

// Directory returns the working directory.
func (s *Session) Directory() string { return s.shell.Directory() }

// CommandNames returns the aliases, keywords, functions, builtins and programs that start with prefix.
func (s *Session) CommandNames(prefix string) []string { return s.shell.CommandNames(prefix) }

// Close runs the EXIT trap, ends every job, and returns the shell's exit status.
func (s *Session) Close(ctx context.Context) (int, error) { return s.shell.Close(ctx) }
