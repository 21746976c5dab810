package mount

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

const (
	// busyPatience covers programs that have just ended, and still hold the mount.
	busyPatience = 500 * time.Millisecond
	// closePatience bounds the wait for an unmounted server to close its workspace.
	closePatience = time.Minute
)

// claimPoint makes sure that dir can be mounted on, and returns it, open and locked. The lock lies
// under the mount, where [Unmount] finds it and waits for its release.
func claimPoint(dir, source string) (*os.File, error) {
	dir, err := hostPath(dir)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(source, strings.TrimSuffix(dir, "/")+"/") {
		return nil, fmt.Errorf("the mount would hide its own workspace file, %s", source)
	}
	if existing, found := mountedAt(dir); found {
		if !isDead(dir) {
			return nil, fmt.Errorf("%s is mounted there already", existing.Source)
		}
		if err := unmountDir(dir, true); err != nil {
			return nil, err
		}
	}
	point, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	// Without the lock, which a network filesystem may refuse, Unmount only returns sooner.
	_ = syscall.Flock(int(point.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	return point, nil
}

// isDead reports whether the mount at dir has lost its process. The kernel never caches statfs.
func isDead(dir string) bool {
	err := syscall.Statfs(dir, &syscall.Statfs_t{})
	return errors.Is(err, syscall.ENOTCONN) || errors.Is(err, syscall.ECONNABORTED) || errors.Is(err, syscall.ENXIO)
}

// Unmount removes the workspace mounted at dir by any process, alive or dead. It returns when that
// process has saved everything and run its [Options.AfterUnmount].
func Unmount(dir string) error {
	point, err := hostPath(dir)
	if err != nil {
		return fmt.Errorf("cannot unmount %s: %w", dir, err)
	}
	if _, found := mountedAt(point); !found {
		return fmt.Errorf("cannot unmount %s: no workspace is mounted there", dir)
	}
	if err := unmountDir(point, false); err != nil {
		if !isDead(point) {
			return err
		}
		return unmountDir(point, true)
	}
	return awaitRelease(point)
}

func unmountDir(dir string, evenIfBusy bool) error {
	var err error
	retry(busyPatience, func() bool {
		err = disconnect(dir, evenIfBusy)
		return !errors.Is(err, syscall.EBUSY)
	})
	if errors.Is(err, syscall.EBUSY) {
		return fmt.Errorf("cannot unmount %s: %w: "+
			"a program has its working directory or an open file there, or it contains another mount", dir, err)
	}
	if err != nil {
		return fmt.Errorf("cannot unmount %s: %w", dir, err)
	}
	return nil
}

func awaitRelease(dir string) error {
	point, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer point.Close()
	released := func() bool {
		return !errors.Is(syscall.Flock(int(point.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
	}
	if !retry(closePatience, released) {
		return fmt.Errorf("%s is unmounted, but its process has not closed the workspace", dir)
	}
	return nil
}

// retry calls done until it reports true or patience runs out, and returns its last report.
func retry(patience time.Duration, done func() bool) bool {
	start := time.Now()
	for pause := 50 * time.Microsecond; !done(); pause = min(2*pause, 10*time.Millisecond) {
		if time.Since(start) > patience {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
