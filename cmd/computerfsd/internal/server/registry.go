package server

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/cmd/computerfsd/internal/replica"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// registry opens workspaces as they are asked for, and closes those that nobody is using.
// A request calls [registry.acquire] and, if that succeeds, [registry.release] once.
//
// # A slot's states
//
// A name has at most one slot, so a workspace is never opened while it is still closing.
//
//	opening  opened is not closed. The request that made the slot opens the workspace, and counts
//	         as a user. Later requests count themselves too, and wait on opened.
//	in use   users > 0. A last user that leaves a job running hands its use to [registry.holdForJobs].
//	idle     users == 0, and the idle timer runs. The next request puts it back in use.
//	closing  closing is set, for good. It takes no new user and does not count against MaxOpen,
//	         but its present requests finish. Jobs do not hold it, and are killed as it closes.
//	         A new request waits on gone, and starts over.
//	gone     It has left slots, and gone is closed.
//
// A slot that fails to open goes straight to gone, with err set. It has nothing to close, and its
// users need not release it.
//
// A guard is a slot with no workspace, which is closing from the start. It keeps the name to whoever
// deletes or evicts its file. It may take the place of a slot that has yet to go: see [registry.guard].
//
// # Who closes a slot
//
// Whoever makes it both closing and without users calls [registry.closeSlot]. That is decided under
// the mutex, and a closing slot gains no user, so it happens once.
//
//	expire   It has been idle for [registry.idleTime].
//	claim    The server is at MaxOpen, and this is the idle slot with the least time left.
//	retire   It is idle, and this server has lost its lease.
//	drain    It is idle, and the server is shutting down.
//	release  Its last user leaves, after drain or retire. acquire also retires a slot whose file
//	         has been moved or replaced.
//
// expire and claim pass over a slot whose uploads are failing: see [slot.behind]. claim closes the slot
// on the request's own goroutine, before that request opens another. The rest start a goroutine.
//
// # Locking
//
// The mutex is never held while a workspace opens or closes, or while waiting
// on a channel, so a slow workspace does not hold up requests for those that are open. A slot's
// workspace, holding and err need no lock: only its opener writes them, before it closes opened.
type registry struct {
	config Config
	// running counts the scripts of all workspaces.
	running *admission
	dir     *dirMeter
	// copies is nil if nothing is evicted.
	copies *copies

	mutex sync.Mutex // guards the fields below, and the fields of each slot that say so
	slots map[string]*slot
	open  int // slots that are not closing
	// failure is the first error in closing a workspace since draining began.
	failure  error
	draining bool
}

func newRegistry(config Config, running *admission) *registry {
	return &registry{
		config: config, running: running, dir: &dirMeter{dir: config.Dir}, copies: newCopies(config),
		slots: map[string]*slot{},
	}
}

// acquire returns an open workspace, which stays open until release.
func (r *registry) acquire(ctx context.Context, name string, create *creation) (*slot, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	for {
		found, fresh, closing, err := r.claim(name)
		if err != nil {
			return nil, err
		}
		wait := found.opened
		if closing {
			wait = found.gone
		} else if fresh {
			r.openSlot(found, create)
		}
		select {
		case <-wait:
		case <-ctx.Done():
			if !closing {
				r.release(found)
			}
			return nil, ctx.Err()
		}
		switch missing := !closing && r.isMissing(found.err); {
		case closing || missing && create != nil && !fresh:
			// Start over: the old slot has gone, or its opener was not allowed to create the workspace.
		case missing && create == nil:
			return nil, noSuchWorkspace(name)
		case errors.Is(found.err, syscall.EBUSY) && r.retireDisplaced(ctx): // it may have been renamed from one of those
		case found.err != nil && r.config.Replicas != nil:
			return nil, found.err
		case found.err != nil:
			return nil, refusal(http.StatusInternalServerError, "the workspace %s cannot be opened: %v",
				name, cmp.Or(errors.Unwrap(found.err), found.err))
		case !fresh && lowlevel.FS.Displaced(found.workspace.FS()) != nil:
			// The name now stands for another file, or none.
			r.retire(found)
			r.release(found)
		default:
			return found, nil
		}
	}
}

// retireDisplaced closes each workspace that no request is using and whose file has lost its name,
// and reports whether there was one.
func (r *registry) retireDisplaced(ctx context.Context) bool {
	var displaced []*slot
	r.mutex.Lock()
	for _, s := range r.slots {
		unused := s.users == 0 || s.users == 1 && s.heldByJobs
		if unused && !s.closing && lowlevel.FS.Displaced(s.workspace.FS()) != nil {
			displaced = append(displaced, s)
		}
	}
	r.mutex.Unlock()
	for _, s := range displaced {
		r.retire(s)
		select {
		case <-s.gone:
		case <-ctx.Done():
		}
	}
	return len(displaced) > 0
}

