package tools

import (
	"testing"
	"time"
)

// Hurry shortens the time after which a call becomes a job, and that between progress notifications.
func Hurry(t *testing.T, detachAfter time.Duration) {
	oldPatience := patience
	oldInterval := progressInterval
	t.Cleanup(func() {
		patience = oldPatience
		progressInterval = oldInterval
	})
	patience = detachAfter
	progressInterval = 5 * time.Millisecond
}
