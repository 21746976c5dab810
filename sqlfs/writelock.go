package sqlfs

import (
	"context"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// stuckWriterTimeout is how long the holder of the write lock may show no progress.
var stuckWriterTimeout = 15 * time.Second

var errStuckWriter = &Failure{syscall.EBUSY,
	"another process is in the middle of a write and has stopped; resume or kill it"}

// lockWriter takes the lock that lets one process write, and returns the call that releases it.
// The caller holds [Store.starting].
func (s *sideFile) lockWriter(ctx context.Context) (func(), error) {
	if tryLock(s.holder, unix.F_WRLCK, gateByte, 2) {
		unlock(s.holder, gateByte, 1)
		return func() { unlock(s.holder, writerByte, 1) }, nil
	}
	// A wait in the kernel cannot be cancelled, so it gets a descriptor that can be abandoned.
	waiter, err := os.OpenFile(s.path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	release := func() {
		unlock(waiter, 0, 0)
		_ = waiter.Close()
	}
	result, abandoned := make(chan error), make(chan struct{})
	defer close(abandoned)
	go func() {
		err := queue(waiter)
		select {
		case result <- err:
			if err == nil {
				return
			}
		case <-abandoned:
		}
		release()
	}()
	for {
		progress := s.progress().Load()
		select {
		case err := <-result:
			return release, err
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(stuckWriterTimeout):
			if s.progress().Load() == progress {
				return nil, errStuckWriter
			}
		}
	}
}

// queue waits at the gate, then for the lock. A writer that has just finished must pass the gate
// again, so it cannot take the lock back from the one that waits there.
func queue(waiter *os.File) error {
	if err := setLock(waiter, lockWait, unix.F_WRLCK, gateByte, 1); err != nil {
		return err
	}
	defer unlock(waiter, gateByte, 1)
	return setLock(waiter, lockWait, unix.F_WRLCK, writerByte, 1)
}

// showProgress keeps waiting writers patient through long statements, until stop is called.
func (s *sideFile) showProgress() (stop func()) {
	ticker, done := time.NewTicker(time.Second), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				s.progress().Add(1)
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}
