package machine

import (
	"io"
	"time"

	"github.com/computerfs/computerfs/internal/host/network"
	"github.com/computerfs/computerfs/sqlfs"
)

// Config says what a machine has.
type Config struct {
	// FS is the workspace. It is no command's view.
	FS *sqlfs.FS
	// RootFS is an unpacked image whose system is used in place of the host's.
	RootFS string
	// ReadOnlyBinds lists more host files and directories to show, each as PATH or HOSTPATH:PATH.
	ReadOnlyBinds []string
	// Grant says which hosts may be reached, and with which secrets. Nil is none.
	Grant *network.Grant
	// Network shares the host's network, all of it. Grant then does not apply.
	Network bool
	// GitIdentity, if set, says before each call who commits when no repository or variable does.
	GitIdentity func() (name, email string, err error)
	// MemoryBytes, Processes and CPUs limit all commands together. The defaults are 4 GiB, 4,096
	// processes and threads, and no limit on processor time.
	MemoryBytes int64
	Processes   int
	CPUs        float64
	// Idle is how long the machine stays up with no process. The default is five minutes.
	Idle time.Duration
}

// Call is a script to run, as bash -c does.
type Call struct {
	Script string
	// FS is the command's view, in its first directory. What its processes change is written through it.
	FS *sqlfs.FS
	// Dir, if set, is the first directory instead. It is absolute, and may be one that only the machine
	// has. If it has gone, the script starts in the view's, and is told so.
	Dir string
	// Environ holds NAME=value pairs, which are laid over the defaults and over State.
	Environ []string
	// A nil stream is empty, or discards. The script gets pipes, never these themselves.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// InSession asks for the shell's state at the end. State is what an earlier call ended with, or nil.
	InSession bool
	State     []byte
}

// Outcome is how a call's bash ended.
type Outcome struct {
	Status int
	// State has the umask, variables and functions, and Dir the directory. Both are unset outside a
	// session, and if bash was killed or replaced itself.
	State []byte
	Dir   string
	// Leftovers is nil if no process of the call is still running.
	Leftovers *Leftovers
}
