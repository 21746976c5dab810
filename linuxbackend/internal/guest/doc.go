// Package guest is process 1 of a machine. It is this same program, started again in new namespaces
// under the name [link.ProcessName], and taken over here before main runs.
//
// It mounts the workspace as the root, with the system over it (root_linux.go). Then it starts each
// command's bash, and follows every process that comes of it (commands_linux.go). When it ends, as it
// does when the host closes the link or dies, the kernel kills all of them.
//
// It keeps its capabilities in the machine's user namespace, and cannot be traced. Commands are
// started from one thread that has given them all up (spawn_linux.go), has a filter on its system calls
// (filter_linux.go), and is under the kernel's ceilings (ceilings_linux.go). Below those, process 1
// enforces the limits itself, since only it can tell which command is at fault (watcher_linux.go).
package guest
