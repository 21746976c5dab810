// Package shellbackend runs bash scripts, with GNU-style commands, on a workspace's files alone.
package shellbackend

import (
	"context"
	"errors"
	"io"

	"github.com/computerfs/computerfs/command"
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
}

// Run runs a script as bash -c does, and returns its status. No job outlives it.
// The error is the context's cause, if that ended the script.
func Run(ctx context.Context, script string, config Config) (int, error) {
	_ = standardCommands()
	return 0, errors.New("the interpreter is not in place yet")
}
