package mount_test

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func TestMountingBesideAnOpenFileOfAnotherMountSurvivesCollections(t *testing.T) {
	openLog(t, os.O_WRONLY)
	var stopped atomic.Bool
	var collecting sync.WaitGroup
	defer collecting.Wait()
	defer stopped.Store(true)
	collecting.Go(func() {
		for !stopped.Load() {
			runtime.KeepAlive(make([]byte, 1<<20))
		}
	})
	for range 5 {
		mounted(t)
	}
}
