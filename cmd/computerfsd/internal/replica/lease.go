package replica

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

var (
	// ErrMissing says that the bucket has no such workspace.
	ErrMissing = errors.New("the bucket has no such workspace")
	// ErrLost says that another server has taken the workspace, or deleted it.
	ErrLost = errors.New("another server has taken the workspace")
)

// OwnedError says that another server holds a workspace's lease.
type OwnedError struct {
	// Address is where the owner is. Here says that it is this server's own address: the owner
	// is an earlier process, or cannot be told from this one.
	Address string
	Here    bool
	// Exists is false while the owner is still creating the workspace.
	Exists bool
	Life   Life

	name, server string
}

func (e *OwnedError) Error() string {
	return fmt.Sprintf("the workspace %s is held by the server at %s", e.name, e.Address)
}

// Gone reports whether an owner has let go of its workspace, or let the lease end.
func (b *Bucket) Gone(ctx context.Context, owner *OwnedError) bool {
	found, err := b.readRecord(ctx, owner.name)
	return err == nil && (found.Server != owner.server || !found.held())
}

// lease is this server's claim to one workspace.
type lease struct {
	bucket *Bucket
	name   string
	epoch  uint64
	// ctx ends, with ErrLost, when the claim is found to be over.
	ctx context.Context
	end context.CancelCauseFunc
	// renewed is when the latest write began.
	renewed atomic.Pointer[time.Time]

	mutex  sync.Mutex // guards record, and keeps writes in order
	record record
}

// claim takes a lease that is free, and returns the record that it found.
func (b *Bucket) claim(ctx context.Context, name string, local localCopy, create bool) (*lease, record, error) {
	var started time.Time
	found, next, err := b.succeed(ctx, name, func(next *record) error {
		if !create && !local.hasWorkspace(*next) {
			return ErrMissing
		}
		started = time.Now()
		next.Server, next.Address, next.LeaseMs = b.server, b.config.Advertise, b.config.Lease.Milliseconds()
		return nil
	})
	if err != nil {
		return nil, found, err
	}
	l := &lease{bucket: b, name: name, epoch: next.Epoch, record: next}
	l.ctx, l.end = context.WithCancelCause(ctx)
	l.renewed.Store(&started)
	return l, found, nil
}

// succeed writes the next epoch's record, unless another server holds the lease. One that names this
// server is left over, or is the caller's to end.
func (b *Bucket) succeed(ctx context.Context, name string, change func(*record) error) (found, next record, err error) {
	for {
		found, err = b.readRecord(ctx, name)
		if err != nil {
			return found, next, err
		}
		if found.held() && found.Server != b.server {
			return found, next, &OwnedError{
				Address: found.Address, Here: found.Address == b.config.Advertise, Exists: found.Prefix != 0,
				Life: Life(found.Deleted), name: name, server: found.Server,
			}
		}
		next = found
		next.Epoch++
		next.Clean = false
		if err := change(&next); err != nil {
			return found, next, err
		}
		next, err = b.writeRecord(ctx, name, next)
		if !errors.Is(err, errRace) {
			return found, next, err
		}
	}
}

func (l *lease) check(found record) error {
	if found.Epoch != l.epoch || found.Server != l.bucket.server {
		l.end(ErrLost)
	}
	return context.Cause(l.ctx)
}

// confirm asks the bucket whether the lease is still this one.
func (l *lease) confirm(ctx context.Context) error {
	found, err := l.bucket.readRecord(ctx, l.name)
	if err != nil {
		return l.explain(err)
	}
	return l.check(found)
}

// explain prefers the loss of the lease to the errors that follow from it.
func (l *lease) explain(err error) error {
	if err != nil && l.ctx.Err() != nil {
		return context.Cause(l.ctx)
	}
	return err
}

// update changes the record, which renews the lease.
func (l *lease) update(change func(*record)) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for {
		next, started := l.record, time.Now()
		change(&next)
		found, err := l.bucket.writeRecord(l.ctx, l.name, next)
		if err == nil {
			l.record = found
			l.renewed.Store(&started)
			return nil
		}
		if !errors.Is(err, errRace) {
			return l.explain(err)
		}
		if err := l.check(found); err != nil {
			return err
		}
		l.record = found // an earlier write, thought to have failed, arrived
	}
}

// overdue reports whether the lease has probably ended. It is a hint, which saves wasted work.
func (l *lease) overdue() bool { return time.Since(*l.renewed.Load()) > l.bucket.config.Lease }

// release lets go. The change says what the next owner finds.
func (l *lease) release(change func(*record)) error {
	defer l.end(nil)
	return l.update(func(r *record) {
		r.Server, r.Address, r.LeaseMs = "", "", 0
		change(r)
	})
}
