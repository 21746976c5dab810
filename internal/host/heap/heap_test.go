package heap

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

// awaitPercent collects until the pace is one that wanted accepts.
func awaitPercent(t *testing.T, wanted func(uint64) bool) {
	t.Helper()
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		runtime.GC()
		metrics.Read(sample)
		if wanted(sample[0].Value.Uint64()) {
			return
		}
	}
	t.Fatalf("the pace stayed at %d%%", sample[0].Value.Uint64())
}

func TestThePaceFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	CollectRarely(ForOneProcess)
	awaitPercent(t, func(percent uint64) bool { return percent == 800 })
	large := make([]byte, 2*ForOneProcess)
	awaitPercent(t, func(percent uint64) bool { return percent == 100 })
	runtime.KeepAlive(large)
	awaitPercent(t, func(percent uint64) bool { return percent == 800 })
}
