package server

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// A cancellation comes on a connection of its own, and may overtake its call. Up to maxEarly
	// that match no running call are remembered for earlyTime.
	earlyTime = 10 * time.Second
	maxEarly  = 1024
)

// callKey names an MCP call. Each client numbers its own calls, so the id alone is not enough.
type callKey struct {
	workspace, session string
	id                 jsonrpc.ID
}

// cancellations lets one MCP request stop the call of another.
type cancellations struct {
	mutex   sync.Mutex // guards the maps, and each request's count
	running map[callKey]*runningRequest
	early   map[callKey]bool
}

func newCancellations() *cancellations {
	return &cancellations{running: map[callKey]*runningRequest{}, early: map[callKey]bool{}}
}

// runningRequest is one call, or a batch of them.
type runningRequest struct {
	uncancelled int
	stop        context.CancelFunc
}

func (r *runningRequest) cancelOne() {
	r.uncancelled--
	if r.uncancelled == 0 {
		r.stop()
	}
}

// begin returns a context that ends when all of a request's calls are cancelled. The MCP library
// does not tell a tool which call of a batch it serves, so they cannot be stopped one by one.
func (c *cancellations) begin(ctx context.Context, calls []callKey) (_ context.Context, end func()) {
	ctx, stop := context.WithCancel(ctx)
	request := &runningRequest{uncancelled: len(calls), stop: stop}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, call := range calls {
		if c.early[call] {
			delete(c.early, call)
			request.cancelOne()
			continue
		}
		c.running[call] = request
	}
	return ctx, func() {
		stop()
		c.mutex.Lock()
		defer c.mutex.Unlock()
		for _, call := range calls {
			if c.running[call] == request {
				delete(c.running, call)
			}
		}
	}
}

func (c *cancellations) cancel(call callKey) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if request := c.running[call]; request != nil {
		delete(c.running, call)
		request.cancelOne()
		return
	}
	if len(c.early) >= maxEarly {
		return
	}
	c.early[call] = true
	time.AfterFunc(earlyTime, func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		delete(c.early, call)
	})
}
