package tools

import (
	"slices"
	"sync"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/sqlfs"
)

// caller remembers what one caller has changed, so that its undo never takes back another's work.
type caller struct {
	mutex sync.Mutex // guards the fields below
	// ids has those of the calls that changed something, as they ended, and of jobs, as they began.
	ids []int64
	// slowCalls are the calls that became jobs. Each may yet leave another job when it ends.
	slowCalls []*computerfs.BackgroundJob
	// hinted says that the caller has been told that the shell runs no native programs.
	hinted bool
}

func (c *caller) isFirstHint() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	first := !c.hinted
	c.hinted = true
	return first
}

// unknownID stands for a call that was killed before it could give its id.
const unknownID = 0

func (c *caller) remember(result computerfs.Result) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.settle()
	if result.ChangeCount != 0 {
		c.ids = append(c.ids, result.ID)
	}
	if result.Job != 0 {
		c.ids = append(c.ids, result.Job)
	}
}

func (c *caller) rememberSlowCall(workspace *computerfs.Workspace, id int64) {
	job, err := workspace.FindJob(id)
	if err != nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.slowCalls = append(c.slowCalls, job)
}

// settle takes note of the slow calls that have ended. The caller holds the mutex.
func (c *caller) settle() {
	c.slowCalls = slices.DeleteFunc(c.slowCalls, func(job *computerfs.BackgroundJob) bool {
		status := job.Status()
		if status.Result.Job != 0 {
			c.ids = append(c.ids, status.Result.Job)
		}
		return status.State != sqlfs.Running
	})
}

// runningCall returns the id of the latest slow call that still runs, or 0.
func (c *caller) runningCall() (id int64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.settle()
	for _, job := range c.slowCalls {
		id = max(id, job.ID())
	}
	return id
}

// latest returns the ids that follow the last unknown one, and reports whether there is one.
func (c *caller) latest() (ids []int64, afterUnknown bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	last := c.lastUnknown()
	return slices.Clone(c.ids[last+1:]), last >= 0
}

// passUnknown lets undo walk back past the last unknown id.
func (c *caller) passUnknown() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if last := c.lastUnknown(); last >= 0 {
		c.ids = slices.Delete(c.ids, last, last+1)
	}
}

func (c *caller) lastUnknown() int {
	for i, id := range slices.Backward(c.ids) {
		if id == unknownID {
			return i
		}
	}
	return -1
}
