package fusedevice

import (
	"bytes"
	"encoding/binary"
	"time"

	"golang.org/x/sys/unix"
)

func isRelease(request []byte) bool {
	const releaseOpcode = 18
	return binary.NativeEndian.Uint32(request[opcodeAt:]) == releaseOpcode
}

// isLockWait reports whether a request may wait for a lock, and so for ever.
func isLockWait(request []byte) bool {
	const setLockWaitOpcode = 33
	return binary.NativeEndian.Uint32(request[opcodeAt:]) == setLockWaitOpcode
}

// answerApart answers a request that has no data from a goroutine of its own, so that it takes up
// neither a reader nor a reader's buffers. Nothing waits for it: the mount may go first.
func (r *readers) answerApart(request []byte) {
	in := [][]byte{bytes.Clone(request)}
	go func() {
		const answerRoom = 64
		if answer := r.answer(in, [][]byte{make([]byte, answerRoom)}); len(answer) > 0 {
			_ = r.guarded.Control(func(device uintptr) { _, _ = unix.Write(int(device), answer) })
		}
	}()
}

// AwaitReleases returns once the filesystem has been told of every file that was closed before the
// call. The kernel sends RELEASE in the background, so a program can have exited while its locks
// still seem to be held. A mount that is never without requests is given up on after a moment.
func (c *Connection) AwaitReleases() {
	const (
		pause = 20 * time.Microsecond
		limit = 500 * time.Millisecond
	)
	r := c.readers
	for started := time.Now(); time.Since(started) < limit && !r.ended.Load(); time.Sleep(pause) {
		// The kernel holds back some releases until earlier ones are answered.
		released := r.released.Load()
		queued := c.hasRequests()
		if !queued && r.releasing.Load() == 0 && r.released.Load() == released {
			return
		}
		if queued && !r.waiting.Load() {
			r.add(r.answerAll) // the caller may be taking up the only one
		}
	}
}

func (c *Connection) hasRequests() (queued bool) {
	_ = c.guarded.Control(func(device uintptr) { queued = hasRequests(int(device)) }) // once it is closed, there are none
	return queued
}

func hasRequests(device int) bool {
	polled := []unix.PollFd{{Fd: int32(device), Events: unix.POLLIN}}
	_, _ = unix.Poll(polled, 0) // a failure shows none
	return polled[0].Revents&unix.POLLIN != 0
}