// isMissing tells a workspace that does not exist from a replica that lacks a file.
func (r *registry) isMissing(err error) bool {
	if r.config.Replicas != nil {
		return errors.Is(err, replica.ErrMissing)
	}
	return errors.Is(err, fs.ErrNotExist)
}

// claim counts a user of a slot, unless it is closing. A fresh slot is the caller's to open.
func (r *registry) claim(name string) (found *slot, fresh, closing bool, err error) {
	r.mutex.Lock()
	if found = r.slots[name]; found != nil {
		defer r.mutex.Unlock()
		if !found.closing {
			found.users++
		}
		return found, false, found.closing, nil
	}
	var evicted *slot
	if r.open >= r.config.MaxOpen {
		if evicted = r.nextToExpire(); evicted == nil {
			r.mutex.Unlock()
			return nil, false, false, refusal(http.StatusTooManyRequests,
				"the server is at its limit of %d workspaces in use", r.config.MaxOpen)
		}
		r.startClosing(evicted)
	}
	found = newSlot(name)
	found.users = 1
	r.slots[name] = found
	r.open++
	r.mutex.Unlock()
	if evicted != nil {
		r.closeSlot(evicted)
	}
	return found, true, false, nil
}

// nextToExpire returns the slot to evict, or nil. The caller holds the mutex.
func (r *registry) nextToExpire() (first *slot) {
	for _, candidate := range r.slots {
		if candidate.users == 0 && !candidate.closing && !candidate.behind() &&
			(first == nil || candidate.idleUntil.Before(first.idleUntil)) {
			first = candidate
		}
	}
	return first
}

// release ends a use. The last user starts the idle timer, or closes the slot if that is due.
func (r *registry) release(s *slot) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s.users--
	if s.users > 0 || s.err != nil { // with no users left, it is done opening
		return
	}
	if !s.closing && s.workspace.HasRunningJobs() {
		s.users++
		s.heldByJobs = true
		go r.holdForJobs(s)
		return
	}
	idleTime := r.idleTime(s)
	s.idleUntil = time.Now().Add(idleTime)
	switch {
	case s.closing || r.draining:
		r.startClosing(s)
		go r.closeSlot(s)
	case s.idle != nil:
		s.idle.Reset(idleTime)
	default:
		s.idle = time.AfterFunc(idleTime, func() { r.expire(s) })
	}
}

// expire runs on the idle timer, which a new user does not stop.
func (r *registry) expire(s *slot) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch {
	case s.users > 0 || s.closing:
	case time.Now().Before(s.idleUntil): // it was used while this call waited, and the timer is set again
	case s.behind():
		s.idle.Reset(max(r.config.Idle, time.Second))
	default:
		r.startClosing(s)
		go r.closeSlot(s)
	}
}

// retire gives a slot no new users, and closes it when it has none.
func (r *registry) retire(s *slot) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !s.closing && s.users == 0 {
		go r.closeSlot(s)
	}
	r.startClosing(s)
}

// startClosing marks a slot as closing, and closes nothing. The caller holds the mutex.
func (r *registry) startClosing(s *slot) {
	if s.closing {
		return
	}
	s.closing = true
	s.giveUp()
	r.open--
	if s.idle != nil {
		s.idle.Stop()
	}
}

// closeSlot is called once, by whoever finds the slot both closing and without users.
func (r *registry) closeSlot(s *slot) {
	var err error
	if s.holding != nil {
		err = s.holding.Close()
	} else {
		err = s.workspace.Close()
	}
	if err != nil {
		r.config.Logger.Error("closing a workspace", "workspace", s.name, "error", err)
	}
	r.remove(s, err)
	r.countClosed(s.name)
}

func (r *registry) remove(s *slot, failure error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.draining && r.failure == nil {
		r.failure = failure
	}
	if r.slots[s.name] == s {
		delete(r.slots, s.name)
	}
	close(s.gone)
}

// drain closes the workspaces that are idle, and has release close the others. It returns all.
func (r *registry) drain() []*slot {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.draining = true
	for _, s := range r.slots {
		if s.users == 0 && !s.closing {
			r.startClosing(s)
			go r.closeSlot(s)
		}
	}
	return slices.Collect(maps.Values(r.slots))
}

// close kills the jobs, and waits until every workspace has closed. No new request may come.
func (r *registry) close() error {
	for left := r.drain(); len(left) > 0; left = r.drain() {
		for _, s := range left {
			r.retire(s)
		}
		for _, s := range left {
			<-s.gone
		}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.failure
}
