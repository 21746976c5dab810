package bucket

import (
	"context"
	"crypto/tls"
	"encoding/xml"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Retrier repeats the requests to one server, with exponential back-off and jitter.
//
// Once a request has run out of time, the server is taken to be down, and later ones are retried
// only briefly. Otherwise a script that reads a thousand files would wait a thousand times.
type Retrier struct {
	// Window is how long after its first failure a request may still be sent again.
	Window time.Duration
	// Retryable picks out the errors that another try may not meet.
	Retryable func(error) bool

	// gaveUp is when a request last ran out of time, or nil if one has succeeded since.
	gaveUp atomic.Pointer[time.Time]
}

// These divide a Retrier's Window.
const (
	firstPauseDivisor   = 100
	longestPauseDivisor = 10
	outageDivisor       = 20
)

// Do calls try until it succeeds, fails for good or runs out of time, and returns its last error.
// If ctx ends first, it returns the context's error.
func (r *Retrier) Do(ctx context.Context, try func() error) error {
	return r.Resume(ctx, func() (bool, error) { return false, try() })
}

// Resume is Do for a transfer that goes on from where it broke. A try that advanced is followed by
// the next at once, with a new window.
func (r *Retrier) Resume(ctx context.Context, try func() (advanced bool, err error)) error {
	pauses := backoff.ExponentialBackOff{
		InitialInterval:     r.Window / firstPauseDivisor,
		MaxInterval:         r.Window / longestPauseDivisor,
		Multiplier:          2,
		RandomizationFactor: 0.5,
	}
	var deadline time.Time
	for {
		started := time.Now()
		advanced, err := try()
		if err == nil || advanced {
			r.gaveUp.Store(nil)
		}
		if err == nil || ctx.Err() != nil || !r.Retryable(err) {
			return err
		}
		if advanced {
			deadline = time.Time{}
			continue
		}
		if deadline.IsZero() {
			deadline = r.deadline(started)
			pauses.Reset()
		}
		left := time.Until(deadline)
		if left <= 0 {
			r.gaveUp.Store(new(time.Now()))
			return err
		}
		select {
		case <-time.After(min(pauses.NextBackOff(), left)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// deadline returns when to give up on a request whose first try has just failed. In an outage that
// try counts too, so that one which timed out is not repeated.
func (r *Retrier) deadline(started time.Time) time.Time {
	if gaveUp := r.gaveUp.Load(); gaveUp != nil && started.Sub(*gaveUp) < r.Window {
		return started.Add(r.Window / outageDivisor)
	}
	return time.Now().Add(r.Window)
}

// IsRetryableAnswer reports whether an S3 error says that the server is busy or at fault.
// The status is 200, or 0, for an error in the body of a success.
func IsRetryableAnswer(status int, code string) bool {
	switch code {
	case "SlowDown", "RequestTimeout", "InternalError", "ServiceUnavailable":
		return true
	}
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return true
	case http.StatusNotImplemented:
		return false
	}
	return status >= http.StatusInternalServerError
}

// IsRetryableNetworkError reports whether a connection was refused, cut or silent. A wrong host
// name, scheme or certificate stays wrong.
func IsRetryableNetworkError(err error) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return strings.HasPrefix(syntax.Msg, "unexpected EOF")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return false
	}
	_, isNetwork := errors.AsType[net.Error](err)
	return isNetwork || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
