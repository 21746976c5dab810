package server

import (
	"maps"
	"slices"
)

// guard keeps every new request from a name, until the guard is passed to [registry.unguard]. It returns
// the slot whose place it takes, if any, which must be gone before the file is touched.
func (r *registry) guard(name string) (guard, former *slot) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for {
		former = r.slots[name]
		if former == nil || !former.isGuard {
			return r.addGuard(name), former
		}
		r.mutex.Unlock()
		<-former.gone
		r.mutex.Lock()
	}
}

// unguard gives the name back to the slot whose place a guard took, unless that is nil or has gone.
func (r *registry) unguard(guard, former *slot) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.slots, guard.name)
	if former != nil && !former.isGone() {
		r.slots[guard.name] = former
	}
	close(guard.gone)
}

// guardIfFree is guard for a name that has no slot. Otherwise, or once draining has begun, it returns nil.
func (r *registry) guardIfFree(name string) *slot {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.slots[name] != nil || r.draining {
		return nil
	}
	return r.addGuard(name)
}

// addGuard needs the mutex.
func (r *registry) addGuard(name string) *slot {
	guard := newSlot(name)
	guard.isGuard = true
	guard.closing = true
	close(guard.opened)
	r.slots[name] = guard
	return guard
}

// shut stops a slot's requests, with a reason for their callers, and kills its jobs. It returns when
// the slot has gone.
func (r *registry) shut(s *slot, reason error) {
	s.interrupt(reason)
	r.retire(s)
	<-s.gone
}

// openSlots returns the slots that have a workspace, which may close at any time.
func (r *registry) openSlots() []*slot {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(r.slots)), func(s *slot) bool { return !s.isOpen() })
}
