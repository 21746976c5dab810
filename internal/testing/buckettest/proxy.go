package buckettest

import (
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"
)

// Fault answers a request in place of the server, to which it may pass the request on.
type Fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// Proxy stands on loopback in front of a server, and injects faults.
type Proxy struct {
	// Endpoint is its URL.
	Endpoint string

	mutex   sync.Mutex // guards the fields below
	matches func(*http.Request) bool
	faults  []Fault
	matched []http.Header
}

// NewProxy starts a proxy, which passes every request on until it is given faults.
func (s *Server) NewProxy(t testing.TB) *Proxy {
	t.Helper()
	target, err := url.Parse(s.Endpoint)
	if err != nil {
		t.Fatal(err)
	}
	transport := &http.Transport{DisableCompression: true}
	server := httputil.NewSingleHostReverseProxy(target)
	server.Transport = transport
	server.ErrorLog = log.New(io.Discard, "", 0)
	p := &Proxy{}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.faultFor(r)(w, r, server)
	}))
	t.Cleanup(func() {
		web.CloseClientConnections() // which ends a stall
		web.Close()
		transport.CloseIdleConnections()
	})
	p.Endpoint = web.URL
	return p
}

// Inject gives the next requests that match one fault each, in order. It replaces any that are left.
func (p *Proxy) Inject(matches func(*http.Request) bool, faults ...Fault) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.matches = matches
	p.faults = faults
	p.matched = nil
}

// Matched returns the headers of the requests that have matched since Inject.
func (p *Proxy) Matched() []http.Header {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.matched
}

func (p *Proxy) faultFor(r *http.Request) Fault {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.matches == nil || !p.matches(r) {
		return Pass
	}
	p.matched = append(p.matched, r.Header.Clone())
	if len(p.matched) > len(p.faults) {
		return Pass
	}
	return p.faults[len(p.matched)-1]
}

// Pass is no fault.
func Pass(w http.ResponseWriter, r *http.Request, server http.Handler) { server.ServeHTTP(w, r) }

// Refuse answers with an S3 error.
func Refuse(status int, code string) Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = io.Copy(io.Discard, r.Body) // or the client may see a reset first
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%[1]s</Message></Error>", code)
	}
}

// Archived answers as S3 does for an object in an archive storage class.
func Archived(class string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, "<Error><Code>InvalidObjectState</Code><StorageClass>%s</StorageClass></Error>", class)
	}
}

// Reset breaks the connection before the server has seen the request.
func Reset(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(err)
	}
	_ = conn.(*net.TCPConn).SetLinger(0) // without it the connection is merely closed
	conn.Close()
}

// LoseAnswer breaks the connection after the server has carried out the request.
func LoseAnswer(w http.ResponseWriter, r *http.Request, server http.Handler) {
	server.ServeHTTP(httptest.NewRecorder(), r)
	Reset(w, r, server)
}

// Silence never answers.
func Silence(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body) // only then is a closed connection noticed
	<-r.Context().Done()
}

// Cut closes the connection after the first bytes of the answer's body.
func Cut(after int) Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		sendStart(w, r, server, after)
		panic(http.ErrAbortHandler)
	}
}

// Stall goes silent after the first bytes of the answer's body.
func Stall(after int) Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		sendStart(w, r, server, after)
		<-r.Context().Done()
	}
}

func sendStart(w http.ResponseWriter, r *http.Request, server http.Handler, count int) {
	answer := httptest.NewRecorder()
	server.ServeHTTP(answer, r)
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	// A client that has left needs no answer.
	_, _ = w.Write(answer.Body.Next(count))
	_ = http.NewResponseController(w).Flush()
}
