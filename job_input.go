package computerfs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
)

// MaxJobInput is how many bytes may wait for a job to read them.
const MaxJobInput = 1 << 20

// ErrInputClosed says that a job takes no input: it has ended, its input was closed, or it began as
// a call, whose input was settled then.
var ErrInputClosed = errors.New("the job's input is closed")

// inputQueue is a job's standard input.
type inputQueue struct {
	mutex  sync.Mutex // guards the fields below
	unread bytes.Buffer
	closed bool
	// changed is signalled when they change.
	changed sync.Cond
}

func newInputQueue() *inputQueue {
	q := &inputQueue{}
	q.changed.L = &q.mutex
	return q
}

func (q *inputQueue) Read(p []byte) (int, error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for q.unread.Len() == 0 {
		if q.closed {
			return 0, io.EOF
		}
		q.changed.Wait()
	}
	q.changed.Broadcast()
	return q.unread.Read(p)
}

// write queues all of data or none, so that a caller who gives up knows what the job got.
// Data that is larger than the queue waits until the queue is empty.
func (q *inputQueue) write(ctx context.Context, data []byte) error {
	defer context.AfterFunc(ctx, func() {
		q.mutex.Lock()
		defer q.mutex.Unlock()
		q.changed.Broadcast()
	})()
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for !q.closed && q.unread.Len() > 0 && q.unread.Len()+len(data) > MaxJobInput {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		q.changed.Wait()
	}
	if q.closed {
		return ErrInputClosed
	}
	q.unread.Write(data)
	q.changed.Broadcast()
	return nil
}

// close lets the job read what is queued, and then the end.
func (q *inputQueue) close() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.closed = true
	q.changed.Broadcast()
}

// discard closes the queue of a job that has ended, and frees what it did not read.
func (q *inputQueue) discard() {
	q.close()
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.unread = bytes.Buffer{}
}
