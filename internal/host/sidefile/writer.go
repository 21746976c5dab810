package sidefile

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// StuckTimeout is how long the holder of the write lock may show no progress.
const StuckTimeout = 15 * time.Second

// ErrStuck says that the holder of the write lock has shown none.
var ErrStuck = errors.New("another process is in the middle of a write and has stopped; resume or kill it")

// WriterWaits reports whether another is waiting for the write lock.
func (f *File) WriterWaits() bool { return f.isHeld(gateByte) }

// LockWriter takes the lock that lets one process write, and returns the call that releases it.
// One goroutine at a time may want or hold it through f.
func (f *File) LockWriter(ctx context.Context) (func(), error) {
	if f.tryLockWriter() {
		return f.unlockWriter, nil
	}
	// A wait in the kernel cannot be cancelled, so it gets a descriptor that can be abandoned.
	waiter, err := f.openAgain()
	if errors.Is(err, os.ErrNotExist) {
		return f.pollForWriter(ctx)
	}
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
		progress := f.Progress.Load()
		select {
		case err := <-result:
			return release, err
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(StuckTimeout):
			if f.Progress.Load() == progress {
				return nil, ErrStuck
			}
		}
	}
}

func (f *File) tryLockWriter() bool {
	if !tryLock(f.holder, unix.F_WRLCK, gateByte, 2) {
		return false
	}
	unlock(f.holder, gateByte, 1)
	return true
}

func (f *File) unlockWriter() { unlock(f.holder, writerByte, 1) }

// openAgain fails with ErrNotExist if the name no longer leads to this file.
func (f *File) openAgain() (*os.File, error) {
	again, err := os.OpenFile(f.path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	held, heldErr := f.holder.Stat()
	named, namedErr := again.Stat()
	if heldErr != nil || namedErr != nil || !os.SameFile(held, named) {
		_ = again.Close() // it holds no lock
		return nil, os.ErrNotExist
	}
	return again, nil
}

// pollForWriter is LockWriter for a side file that has been moved or removed.
func (f *File) pollForWriter(ctx context.Context) (func(), error) {
	if err := f.poll(ctx, StuckTimeout, f.tryLockWriter); err != nil {
		return nil, err
	}
	return f.unlockWriter, nil
}

// poll tries for a lock until it is had, or its holder has shown no progress for the given time.
func (f *File) poll(ctx context.Context, patience time.Duration, try func() bool) error {
	const shortestPause, longestPause = 50 * time.Microsecond, 2 * time.Millisecond
	progress, since := f.Progress.Load(), time.Now()
	for pause := shortestPause; !try(); pause = min(2*pause, longestPause) {
		if latest := f.Progress.Load(); latest != progress {
			progress, since = latest, time.Now()
		}
		if time.Since(since) > patience {
			return ErrStuck
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		time.Sleep(pause)
	}
	return nil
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

// ShowProgress keeps waiting writers patient through long statements, until stop is called.
func (f *File) ShowProgress() (stop func()) {
	ticker, done := time.NewTicker(time.Second), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				f.Progress.Add(1)
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}
