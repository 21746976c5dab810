package server

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// writeAttempts is how often a blocked write is tried within the stall limit. The kernel wakes
// a writer only when much of its buffer is free, so a slow reader's progress shows only by trying.
const writeAttempts = 60

type connKey struct{}

// connOf returns the connection of a request that came through serveWatched.
func connOf(r *http.Request) *watchedConn { return r.Context().Value(connKey{}).(*watchedConn) }

// serveWatched runs web on connections that fail once a request's body, or an answer, has not moved
// for limit. The time that a handler spends on anything else does not count. If web has a
// TLSConfig, it speaks TLS, and HTTP/1 alone: these limits, and upgrades, need a connection for each request.
func serveWatched(web *http.Server, listener net.Listener, handler http.Handler, limit time.Duration) error {
	web.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		if secure, ok := conn.(*tls.Conn); ok {
			conn = secure.NetConn()
		}
		return context.WithValue(ctx, connKey{}, conn)
	}
	web.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Body == http.NoBody {
			handler.ServeHTTP(w, r)
			return
		}
		body := connOf(r).expect(r.Body)
		defer body.end()
		watched := *r // net/http looks at the body of its own
		watched.Body = body
		handler.ServeHTTP(w, &watched)
	})
	listener = watchedListener{listener, limit}
	if web.TLSConfig != nil {
		listener = tls.NewListener(listener, web.TLSConfig.Clone())
	}
	return web.Serve(listener)
}

type watchedListener struct {
	net.Listener
	limit time.Duration
}

func (l watchedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &watchedConn{Conn: conn, limit: l.limit}, nil
}

// watchedConn sets its own write deadlines. It has a read deadline only while a body is due, since
// net/http also reads to learn that a caller has hung up, for as long as a script runs.
type watchedConn struct {
	net.Conn
	limit time.Duration
	body  atomic.Pointer[watchedBody]
}

func (c *watchedConn) Write(p []byte) (written int, err error) {
	moved := time.Now()
	for {
		_ = c.SetWriteDeadline(time.Now().Add(c.limit / writeAttempts)) // if it is closed, the write says so
		count, err := c.Conn.Write(p[written:])
		written += count
		if count > 0 {
			moved = time.Now()
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(moved) >= c.limit {
			return written, err
		}
	}
}

// Read counts each byte as progress, since one read of a chunked body may wait for many.
func (c *watchedConn) Read(p []byte) (int, error) {
	count, err := c.Conn.Read(p)
	if body := c.body.Load(); body != nil && count > 0 {
		body.extend()
	}
	return count, err
}

// CloseWrite lets net/http deliver a refusal to a caller that is still sending.
func (c *watchedConn) CloseWrite() error {
	if conn, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return conn.CloseWrite()
	}
	return nil
}

// expect starts the clock at once, since net/http waits for a body that the handler leaves unread.
func (c *watchedConn) expect(body io.ReadCloser) *watchedBody {
	watched := &watchedBody{ReadCloser: body, conn: c}
	c.body.Store(watched)
	watched.extend()
	return watched
}

type watchedBody struct {
	io.ReadCloser
	conn *watchedConn

	// mutex guards ended. A forwarded body may still be read when the connection has its next request.
	mutex sync.Mutex
	ended bool
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.extend()
	count, err := b.ReadCloser.Read(p)
	if err == nil {
		return count, nil
	}
	defer b.end()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return count, refusal(http.StatusRequestTimeout, "no data arrived in the request body for %v", b.conn.limit)
	}
	if errors.Is(err, io.EOF) {
		b.setDeadline(time.Time{})
	}
	return count, err
}

func (b *watchedBody) extend() { b.setDeadline(time.Now().Add(b.conn.limit)) }

func (b *watchedBody) setDeadline(deadline time.Time) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !b.ended {
		_ = b.conn.SetReadDeadline(deadline) // if it is closed, the read says so
	}
}

// end makes the body leave the connection's deadline alone.
func (b *watchedBody) end() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.ended = true
}
