// Package shellbackend runs bash scripts, with GNU-style programs, on a workspace's files alone.
//
// [Run] runs one script, and a [Session] keeps its state from one input to the next. Neither
// records anything for undo: most callers want package computerfs, which does.
package shellbackend

import (
	"cmp"
	"context"
	"io"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/bash"
	"github.com/computerfs/computerfs/shellbackend/internal/processes"
	"github.com/computerfs/computerfs/sqlfs"
)

// Limits bound one script. A zero field takes the default.
type Limits struct {
	ScriptBytes int64 // the size of a script, a sourced file or an eval: 16 MiB
	MemoryBytes int64 // 1 GiB
	CallDepth   int   // functions, eval, source, traps and programs within each other: 1,000
	Jobs        int   // background jobs and pipeline stages that run at once: 1,000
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
	// Network is nil when the script may reach no host.
	Network command.Network
	Limits  Limits
	// WatchHeap also counts the memory of commands against the limit, by measuring the whole
	// process. It suits a caller that runs one script at a time and holds little itself.
	WatchHeap bool
	// FirstPID, unless it is 0, is the id above which the shell numbers its processes.
	FirstPID int
	// SignalOther, if set, is given a signal for a process that is not the shell's own. It reports
	// whether there is such a process.
	SignalOther func(pid, signal int) bool
	// ListOthers, if set, returns the processes that SignalOther reaches, for ps and pgrep.
	ListOthers func() []Process
}

// Process describes a shell, a subshell or a running command.
type Process = processes.Process

// Run runs a script as bash -c does, and returns its status. No job outlives it.
//
// The status is 125 if the script passed a limit or its changes could not be kept, and a line on
// the error stream then says why. The error is the context's cause, if that ended the script.
func Run(ctx context.Context, script string, config Config) (int, error) {
	shell := start(config, false)
	_, err := shell.Run(ctx, script)
	status, closing := shell.Close(ctx)
	return status, cmp.Or(err, closing)
}

func start(config Config, interactive bool) *bash.Session {
	limits := config.Limits
	return bash.NewSession(bash.Config{
		FS: config.FS, Environ: config.Environ, Stdin: config.Stdin, Stdout: config.Stdout, Stderr: config.Stderr,
		Programs: programsWith(config.Commands), Network: config.Network,
		Limits: bash.Limits{
			ScriptBytes: cmp.Or(limits.ScriptBytes, 16<<20), MemoryBytes: cmp.Or(limits.MemoryBytes, 1<<30),
			CallDepth: cmp.Or(limits.CallDepth, 1000), Jobs: cmp.Or(limits.Jobs, 1000),
		},
		WatchHeap: config.WatchHeap, Interactive: interactive,
		FirstPID: config.FirstPID, SignalOther: config.SignalOther, ListOthers: config.ListOthers,
	})
}
