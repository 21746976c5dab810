package server

import (
	"bufio"
	"errors"
	"net"
	"net/http"
)

// response holds an answer back until it may be given, and remembers it for the log.
type response struct {
	http.ResponseWriter
	caller caller
	// label names the route that was matched, if any.
	label   string
	status  int
	failure string
	// commit, if it is set, runs once before the answer. Should it fail, that is the answer.
	commit    func() error
	withdrawn bool
}

var errWithdrawn = errors.New("the answer was withdrawn")

// postponeCommit makes the commit the caller's to run.
func (r *response) postponeCommit() func() error {
	commit := r.commit
	r.commit = nil
	if commit == nil {
		return func() error { return nil }
	}
	return commit
}

func (r *response) WriteHeader(status int) {
	if r.status != 0 {
		return
	}
	if err := r.postponeCommit()(); err != nil {
		r.fail(err)
		r.withdrawn = true
		return
	}
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) Write(p []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	if r.withdrawn {
		return 0, errWithdrawn
	}
	return r.ResponseWriter.Write(p)
}

// FlushError is for http.ResponseController, which would otherwise send a header unasked.
func (r *response) FlushError() error {
	r.WriteHeader(http.StatusOK)
	return http.NewResponseController(r.ResponseWriter).Flush()
}

// Hijack takes the connection over, for another protocol.
func (r *response) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffer, err := http.NewResponseController(r.ResponseWriter).Hijack()
	if err == nil {
		r.status = http.StatusSwitchingProtocols
	}
	return conn, buffer, err
}

func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// report keeps an error for the log, and returns what the caller may be told of it.
func (r *response) report(err error) *problem {
	r.failure = problemOf(err).Message
	return r.caller.problemFor(err)
}

func (r *response) fail(err error) {
	if r.withdrawn {
		return
	}
	failure := r.report(err)
	if r.status != 0 {
		panic(http.ErrAbortHandler) // a body that is cut short must not look whole
	}
	if failure.status == http.StatusUnauthorized {
		r.Header().Set("WWW-Authenticate", "Bearer")
	}
	if failure.status == http.StatusTooManyRequests || failure.Ran == ranNo {
		r.Header().Set("Retry-After", "1")
	}
	if failure.status == http.StatusTooManyRequests {
		r.commit = nil // it ran nothing, and tells nothing of the workspace
	}
	r.Header().Del("Content-Length")
	_ = answer(r, failure.status, failure) // the caller may have gone
}
