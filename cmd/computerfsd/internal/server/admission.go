package server

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/computerfs/computerfs"
)

// admission counts running scripts: calls and jobs together. The server has one, and each open workspace
// another below it. Jobs may run for days, so they get only three quarters of the places, and cannot
// shut every call out.
type admission struct {
	limit int
	// scope ends a refusal's sentence.
	scope string
	// parent, if it is set, must admit each script too.
	parent *admission

	mutex       sync.Mutex // guards the counts, and is taken before the parent's
	calls, jobs int
	jobsStarted int
}

// admitCall counts a call, or refuses it.
func (a *admission) admitCall() (leave func(), err error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.calls+a.jobs >= a.limit {
		return nil, refusal(http.StatusTooManyRequests, "reached the limit of %d running scripts %s", a.limit, a.scope)
	}
	return a.count(&a.calls, (*admission).admitCall)
}

// admitJob counts a job, or refuses it. A job comes of an admitted call, whose place it takes over.
func (a *admission) admitJob() (leave func(), err error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	share := max(1, a.limit*3/4)
	if a.jobs >= share {
		return nil, fmt.Errorf("%w: %d %s", computerfs.ErrTooManyJobs, share, a.scope)
	}
	leave, err = a.count(&a.jobs, (*admission).admitJob)
	if err == nil {
		a.jobsStarted++
	}
	return leave, err
}

// count needs the mutex.
func (a *admission) count(running *int, admit func(*admission) (func(), error)) (leave func(), err error) {
	leaveParent := func() {}
	if a.parent != nil {
		leaveParent, err = admit(a.parent)
		if err != nil {
			return nil, err
		}
	}
	*running++
	return func() {
		leaveParent()
		a.mutex.Lock()
		defer a.mutex.Unlock()
		*running--
	}, nil
}

func (a *admission) counts() (calls, jobs, jobsStarted int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.calls, a.jobs, a.jobsStarted
}
