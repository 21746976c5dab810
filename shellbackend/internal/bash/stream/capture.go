package stream

import (
	"context"
	"strings"
	"sync"
	"syscall"
)

// Capture collects the output of a command substitution, with no goroutine to read it.
type Capture struct {
	// mutex guards text.
	mutex    sync.Mutex
	text     strings.Builder
	limit    int64
	overflow func()
	closed   chan struct{}
}

// NewCapture returns a capture and the file that writes to it. Past limit bytes it calls overflow.
func NewCapture(limit int64, overflow func()) (*Capture, *File) {
	capture := &Capture{limit: limit, overflow: overflow, closed: make(chan struct{})}
	return capture, Device(nil, capture)
}

func (c *Capture) Write(data []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if int64(c.text.Len()+len(data)) > c.limit {
		c.overflow()
		return 0, syscall.EPIPE
	}
	c.text.Grow(len(data)) // which doubles, where append would add a quarter
	return c.text.Write(data)
}

// Wait returns the output, once every writer has released the file or the context has ended.
func (c *Capture) Wait(ctx context.Context) string {
	select {
	case <-c.closed:
	case <-ctx.Done():
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.text.String()
}
