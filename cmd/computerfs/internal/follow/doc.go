// Package follow turns what an unmodified program does into commands of the log.
//
// The kernel holds each execve until it has been looked at (execs_linux.go), and the mount asks before
// each change whose work it is. A process that begins something new gets a tag, which its descendants
// inherit. The tag leads to an origin (origin_linux.go), which has a role:
//
//   - The program. Each process that it starts is a command. What it writes itself is grouped by pauses.
//   - A kept shell. What it writes and what it starts are grouped by pauses.
//   - A command, which ends with its first process. What is written after that is left running.
//
// An entry (entry_linux.go) is a line of the log in the making. Its changes are worked out from the files as
// they are when it ends, so one that is over is ended before anyone else writes.
package follow

import "time"

const (
	// Backend is what the log has as the backend of these commands.
	Backend = "run"
	// Pause is the silence that ends a group of writes.
	Pause = 500 * time.Millisecond
	// UnknownStatus is the status of a command whose own the kernel did not tell.
	UnknownStatus = -1
)
