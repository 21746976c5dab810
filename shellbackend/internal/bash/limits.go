package bash

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// Limits bound a script.
type Limits struct {
	ScriptBytes, MemoryBytes int64
	CallDepth, Jobs          int
}

// statusStopped is the status of a script that passed a limit, or whose changes could not be kept.
const statusStopped = 125

func (w *world) exceed(what string, limit int64, unit string) {
	w.stop(fmt.Sprintf("exceeded the limit on %s (%d%s)", what, limit, unit))
}

func (w *world) exceedMemory() { w.exceed("memory", w.limits.MemoryBytes, " bytes") }

// exceed ends the script for passing a limit.
func (sh *shell) exceed(what string, limit int64, unit string) {
	sh.world.exceed(what, limit, unit)
	sh.exit(statusStopped)
}

// maxValue is the size of the largest single value, which has copies about while it is built.
func (w *world) maxValue() int64 { return w.limits.MemoryBytes / 4 }

// checkValue ends the script if a value that is being built is too large.
func (sh *shell) checkValue(size int) {
	if int64(size) > sh.world.maxValue() {
		sh.exceed("memory", sh.world.limits.MemoryBytes, " bytes")
	}
}

// checkMemory ends the script if its variables are too large. Half is left for the collector.
func (sh *shell) checkMemory() {
	if sh.vars.Size() > sh.world.limits.MemoryBytes/2 {
		sh.exceed("memory", sh.world.limits.MemoryBytes, " bytes")
	}
}

// descend counts a call of a function, a script, eval or a trap. The caller lowers depth again.
func (sh *shell) descend() {
	if sh.depth++; sh.depth > sh.world.limits.CallDepth {
		sh.exceed("call depth", int64(sh.world.limits.CallDepth), "")
	}
}

// maxNesting keeps Go's stack far from its end, whatever the limit on calls.
const maxNesting = 100_000

func (sh *shell) nest() {
	if sh.nesting++; sh.nesting > maxNesting {
		sh.exceed("nesting", maxNesting, "")
	}
}

// watchHeap stops the script when the whole process holds more than the limit on memory.
func (w *world) watchHeap(files *sqlfs.FS) {
	ticker := time.NewTicker(20 * time.Millisecond)
	defer ticker.Stop()
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	over := func() bool {
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64()) > w.limits.MemoryBytes
	}
	for {
		select {
		case <-w.ctx.Done():
			return
		case <-ticker.C:
		}
		if over() {
			lowlevel.FS.DropCachedContent(files)
			runtime.GC()
			if over() {
				w.exceedMemory()
			}
		}
	}
}

func (sh *shell) checkScript(size int) {
	if limit := sh.world.limits.ScriptBytes; int64(size) > limit {
		sh.exceed("a script's size", limit, " bytes")
	}
}
