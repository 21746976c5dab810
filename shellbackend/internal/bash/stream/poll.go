package stream

// PollRead reports whether a read would return at once, and whether the writers have gone. If it would
// wait, changed is closed when that may have ended.
func (b Bound) PollRead() (ready, ended bool, changed <-chan struct{}) {
	p := b.Target.pipe
	if p == nil || !b.Target.readable {
		return true, false, nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.start < len(p.data) || p.writers == 0 {
		return true, p.writers == 0, nil
	}
	if p.demand != nil {
		p.demand()
	}
	return false, false, p.nextChange()
}

// PollWrite returns how much a write could take without waiting. If that is 0, changed is closed when
// there may be room.
func (b Bound) PollWrite() (room int, changed <-chan struct{}) {
	const unbounded = 1<<31 - 1
	p := b.Target.pipe
	if p == nil || !b.Target.writable {
		return unbounded, nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.readers == 0 {
		return unbounded, nil
	}
	if room = pipeCapacity - (len(p.data) - p.start); room >= atomicWrite {
		return room, nil
	}
	return 0, p.nextChange()
}

// nextChange needs the mutex.
func (p *pipe) nextChange() <-chan struct{} {
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	return p.changed
}

// Each calls visit with each open descriptor.
func (t *Table) Each(visit func(number int, file *File)) {
	for _, s := range t.slots {
		visit(s.number, s.file)
	}
}
