// Package enclosure runs a program with a workspace laid over its checkout, in a mount namespace of its own.
//
// It takes three processes, all of this binary:
//
//   - The front is the one that the user started (front_linux.go). It only stands for the program: it passes
//     signals on, stops when the program does, and ends with its status.
//   - The keeper is its child, in the new namespace (keeper_linux.go). It mounts, starts the program, and stops
//     whatever is left running. It stays in the front's process group, so the terminal is simply the program's.
//   - The server is the front's other child, outside the namespace (server_linux.go). It has the workspace open,
//     serves the mount and keeps the log. It has a session of its own, so that the files can still be read and
//     undone after Ctrl-Z, and so that it saves everything when the job is killed.
//
// If any of them dies, the other two end the run. The mount is never taken away while a program could
// then reach the real checkout.
package enclosure

import (
	"os"

	"github.com/computerfs/computerfs/cmd/computerfs/internal/checkout"
	"github.com/computerfs/computerfs/sqlfs"
)

// The helpers know their parts by these names, which are their first arguments.
const (
	keeperName = "computerfs-run-keeper"
	serverName = "computerfs-run-server"
)

// IsServer reports whether this process was started by Run, with the same arguments, to call Serve.
func IsServer() bool { return os.Args[0] == serverName }

// Plan says what to serve.
type Plan struct {
	checkout.Pair
	// NewView returns a view of the workspace that has no command yet.
	NewView func() *sqlfs.FS
	Program []string
	// StartDir is where the program starts, and Variables are added to its environment.
	StartDir  string
	Variables []string
	// ReadOnly lists the host's directories, outside the checkout, that the program may not change.
	ReadOnly []string
	// SecretFile, if set, is in an empty directory. The program alone finds it there, with Secret in it.
	// It is in the namespace's memory, so no way of ending the run leaves it behind.
	SecretFile string
	Secret     []byte
	Warn       func(message string)
}

// Outcome says what happened in a run.
type Outcome struct {
	// Changers counts the commands that changed something, and NotKept has those that cannot be undone.
	Changers int64
	NotKept  []int64
	// Stopped names the processes that were left running.
	Stopped []string
}

// StartError says that the program could not be started. The front exits as a shell then would.
type StartError struct{ Reason string }

func (e *StartError) Error() string { return e.Reason }
