package bucket

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// errAbandoned ends a fetch that would have to be retried for nobody. A caller that joined it just
// too late starts another.
var errAbandoned = errors.New("nobody is waiting for the answer")

// sharedFetch is a listing or a block that several callers may be waiting for. It runs under none
// of their contexts, so that one who leaves does not fail the others.
type sharedFetch struct {
	done chan struct{} // closed when the result is set

	mutex sync.Mutex // guards callers
	// callers holds the Done channel of each.
	callers []<-chan struct{}
}

func newSharedFetch() *sharedFetch { return &sharedFetch{done: make(chan struct{})} }

// join keeps the fetch's retries going for as long as ctx lives.
func (f *sharedFetch) join(ctx context.Context) {
	if isClosed(f.done) {
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if !slices.Contains(f.callers, ctx.Done()) {
		f.callers = append(f.callers, ctx.Done())
	}
}

func (f *sharedFetch) abandoned() bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.callers = slices.DeleteFunc(f.callers, isClosed)
	return len(f.callers) == 0
}

func (f *sharedFetch) await(ctx context.Context) error {
	select {
	case <-f.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// transfer is the requests of one sharedFetch. It may take any time, as long as it moves.
type transfer struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	client  *client
	fetch   *sharedFetch
	timeout time.Duration
	stalled *time.Timer
}

// startTransfer returns a transfer that the caller must stop.
func (s *source) startTransfer(fetch *sharedFetch) (*transfer, error) {
	client, err := s.client()
	if err != nil {
		return nil, err
	}
	t := &transfer{client: client, fetch: fetch, timeout: s.buckets.transferTimeout}
	t.ctx, t.cancel = context.WithCancelCause(context.Background())
	t.stalled = time.AfterFunc(t.timeout, func() { t.cancel(context.DeadlineExceeded) })
	return t, nil
}

func (t *transfer) progressed() { t.stalled.Reset(t.timeout) }

func (t *transfer) stop() {
	t.stalled.Stop()
	t.cancel(nil)
}

// retry is [Retrier.Resume], for as long as a caller is left. Its error is that of the last try.
func (t *transfer) retry(try func() (advanced bool, err error)) error {
	var last error
	_ = t.client.retrier.Resume(t.ctx, func() (advanced bool, err error) {
		if last != nil && t.fetch.abandoned() {
			last = errAbandoned
			return false, last
		}
		advanced, last = try()
		return advanced, last
	})
	return last
}
