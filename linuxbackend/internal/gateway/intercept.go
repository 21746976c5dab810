package gateway

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"
)

const (
	tlsHandshakeRecord = 0x16
	// greetingWait is how long a client may be silent before the host is given the chance to speak first.
	greetingWait = 500 * time.Millisecond
)

// intercepted is a connection whose requests the gateway reads.
type intercepted struct {
	net.Conn
	scheme, destination string
}

func (c *intercepted) CloseWrite() error { return closeWrite(c.Conn) }

type interceptedKey struct{}

func withDestination(ctx context.Context, connection net.Conn) context.Context {
	if opened, ok := connection.(*intercepted); ok {
		return context.WithValue(ctx, interceptedKey{}, opened)
	}
	return ctx
}

// intercepts reports whether a connection may be for a host that has a secret.
func (g *Gateway) intercepts(destination string) bool {
	return len(g.grant.SecretsFor(destination)) > 0 || len(g.grant.SecretsFor(g.named(destination, "localhost"))) > 0
}

// named returns the destination as the client knows it. Only localhost needs this: it shares its
// address with 127.0.0.1 or ::1, where any other name has one of its own.
func (g *Gateway) named(destination, claimed string) string {
	host, port, _ := net.SplitHostPort(destination)
	local := net.JoinHostPort("localhost", port)
	claimed = (&url.URL{Host: claimed}).Hostname()
	if (host == "127.0.0.1" || host == "::1") && strings.EqualFold(claimed, "localhost") && g.grant.Check(local) == nil {
		return local
	}
	return destination
}

// intercept hands TLS and HTTP to the HTTP server. Any other protocol, such as ssh to a host that
// has a token for its API, is tunnelled with no secret.
func (g *Gateway) intercept(connection net.Conn, destination string) {
	client := watch(connection)
	select {
	case <-client.spoke:
	case <-time.After(greetingWait):
		if server := g.awaitGreeting(client, destination); server != nil {
			join(client, server)
			return
		}
	}
	switch first := client.firstBytes(); {
	case len(first) == 0:
		_ = client.Close()
	case first[0] == tlsHandshakeRecord:
		g.openTLS(client, destination)
	case startsRequest(first):
		g.requests.give(&intercepted{client, "http", destination})
	default:
		g.tunnel(client, destination)
	}
}

// awaitGreeting returns a connection to the host if that speaks before the client does.
func (g *Gateway) awaitGreeting(client *watched, destination string) net.Conn {
	connection, err := g.dial(g.life, "tcp", destination)
	if err != nil {
		g.tell(client.RemoteAddr(), err)
		reset(client)
		return nil
	}
	server := watch(connection)
	select {
	case <-server.spoke:
		return server
	case <-client.spoke:
		_ = server.Close()
		return nil
	}
}

// startsRequest reports whether bytes begin with an HTTP method, or as much of one as they hold.
func startsRequest(first []byte) bool {
	method, _, _ := bytes.Cut(first, []byte(" "))
	return len(bytes.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")) == 0
}

func (g *Gateway) openTLS(client net.Conn, destination string) {
	secure := tls.Server(client, &tls.Config{
		NextProtos: []string{"http/1.1"}, SessionTicketsDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			host, _, _ := net.SplitHostPort(g.named(destination, hello.ServerName))
			return g.authority.issue(host)
		},
	})
	ctx, cancel := context.WithTimeout(g.life, idleTimeout)
	defer cancel()
	if err := secure.HandshakeContext(ctx); err != nil {
		g.tell(client.RemoteAddr(), fmt.Errorf(
			"%s has a secret, so a program must use HTTP/1.1 there, and trust %s: %w", destination, bundlePath, err))
		_ = client.Close()
		return
	}
	g.requests.give(&intercepted{secure, "https", destination})
}

// watched is a connection that tells when its first bytes have come, or it has ended.
type watched struct {
	net.Conn
	reader *bufio.Reader
	spoke  chan struct{}
}

func watch(connection net.Conn) *watched {
	w := &watched{Conn: connection, reader: bufio.NewReader(connection), spoke: make(chan struct{})}
	go func() {
		defer close(w.spoke)
		_, _ = w.reader.Peek(1) // a failure shows in the next read
	}()
	return w
}

func (w *watched) firstBytes() []byte {
	<-w.spoke
	first, _ := w.reader.Peek(w.reader.Buffered()) // these have been read already
	return first
}

func (w *watched) Read(p []byte) (int, error) {
	<-w.spoke
	return w.reader.Read(p)
}

func (w *watched) CloseWrite() error { return closeWrite(w.Conn) }
