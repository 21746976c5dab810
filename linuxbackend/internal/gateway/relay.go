package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/secret"
)

// relay sends a request to a HOST:PORT, whatever its Host header says, and its response back.
func (g *Gateway) relay(w http.ResponseWriter, request *http.Request, scheme, destination string) {
	client, _ := netip.ParseAddrPort(request.RemoteAddr) // the server wrote it
	trip := &trip{
		gateway: g, client: net.TCPAddrFromAddrPort(client),
		secrets: secret.Begin(g.grant, destination, scheme == "https"),
	}
	proxy := httputil.ReverseProxy{
		Transport: trip, FlushInterval: -1, ErrorLog: silentLog(),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme = scheme
			r.Out.URL.Host = destination
			// A reverse proxy cleans these, to protect its own server. Here they are the client's to send.
			r.Out.URL.RawQuery = r.In.URL.RawQuery
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				for _, value := range r.In.Header.Values(name) {
					r.Out.Header.Add(name, value)
				}
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
				err = fmt.Errorf("cannot verify the TLS certificate of %s: %w", destination, untrusted.Err)
			}
			err = trip.secrets.ConcealError(err)
			g.tell(trip.client, err)
			http.Error(w, describe(err), statusOf(err))
		},
	}
	proxy.ServeHTTP(w, request)
}

// trip is the transport of one request.
type trip struct {
	gateway *Gateway
	client  net.Addr
	secrets *secret.Exchange
}

func (t *trip) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(untraced{request.Context()})
	// In another protocol, such as HTTP/2, a response could not be searched.
	if !strings.EqualFold(request.Header.Get("Upgrade"), "websocket") && t.gateway.intercepts(request.URL.Host) {
		request.Header.Del("Upgrade")
		request.Header.Del("Connection")
	}
	t.secrets.Reveal(request)
	if reason := t.secrets.Withheld(); reason != "" {
		t.gateway.tell(t.client, errors.New(reason))
	}
	received, err := t.gateway.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	// Trailers arrive in the original, after the headers have been masked. The copy has none.
	response := *received
	response.Trailer = nil
	if err := t.secrets.Conceal(&response); err != nil {
		_ = received.Body.Close()
		return nil, err
	}
	return &response, nil
}

// untraced hides the hook by which a ReverseProxy passes on 1xx responses, which nothing masks.
type untraced struct{ context.Context }

func (untraced) Value(any) any { return nil }
