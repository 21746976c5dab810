package server

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAStalledTransferLetsGoOfItsWorkspace(t *testing.T) {
	t.Parallel()
	const stream = `{"script": "yes"}`
	const exec = `{"script": "head -c 8000000 /dev/zero"}`
	for _, row := range []struct {
		target, prepare, sent string
		unsent                int
	}{
		{target: "GET a/files/workspace/f", prepare: "truncate -s 1G f"},
		{target: "GET a/diff", prepare: "yes $(seq 300) | head -c 15000000 > f"},
		{target: "GET a/files/workspace/f", prepare: "truncate -s 1M f", unsent: 10},
		{target: "PUT a/files/workspace/f", sent: strings.Repeat("A", 2*smallUpload), unsent: 10},
		{target: "POST a/exec/stream", sent: stream},
		{target: "POST a/exec", sent: exec},
	} {
		t.Run(row.target, func(t *testing.T) {
			t.Parallel()
			s := start(t, func(c *Config) {
				c.MaxOpen = 1
				c.Stall = time.Second
			})
			s.want("POST a/exec", fmt.Sprintf(`{"script": %q}`, row.prepare), 200, `"exitCode":0`)
			conn := s.dial(row.target, len(row.sent)+row.unsent, row.sent)
			// Once the answer has begun, the request has had the workspace.
			if _, err := conn.Read(make([]byte, 1)); err != nil {
				t.Fatal(err)
			}
			s.await("PUT b/dirs/workspace/d", "", 200)
		})
	}
}

func TestAStalledBodyIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) { c.Stall = time.Second })
	var conns []net.Conn
	for _, target := range []string{"POST a/exec", "POST a/mcp", "POST a/undo", "PUT a/files/workspace/f"} {
		conns = append(conns, s.dial(target, 100, "{"))
	}
	for _, conn := range conns {
		if answer, _ := io.ReadAll(conn); !strings.HasPrefix(string(answer), "HTTP/1.1 408") {
			t.Errorf("got %q", answer)
		}
	}
	s.want("GET a/log", "", 404, "does not exist")
}

// pipeListener has connections that run on synctest's clock.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error {
	close(l)
	return nil
}

func (pipeListener) Addr() net.Addr { return &net.UnixAddr{} }

// converse runs a caller against a handler, with a stall limit of a minute.
func converse(t *testing.T, handler http.HandlerFunc, caller func(*testing.T, net.Conn)) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer near.Close()
		listener := make(pipeListener, 1)
		listener <- far
		web := &http.Server{}
		defer web.Close()
		go func() { _ = serveWatched(web, listener, handler, time.Minute) }() // it ends with Close
		caller(t, near)
	})
}

func wantBody(t *testing.T, from io.Reader, want string) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(from), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(response.Body); err != nil || string(got) != want {
		t.Errorf("got %.100q, %v; want %.100q", got, err, want)
	}
}

// slowReader takes a few bytes, a little more often than once a minute.
type slowReader struct{ io.Reader }

func (r slowReader) Read(p []byte) (int, error) {
	time.Sleep(50 * time.Second)
	return r.Reader.Read(p[:min(len(p), 100)])
}

func TestASlowTransferGoesOn(t *testing.T) {
	t.Parallel()
	content := strings.Repeat("slow", 2000)
	echo := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}
	for _, framing := range [][2]string{
		{"Content-Length: 8000\r\n\r\n", ""},
		{"Transfer-Encoding: chunked\r\n\r\n1f40\r\n", "\r\n0\r\n\r\n"},
	} {
		converse(t, echo, func(t *testing.T, conn net.Conn) {
			fmt.Fprint(conn, "PUT / HTTP/1.1\r\nHost: localhost\r\n", framing[0])
			body := content + framing[1]
			if _, err := io.CopyN(conn, slowReader{strings.NewReader(body)}, int64(len(body))); err != nil {
				t.Fatal(err)
			}
			wantBody(t, slowReader{conn}, content)
		})
	}
}

func TestAHandlersOwnTimeIsNoStall(t *testing.T) {
	t.Parallel()
	work := func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(time.Hour)
		body, err := io.ReadAll(r.Body)
		_, _ = r.Body.Read(make([]byte, 1)) // past the end
		time.Sleep(time.Hour)
		fmt.Fprint(w, len(body), err, r.Context().Err())
	}
	converse(t, work, func(t *testing.T, conn net.Conn) {
		for _, length := range []int{10_000, 0, 10} {
			fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", length, strings.Repeat("A", length))
			wantBody(t, conn, fmt.Sprint(length, " <nil> <nil>"))
		}
	})
}
