package bash

import (
	"context"
	"time"
)

const (
	// grace is how long the jobs that a script leaves behind may still run, before they are ended.
	grace = 250 * time.Millisecond
	// settling is how long they have to finish as part of the script, if they may outlive it.
	settling = 50 * time.Millisecond
)

// Close runs the EXIT trap, ends every job, and returns the shell's exit status.
func (s *Session) Close(ctx context.Context) (int, error) {
	w := s.shell.world
	status, err := s.exit(ctx)
	if !s.awaitIdle(ctx, time.After(grace)) {
		if ctx.Err() == nil && w.jobs.Load() > 0 {
			s.say("warning: background jobs end with the script; use wait to let them finish")
		}
		s.endJobs(ctx)
	}
	s.end()
	return status, err
}

// Leave is Close, but it lets jobs go on. If it reports that some do, the caller calls Wait.
func (s *Session) Leave(ctx context.Context) (status int, running bool, err error) {
	status, err = s.exit(ctx)
	s.lastDirectory = s.shell.presentDirectory()
	s.shell.world.endProcess(s.shell.process)
	if !s.awaitIdle(ctx, time.After(settling)) {
		if ctx.Err() == nil && s.shell.world.jobs.Load() > 0 {
			return status, true, err
		}
		s.endJobs(ctx)
	}
	s.end()
	return status, false, err
}

// Wait returns when the jobs that Leave let go on have ended, with the status of the last to end.
// The end of ctx ends them.
func (s *Session) Wait(ctx context.Context) (int, error) {
	w := s.shell.world
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w.mutex.Lock()
	w.stopInput = cancel
	if w.lastStop != "" { // a job passed a limit before anyone waited for it
		cancel(stopped(w.lastStop))
	}
	w.mutex.Unlock()
	s.awaitIdle(ctx, nil)
	s.end()
	if reason, ok := stopReason(ctx); ok {
		s.say(reason)
		return statusStopped, nil
	}
	return int(w.lastJobStatus.Load()), context.Cause(ctx)
}

// awaitIdle waits until every subshell has ended, and reports whether that came before the end of
// ctx and the deadline.
func (s *Session) awaitIdle(ctx context.Context, deadline <-chan time.Time) bool {
	w := s.shell.world
	if w.concurrent.Load() == 0 {
		return true
	}
	if s.idle == nil {
		s.idle = make(chan struct{})
		go func() {
			w.running.Wait()
			close(s.idle)
		}()
	}
	select {
	case <-s.idle:
		return true
	case <-ctx.Done():
	case <-deadline:
	}
	return false
}

// endJobs lets the readers of >(…) finish, since they hold output that the script has written.
func (s *Session) endJobs(ctx context.Context) {
	s.shell.world.endJobs()
	s.awaitIdle(ctx, nil)
}

func (s *Session) end() {
	s.shell.world.end()
	s.shell.world.running.Wait()
}

// Signal sends a signal to one of the session's processes, and reports whether there is such a
// process. Any goroutine may call it.
func (s *Session) Signal(pid, number int) bool {
	p := s.world.findProcess(pid)
	if p == nil {
		return false
	}
	p.deliver(signal(number))
	return true
}
