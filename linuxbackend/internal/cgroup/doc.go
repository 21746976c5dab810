// Package cgroup gives a machine cgroups of its own, below this process's, where the host allows it:
// on version 2 in a cgroup that is delegated to us, and on version 1 wherever we may write.
//
// No process can remove the cgroup that it is in, and the kernel removes none by itself. So while this
// process has any, a janitor process waits for its death, and then removes them (janitor_linux.go).
package cgroup
