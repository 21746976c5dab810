package worker

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

// idleTime is how long a worker beyond the first waits for a job before it is stopped.
const idleTime = time.Minute

// Pool starts workers as jobs need them. Its caller bounds how many run at once.
type Pool struct {
	mutex sync.Mutex // guards the fields below
	idle  []*process // the latest to finish is last
	// leaving has the workers that are neither idle nor done with their last key.
	leaving map[*process]departure
	closed  bool
	reaper  *time.Timer
}

// Run has a worker do a job. It prefers one whose last job had the same key.
// The types of jobs, results, questions and answers must be registered with package gob.
// When ctx ends the job is told to stop, and a little later its worker is killed.
func (p *Pool) Run(ctx context.Context, key string, job any, streams Streams) (any, error) {
	for {
		worker, err := p.take(key)
		if err != nil {
			return nil, err
		}
		if worker.key != key && worker.key != "" {
			p.forget(worker)
			if worker.dead {
				continue
			}
		}
		used := worker.used // and so may have died as it waited
		worker.key, worker.used = key, true
		result, err := worker.exchange(ctx, message{Kind: kindJob, Value: job}, streams)
		p.put(worker)
		if !errors.Is(err, errGone) || !used {
			return result, err
		}
	}
}

func (p *Pool) take(key string) (*process, error) {
	p.mutex.Lock()
	if len(p.idle) == 0 {
		closed := p.closed
		p.mutex.Unlock()
		if closed {
			return nil, errors.New("the pool of workers is closed")
		}
		return startProcess()
	}
	defer p.mutex.Unlock()
	// With no match, the one that has waited longest has the least to lose.
	chosen := max(0, slices.IndexFunc(p.idle, func(worker *process) bool { return worker.key == key }))
	worker := p.idle[chosen]
	p.idle = slices.Delete(p.idle, chosen, chosen+1)
	if worker.key != key {
		p.beginLeaving(worker)
	}
	return worker, nil
}

func (p *Pool) put(worker *process) {
	if worker.dead {
		return
	}
	p.mutex.Lock()
	closed := p.closed
	if !closed {
		p.idle = append(p.idle, worker)
		if p.reaper == nil && len(p.idle) > 1 {
			p.reaper = time.AfterFunc(idleTime, p.reap)
		}
	}
	p.mutex.Unlock()
	if closed {
		worker.stop()
	}
}

// reap stops the older half of the idle workers, so that a burst leaves no crowd behind.
func (p *Pool) reap() {
	p.mutex.Lock()
	spare := slices.Clone(p.idle[:len(p.idle)/2])
	p.idle, p.reaper = slices.Delete(p.idle, 0, len(spare)), nil
	if len(p.idle) > 1 {
		p.reaper = time.AfterFunc(idleTime, p.reap)
	}
	for _, worker := range spare {
		p.beginLeaving(worker)
	}
	p.mutex.Unlock()
	for _, worker := range spare {
		worker.stop()
		p.endLeaving(worker)
	}
}

// remove takes the idle workers that match out of the pool.
func (p *Pool) remove(match func(*process) bool) (removed []*process) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = slices.DeleteFunc(p.idle, func(worker *process) bool {
		if match(worker) {
			removed = append(removed, worker)
		}
		return match(worker)
	})
	return removed
}

// Forget returns when no worker keeps anything for a key, but those that are doing a job with it.
func (p *Pool) Forget(key string) {
	for _, worker := range p.remove(func(worker *process) bool { return worker.key == key }) {
		p.forget(worker)
		p.put(worker)
	}
	p.mutex.Lock()
	leaving := slices.Collect(maps.Values(p.leaving))
	p.mutex.Unlock()
	for _, other := range leaving {
		if other.key == key {
			<-other.done
		}
	}
}

// departure is a worker that is letting go of what it keeps for a key.
type departure struct {
	key  string
	done chan struct{}
}

// beginLeaving needs the mutex.
func (p *Pool) beginLeaving(worker *process) {
	if worker.key == "" {
		return
	}
	if p.leaving == nil {
		p.leaving = map[*process]departure{}
	}
	p.leaving[worker] = departure{worker.key, make(chan struct{})}
}

func (p *Pool) endLeaving(worker *process) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if left, found := p.leaving[worker]; found {
		close(left.done)
		delete(p.leaving, worker)
	}
}

func (p *Pool) forget(worker *process) {
	defer p.endLeaving(worker)
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	_, _ = worker.exchange(ctx, message{Kind: kindForget}, Streams{}) // one that dies lets go too
	worker.key = ""
}

// Close stops the idle workers, and the others as their jobs end.
func (p *Pool) Close() {
	p.mutex.Lock()
	p.closed = true
	p.mutex.Unlock()
	for _, worker := range p.remove(func(*process) bool { return true }) {
		worker.stop()
	}
}
