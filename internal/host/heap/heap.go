// Package heap paces the garbage collector for a process whose live heap is usually small.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// slack is how much may be allocated between two collections, however little is live.
	slack = 32 << 20
	// goMinimum is the heap below which Go never collects at its default pace. It scales with the pace.
	goMinimum = 4 << 20
)

// CollectRarely lets a small heap grow by 32 MiB between collections, and not by Go's 4 MiB. Each
// collection scans all the program's globals, which costs more than a short script does. A large
// heap keeps the default pace, and so takes no more memory. GOGC overrides this.
func CollectRarely() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

// pace sets the distance to the next collection, and sees that it is set again after that.
func pace(live uint64) {
	percent := 100 * slack / max(live, goMinimum)
	debug.SetGCPercent(int(max(percent, 100)))
	runtime.AddCleanup(new(*int), func(struct{}) { pace(liveBytes()) }, struct{}{})
}

func liveBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
