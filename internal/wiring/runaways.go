package wiring

import "sync/atomic"

// Runaways counts the goroutines that have outlived their scripts, inside a call that cannot be
// interrupted. Only the end of the process stops one, so a worker that has any takes no more jobs.
var Runaways atomic.Int32
