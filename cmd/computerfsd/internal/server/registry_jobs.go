package server

import (
	"context"
	"time"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// displacedPoll is how often a workspace that only jobs are using is checked for its file.
const displacedPoll = time.Second

// holdForJobs is a slot's user for as long as it has a job and is not closing.
func (r *registry) holdForJobs(s *slot) {
	for s.wanted.Err() == nil && s.workspace.HasRunningJobs() {
		ctx, cancel := context.WithTimeout(s.wanted, displacedPoll)
		_ = s.workspace.WaitForJobs(ctx) // the loop looks for itself
		cancel()
		if lowlevel.FS.Displaced(s.workspace.FS()) != nil {
			r.config.Logger.Warn("closing a workspace, with its jobs, as its file was moved or removed", "workspace", s.name)
			r.retire(s)
		}
	}
	r.mutex.Lock()
	s.heldByJobs = false
	r.mutex.Unlock()
	r.release(s)
}

// remembers reports whether closing an idle slot would lose a session, or a job's output.
func (s *slot) remembers() bool { return s.hasSessions.Load() || hasUnreadOutput(s.workspace) }

// idleTime is how long a slot with no user stays open.
func (r *registry) idleTime(s *slot) time.Duration {
	if s.remembers() {
		return max(r.config.Idle, r.config.SessionIdle)
	}
	return r.config.Idle
}

// waitForJobs returns when a drain has closed every workspace, or ctx has ended.
func (r *registry) waitForJobs(ctx context.Context) {
	for _, s := range r.drain() {
		select {
		case <-s.gone:
		case <-ctx.Done():
			return
		}
	}
}
