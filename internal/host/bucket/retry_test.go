package bucket

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, so the times are exact.

// failAlways returns the time of each try, counted from the first.
func failAlways(ctx context.Context, retrier *Retrier) (tries []time.Duration, err error) {
	started := time.Now()
	err = retrier.Do(ctx, func() error {
		tries = append(tries, time.Since(started))
		return io.ErrUnexpectedEOF
	})
	return tries, err
}

func newTestRetrier() *Retrier { return &Retrier{Window: 10 * time.Second, Retryable: isRetryable} }

func TestRetriesBackOffWithJitterAndEndWithTheWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries, err := failAlways(t.Context(), newTestRetrier())
		if !errors.Is(err, io.ErrUnexpectedEOF) || len(tries) < 10 || len(tries) > 25 || tries[len(tries)-1] != 10*time.Second {
			t.Fatalf("%v after tries at %v", err, tries)
		}
		if tries[5]-tries[4] < 3*tries[1] {
			t.Errorf("the pauses do not grow: %v", tries)
		}
		if others, _ := failAlways(t.Context(), newTestRetrier()); others[5] == tries[5] {
			t.Errorf("two clients retry in step: %v", tries)
		}
	})
}

func TestAnOutageIsWaitedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		retrier := newTestRetrier()
		wantWait := func(when string, want time.Duration) {
			if tries, _ := failAlways(t.Context(), retrier); tries[len(tries)-1] != want {
				t.Errorf("%s: tries at %v, want them to end at %v", when, tries, want)
			}
		}
		wantWait("at first", retrier.Window)
		wantWait("in the outage", retrier.Window/outageDivisor)
		if err := retrier.Do(t.Context(), func() error { return nil }); err != nil {
			t.Fatal(err)
		}
		wantWait("after a success", retrier.Window)
		time.Sleep(retrier.Window)
		wantWait("after a quiet spell", retrier.Window)
	})
}

func TestATimeoutIsRetriedUnlessInAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		retrier := newTestRetrier()
		for _, want := range []int{2, 1} {
			tries := 0
			err := retrier.Do(t.Context(), func() error {
				tries++
				time.Sleep(retrier.Window)
				return context.DeadlineExceeded
			})
			if err == nil || tries != want {
				t.Errorf("%v after %d tries, want %d", err, tries, want)
			}
		}
	})
}

func TestRetriesEndWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		started := time.Now()
		_, err := failAlways(ctx, newTestRetrier())
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(started) != 3*time.Second {
			t.Errorf("%v after %v", err, time.Since(started))
		}
	})
}

func TestRetriesEndWhenTheLastCallerLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fetch := newSharedFetch()
		for _, stay := range []time.Duration{time.Second, 4 * time.Second} {
			ctx, cancel := context.WithTimeout(t.Context(), stay)
			defer cancel()
			fetch.join(ctx)
		}
		shared := &transfer{ctx: t.Context(), fetch: fetch, client: &client{}}
		shared.client.retrier = Retrier{Window: 10 * time.Second, Retryable: isRetryable}
		started := time.Now()
		var lastTry time.Duration
		err := shared.retry(func() (bool, error) {
			lastTry = time.Since(started)
			return false, io.ErrUnexpectedEOF
		})
		if !errors.Is(err, errAbandoned) || lastTry < 2*time.Second || lastTry > 4*time.Second {
			t.Errorf("%v, with the last try at %v", err, lastTry)
		}
	})
}

func TestWhichErrorsAreRetried(t *testing.T) {
	t.Parallel()
	request := func(err error) error { return &url.Error{Op: "Get", Err: err} }
	for err, want := range map[error]bool{
		&refusal{status: 500}:                         true,
		&refusal{status: 429}:                         true,
		&refusal{status: 400, Code: "RequestTimeout"}: true,
		&refusal{status: 400}:                         false,
		&refusal{status: 403}:                         false,
		&refusal{status: 501}:                         false,
		request(syscall.ECONNREFUSED):                 true,
		request(&net.DNSError{IsTimeout: true}):       true,
		request(&net.DNSError{IsNotFound: true}):      false,
		request(&tls.CertificateVerificationError{Err: errors.New("expired")}): false,
		request(http.ErrSchemeMismatch):                                        false,
		errChanged:                                                             false,
	} {
		if isRetryable(err) != want {
			t.Errorf("%v: want %v", err, want)
		}
	}
}
