package engine

import (
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

// watchdog is for the memory that nothing else can count: what SQLite takes within one stretch of work
// that has no check in it, such as compiling a query whose subqueries multiply. All that can be seen then
// is the size of the whole process.
type watchdog struct {
	// stretch numbers the stretches, and is odd during one.
	stretch atomic.Int64
}

const (
	watchInterval = 10 * time.Millisecond
	// othersGrowth is allowed for the rest of the process, beyond the limit.
	othersGrowth = 64 << 20
)

func (w *watchdog) enter() { w.stretch.Add(1) }
func (w *watchdog) leave() { w.stretch.Add(1) }

// restart begins a new stretch, if one is under way.
func (w *watchdog) restart() { w.stretch.Add(2) }

// watch ends the script if the process grows by more than the limit in one stretch.
func (w *watchdog) watch(done <-chan struct{}, memory Memory) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	var watched, startingSize int64
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		stretch := w.stretch.Load()
		switch {
		case stretch%2 == 0:
		case stretch != watched:
			watched, startingSize = stretch, peakSize()
		case peakSize()-startingSize-othersGrowth > memory.Limit:
			memory.Exceed()
			return
		}
	}
}

// peakSize returns the most memory that this process has held.
//
//nolint:forbidigo // It reads one figure about the process itself, which no script is told.
func peakSize() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for bad arguments
	if runtime.GOOS == "darwin" {
		return usage.Maxrss
	}
	return usage.Maxrss << 10
}
