package transport

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// speed is the least that a transfer may move: so many bytes a second, over a stretch of time.
type speed struct {
	bytes int
	over  time.Duration
	// moved counts the bytes of the present stretch, on every connection.
	moved atomic.Int64
}

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// watching returns a dialer whose connections are counted.
func (s *speed) watching(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return countedConn{conn, &s.moved}, nil
	}
}

// enforce returns the context of one request, which ends if it is too slow.
func (s *speed) enforce(parent context.Context, running *sync.WaitGroup) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	if s.bytes <= 0 || s.over <= 0 {
		return ctx, func() { cancel(nil) }
	}
	s.moved.Store(0)
	running.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-time.After(s.over):
				if float64(s.moved.Swap(0)) < float64(s.bytes)*s.over.Seconds() {
					cancel(fmt.Errorf("Operation too slow. Less than %d bytes/sec transferred the last %.0f seconds",
						s.bytes, s.over.Seconds()))
				}
			}
		}
	})
	return ctx, func() { cancel(nil) }
}

type countedConn struct {
	net.Conn
	moved *atomic.Int64
}

func (c countedConn) Read(buffer []byte) (int, error) {
	n, err := c.Conn.Read(buffer)
	c.moved.Add(int64(n))
	return n, err
}

func (c countedConn) Write(data []byte) (int, error) {
	n, err := c.Conn.Write(data)
	c.moved.Add(int64(n))
	return n, err
}
