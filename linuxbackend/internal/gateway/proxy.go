package gateway

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"

	"github.com/computerfs/computerfs/command"
)

// proxyAddress has a port that no dev server wants, since one that listens on every address could
// not have it. It never changes, as a session keeps its variables when the machine starts again.
var proxyAddress = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 77, 0, 1}), 877)

// serveHTTP answers the proxy's requests, and those on intercepted connections.
func (g *Gateway) serveHTTP(w http.ResponseWriter, request *http.Request) {
	if opened, ok := request.Context().Value(interceptedKey{}).(*intercepted); ok {
		g.relay(w, request, opened.scheme, g.named(opened.destination, request.Host))
		return
	}
	location := request.URL
	switch {
	case request.Method == http.MethodConnect:
		g.connect(w, request)
	case location.Scheme == "http":
		g.relay(w, request, "http", net.JoinHostPort(location.Hostname(), cmp.Or(location.Port(), "80")))
	case location.Scheme == "https":
		g.relay(w, request, "https", net.JoinHostPort(location.Hostname(), cmp.Or(location.Port(), "443")))
	default:
		http.Error(w, "computerfs: this proxy takes CONNECT, and http and https URLs", http.StatusBadRequest)
	}
}

func (g *Gateway) connect(w http.ResponseWriter, request *http.Request) {
	const established = "HTTP/1.1 200 Connection established\r\n\r\n"
	connection, streams, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	early, _ := streams.Peek(streams.Reader.Buffered()) // these have been read already
	client := &hijacked{connection, io.MultiReader(bytes.NewReader(early), connection)}
	destination := request.URL.Host
	if g.grant.Check(destination) == nil && g.intercepts(destination) {
		_, _ = io.WriteString(client, established) // a failure shows in the next read
		g.intercept(client, destination)
		return
	}
	server, err := g.dial(g.life, "tcp", destination)
	if err != nil {
		g.tell(client.RemoteAddr(), err)
		// Of a failed CONNECT, most programs show the status line at most.
		fmt.Fprintf(client, "HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", statusOf(err), describe(err))
		_ = client.Close()
		return
	}
	_, _ = io.WriteString(client, established)
	join(client, server)
}

// hijacked is the connection of a CONNECT, with what the HTTP server had read ahead.
type hijacked struct {
	net.Conn
	reader io.Reader
}

func (c *hijacked) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c *hijacked) CloseWrite() error { return closeWrite(c.Conn) }

func statusOf(err error) int {
	if errors.Is(err, command.ErrNotGranted) {
		return http.StatusForbidden
	}
	return http.StatusBadGateway
}
