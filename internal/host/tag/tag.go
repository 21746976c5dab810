// Package tag tells which command a process belongs to.
//
// A tag is a process's hard limit on file locks, which Linux has long ignored. Every child inherits it,
// also one that leaves its session and outlives its parent, and only root can raise it. So each new
// command's tag must be lower than the last.
package tag

import (
	"bytes"
	"strconv"

	"golang.org/x/sys/unix"
)

// Read returns the tag of a thread, from the /proc that is open as proc, or 0. It needs no permission.
func Read(proc int, thread uint32) uint64 {
	limits, err := unix.Openat(proc, strconv.Itoa(int(thread))+"/limits", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0
	}
	defer unix.Close(limits)
	var text [2048]byte
	length, _ := unix.Read(limits, text[:]) // a failure leaves no line to find
	_, line, _ := bytes.Cut(text[:max(length, 0)], []byte("Max file locks"))
	line, _, _ = bytes.Cut(line, []byte("\n"))
	softHardAndUnit := bytes.Fields(line)
	if len(softHardAndUnit) < 2 {
		return 0
	}
	tag, _ := strconv.ParseUint(string(softHardAndUnit[1]), 10, 64)
	return tag
}
