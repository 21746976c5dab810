package server

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/computerfs/computerfs"
)

// admission counts the running scripts: calls and jobs together. Jobs may run for days, so they get
// only three quarters of the places, and cannot shut every call out.
type admission struct {
	limit int

	mutex       sync.Mutex // guards the counts
	calls, jobs int
}

// admitCall counts a call, or refuses it.
func (a *admission) admitCall() (leave func(), err error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.calls+a.jobs >= a.limit {
		return nil, refusal(http.StatusTooManyRequests, "the server is at its limit of %d running scripts", a.limit)
	}
	return a.count(&a.calls), nil
}

// admitJob counts a job, or refuses it. A job comes of an admitted call, whose place it takes over.
func (a *admission) admitJob() (leave func(), err error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	share := max(1, a.limit*3/4)
	if a.jobs >= share {
		return nil, fmt.Errorf("%w: %d on this server", computerfs.ErrTooManyJobs, share)
	}
	return a.count(&a.jobs), nil
}

// count needs the mutex.
func (a *admission) count(running *int) (leave func()) {
	*running++
	return func() {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		*running--
	}
}
