package computerfs

import (
	"context"
	"errors"
	"time"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// stopInterval is how often a running script looks for a request to stop.
const stopInterval = 500 * time.Millisecond

var errStopRequested = errors.New("the script was stopped from the workspace's page")

// watchForStop calls stop if any process asks for the end of the command that view works for. A script
// that is over within the interval pays for one timer.
func watchForStop(ctx context.Context, view *sqlfs.FS, stop context.CancelCauseFunc) (cancel func() bool) {
	return time.AfterFunc(stopInterval, func() {
		for !lowlevel.FS.IsAskedToStop(view) {
			select {
			case <-time.After(stopInterval):
			case <-ctx.Done():
				return
			}
		}
		stop(errStopRequested)
	}).Stop
}
