// Package linuxbackend runs a script in the host's own bash, in a bubblewrap sandbox whose writable
// directories are the workspace's.
//
// The workspace is mounted in a namespace that only the sandbox has, and this process serves it.
// So there is nothing to clean up: the mount goes with the sandbox's last process, and the kernel
// kills those when this one dies.
package linuxbackend

import (
	"io"

	"github.com/computerfs/computerfs/sqlfs"
)

// Config is a script's surroundings.
type Config struct {
	// FS is the workspace, in the script's first directory. What the script changes is written through it.
	FS *sqlfs.FS
	// Environ holds NAME=value pairs, which are laid over HOME, PATH and the other defaults.
	Environ []string
	// A nil stream is empty, or discards. The script gets pipes, never these themselves.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// ReadOnlyBinds lists more host files and directories to show, each as PATH or HOSTPATH:PATH.
	ReadOnlyBinds []string
	// Network shares the host's network, all of it.
	Network bool
}
