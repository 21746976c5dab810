package sidefile

import (
	"sync/atomic"
	"time"
)

// These are F_OFD_SETLK, F_OFD_SETLKW and F_OFD_GETLK.
const (
	lockTry  = 90
	lockWait = 91
	lockGet  = 92
)

// sleepOn returns when word no longer holds value, or after the timeout. It polls.
func sleepOn(word *atomic.Uint32, value uint32, timeout time.Duration) {
	for deadline := time.Now().Add(timeout); word.Load() == value && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

func wakeAll(*atomic.Uint32) {}
