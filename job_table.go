package computerfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
)

const (
	// MaxJobs is how many jobs may run at once in one open workspace.
	MaxJobs = 32
	// MaxEndedJobs is how many of the latest to end are remembered, with their output.
	MaxEndedJobs = 32
)

var (
	// ErrTooManyJobs says that MaxJobs, or a Pool's MaxPoolJobs, are running.
	ErrTooManyJobs = errors.New("reached the limit on running jobs")
	// ErrNoJob says that an id is not that of a job which this Workspace remembers. The log may have it.
	ErrNoJob = errors.New("no such job")
)

// jobTable holds a workspace's jobs.
type jobTable struct {
	mutex sync.Mutex // guards the fields below
	// admitted has the tasks that are jobs, or are about to be.
	admitted []*supervisor
	// idle is closed when none is left.
	idle           chan struct{}
	running, ended []*BackgroundJob
	closed         bool
}

func (t *jobTable) admit(s *supervisor) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.closed {
		return fmt.Errorf("the workspace is closing: %w", fs.ErrClosed)
	}
	if len(t.admitted) >= MaxJobs {
		return fmt.Errorf("%w: %d in a workspace", ErrTooManyJobs, MaxJobs)
	}
	if err := s.pool.admit(); err != nil {
		return err
	}
	if admit := s.workspace.options.AdmitJob; admit != nil {
		leave, err := admit()
		if err != nil {
			s.pool.release()
			return err
		}
		s.leave = leave
	}
	if len(t.admitted) == 0 {
		t.idle = make(chan struct{})
	}
	t.admitted = append(t.admitted, s)
	return nil
}

func (t *jobTable) add(job *BackgroundJob) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.running = append(t.running, job)
}

// retire ends a job, and gives up a task's place. Either may be nil. It is one step, so that whoever
// has waited for the one finds the other done.
func (t *jobTable) retire(job *BackgroundJob, result Result, err error, s *supervisor) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	place := slices.Index(t.admitted, s)
	if place >= 0 {
		t.admitted = slices.Delete(t.admitted, place, place+1)
		s.pool.release()
		s.leave()
	}
	if job != nil {
		t.running = slices.DeleteFunc(t.running, func(other *BackgroundJob) bool { return other == job })
		t.ended = append(t.ended, job)
		t.ended = slices.Delete(t.ended, 0, max(0, len(t.ended)-MaxEndedJobs))
		job.end(result, err)
	}
	if place >= 0 && len(t.admitted) == 0 {
		close(t.idle)
	}
}

// close kills every job, and admits no more. They may not have ended when it returns.
func (t *jobTable) close() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.closed = true
	for _, s := range t.admitted {
		s.stop(errJobKilled)
	}
}

// Jobs returns the jobs that run and the latest that have ended, by id.
func (w *Workspace) Jobs() []*BackgroundJob {
	w.jobs.mutex.Lock()
	defer w.jobs.mutex.Unlock()
	jobs := slices.Concat(w.jobs.running, w.jobs.ended)
	slices.SortFunc(jobs, func(a, b *BackgroundJob) int { return cmp.Compare(a.ID(), b.ID()) })
	return jobs
}

// FindJob returns one of [Workspace.Jobs], or an error that wraps ErrNoJob.
func (w *Workspace) FindJob(id int64) (*BackgroundJob, error) {
	for _, job := range w.Jobs() {
		if job.ID() == id {
			return job, nil
		}
	}
	return nil, fmt.Errorf("%w: %d", ErrNoJob, id)
}

// HasRunningJobs reports whether Close would kill a job. A job counts from before the call that
// starts it returns.
func (w *Workspace) HasRunningJobs() bool {
	w.jobs.mutex.Lock()
	defer w.jobs.mutex.Unlock()
	return len(w.jobs.admitted) > 0
}

// WaitForJobs returns once there has been a moment with no job running, or ctx has ended.
func (w *Workspace) WaitForJobs(ctx context.Context) error {
	w.jobs.mutex.Lock()
	idle := w.jobs.idle
	w.jobs.mutex.Unlock()
	if idle == nil {
		return nil
	}
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
