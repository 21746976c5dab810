// Package heap paces the garbage collector for a process whose live heap is usually small.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Slack is how many bytes may be allocated between two collections, however little is live.
type Slack uint64

const (
	// ForOneProcess suits a process that is the only one of its kind.
	ForOneProcess Slack = 32 << 20
	// ForEachWorker is smaller, since a server has dozens of workers.
	ForEachWorker Slack = 8 << 20

	// goMinimum is the heap below which Go never collects at its default pace. It scales with the pace.
	goMinimum = 4 << 20
)

// CollectRarely lets a small heap grow by slack between collections, and not by Go's 4 MiB. Each
// collection scans all the program's globals, which costs more than a short script does. A large
// heap keeps the default pace, and so takes no more memory. GOGC overrides this.
func CollectRarely(slack Slack) {
	if os.Getenv("GOGC") == "" {
		slack.pace(0)
	}
}

// pace sets the distance to the next collection, and sees that it is set again after that.
func (s Slack) pace(live uint64) {
	percent := 100 * uint64(s) / max(live, goMinimum)
	debug.SetGCPercent(int(max(percent, 100)))
	runtime.AddCleanup(new(*int), func(s Slack) { s.pace(liveBytes()) }, s)
}

func liveBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
