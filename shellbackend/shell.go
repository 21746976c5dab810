// Package shellbackend runs bash scripts, with GNU-style commands, on a workspace's files alone.
package shellbackend

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/bash"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/sqlfs"
)

// Limits bound one script. A zero field takes the default.
type Limits struct {
	ScriptBytes int64 // 16 MiB
	MemoryBytes int64 // 1 GiB
	CallDepth   int   // 1,000
	Jobs        int   // 1,000
}

// Config is a script's surroundings.
type Config struct {
	// FS is the workspace, in the script's first directory.
	FS *sqlfs.FS
	// Environ holds NAME=value pairs, which are laid over HOME, PATH and the other defaults.
	Environ []string
	// A nil stream is empty, or discards.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Commands are added to the standard ones, and replace those of the same name.
	Commands []command.Command
	Network  command.Network
	Limits   Limits
	// WatchHeap also counts the memory of commands against the limit, by measuring the whole
	// process. It suits a caller that runs one script at a time and holds little itself.
	WatchHeap bool
}

// StatusStopped is the status of a script that passed a limit, or whose changes could not be kept.
// A line on the error stream says why.
const StatusStopped = bash.StatusStopped

// Run runs a script as bash -c does, and returns its status. No job outlives it.
// The error is the context's cause, if that ended the script.
func Run(ctx context.Context, script string, config Config) (int, error) {
	session := start(config, false)
	_, err := session.Run(ctx, script)
	status, closing := session.Close(ctx)
	return status, cmp.Or(err, closing)
}

// Session is an interactive shell: it keeps its state from one input to the next, and neither an
// error nor the end of one input's context ends it. It belongs to one goroutine.
type Session = bash.Session

// NewSession starts an interactive shell. The caller closes it.
func NewSession(config Config) *Session { return start(config, true) }

// Complete reports whether input can be run as it is, or needs another line.
func Complete(input string) bool { return script.Complete(input) }

func start(config Config, interactive bool) *Session {
	defaults := []string{
		"HOME=/home/agent", "PATH=/usr/local/bin:/usr/bin:/bin", "USER=root", "LOGNAME=root", "SHELL=/bin/bash",
		"LANG=C.UTF-8",
	}
	return bash.NewSession(bash.Config{
		FS: config.FS, Environ: slices.Concat(defaults, config.Environ),
		Stdin: config.Stdin, Stdout: config.Stdout, Stderr: config.Stderr,
		Commands: append(standardCommands(), config.Commands...), Network: config.Network,
		Limits: bash.Limits{
			ScriptBytes: cmp.Or(config.Limits.ScriptBytes, 16<<20), MemoryBytes: cmp.Or(config.Limits.MemoryBytes, 1<<30),
			CallDepth: cmp.Or(config.Limits.CallDepth, 1000), Jobs: cmp.Or(config.Limits.Jobs, 1000),
		},
		WatchHeap: config.WatchHeap, Interactive: interactive,
	})
}
