package server

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/computerfs/computerfs/cmd/computerfsd/internal/replica"
)

const (
	// forwardedHeader marks a request that is not to be forwarded again.
	forwardedHeader = "Computerfs-Forwarded"
	// lifeHeader goes with it. An owner that was paused may read the request long after its sender has
	// given up, when the name is another workspace's.
	lifeHeader = "Computerfs-Life"
	// socketDomain ends a made-up host name, which is a Unix socket's path in hexadecimal.
	socketDomain = ".socket.invalid"
	dialTimeout  = 3 * time.Second
)

func (c *call) isForwarded() bool { return c.request.Header.Get(forwardedHeader) != "" }

// isForAnotherLife reports whether the call was forwarded to an earlier workspace of its name.
func (c *call) isForAnotherLife(present replica.Life) bool {
	meant := c.request.Header.Get(lifeHeader)
	return c.isForwarded() && meant != "" && meant != fmt.Sprint(present)
}

// misdirected has the server that forwarded the call look for the owner again, if it is still waiting.
func (c *call) misdirected() error {
	return refusal(http.StatusMisdirectedRequest, "this server no longer holds the workspace %s", c.name())
}

func newPeerTransport() *http.Transport {
	return &http.Transport{
		MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute, DisableCompression: true,
		ExpectContinueTimeout: maxTimeout, // the watch on the lease ends the wait
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if encoded, _, isSocket := strings.Cut(address, socketDomain+":"); isSocket {
				path, _ := hex.DecodeString(encoded) // peerURL made it
				network, address = "unix", string(path)
			}
			return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
		},
	}
}

func peerURL(address string, target *url.URL) string {
	if path, isSocket := strings.CutPrefix(address, "unix:"); isSocket {
		address = "http://" + hex.EncodeToString([]byte(path)) + socketDomain
	}
	return strings.TrimSuffix(address, "/") + target.RequestURI()
}

// forward has the owner answer. It reports whether the request may be tried again: it cannot have
// changed anything, and its body is whole.
func (c *call) forward(owner *replica.OwnedError) (again bool, err error) {
	if c.tunnel != nil {
		return c.openTunnel(owner)
	}
	ctx, cancel := context.WithCancelCause(c.context())
	defer cancel(nil)
	go c.watchOwner(ctx, owner, cancel)
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	request, err := http.NewRequestWithContext(ctx, c.request.Method, peerURL(owner.Address, c.request.URL), nil)
	if err != nil {
		return true, err
	}
	for _, name := range []string{"Authorization", "Accept", "Content-Type", previewsHeader} {
		request.Header[name] = c.request.Header[name]
	}
	for name, values := range c.request.Header {
		if strings.HasPrefix(name, "Mcp-") {
			request.Header[name] = values
		}
	}
	request.Header.Set(forwardedHeader, "1")
	request.Header.Set(lifeHeader, cmp.Or(c.life, fmt.Sprint(owner.Life)))
	body, hasBody := &offeredBody{reader: c.body.replay()}, c.request.ContentLength != 0
	if hasBody {
		// An owner that never asks for the body has not run the command.
		request.Header.Set("Expect", "100-continue")
		request.Body, request.ContentLength = io.NopCloser(body), c.request.ContentLength
	}
	answered, err := c.server.peers.RoundTrip(request)
	if err == nil {
		defer answered.Body.Close()
		if answered.StatusCode != http.StatusMisdirectedRequest {
			return false, c.relay(answered)
		}
		if body.withdraw() {
			return true, owner
		}
		return false, unavailable(ranNo, owner)
	}
	err = fmt.Errorf("%w, which did not answer: %w", owner, err)
	if !connected.Load() || body.withdraw() && (hasBody || c.route.effect == reads) {
		return true, err
	}
	return false, unavailable(ranUnknown, err)
}

// watchOwner ends the wait for an owner that has been paused or cut off. It looks twice, since an
// owner that lets go may just have answered.
func (c *call) watchOwner(ctx context.Context, owner *replica.OwnedError, cancel context.CancelCauseFunc) {
	replicas := c.server.config.Replicas
	ticker := time.NewTicker(replicas.Lease() / 3)
	defer ticker.Stop()
	for wasGone := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		gone := replicas.Gone(ctx, owner)
		if gone && wasGone {
			cancel(errors.New("its lease has ended"))
		}
		wasGone = gone
	}
}

// relay passes an answer on, and a stream as it comes.
func (c *call) relay(answered *http.Response) error {
	maps.Copy(c.Header(), answered.Header)
	c.WriteHeader(answered.StatusCode)
	if answered.ContentLength < 0 { // a quiet job's output has a header long before it has a body
		if err := c.FlushError(); err != nil {
			return err
		}
	}
	_, err := io.Copy(eventWriter(func(p []byte) error {
		if _, err := c.Write(p); err != nil || answered.ContentLength >= 0 {
			return err
		}
		return c.FlushError()
	}), answered.Body)
	if err != nil {
		return err
	}
	return errForwarded
}
