package gateway

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/host/network"
)

const secretValue = "real-value-0123456789"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture stands for the machine, and for the world outside it. Each address in the machine is
// really a free port on loopback, and every granted host is one server of the test's.
type fixture struct {
	gateway *Gateway
	outside string

	mutex      sync.Mutex
	listeners  map[netip.AddrPort]string
	nameServer string
	// events lists what left the machine or was told, in order.
	events []string
}

// start serves a grant, whose entries are hosts to allow, or @HOST for the host of the secret TOKEN.
func start(t *testing.T, outside net.Listener, entries ...string) *fixture {
	f := &fixture{outside: outside.Addr().String(), listeners: map[netip.AddrPort]string{}}
	isSecret := func(entry string) bool { return entry[0] == '@' }
	grant := must(network.Allow(slices.DeleteFunc(slices.Clone(entries), isSecret)...))
	for _, entry := range entries {
		if isSecret(entry) {
			must(0, grant.AddSecret("TOKEN", secretValue, entry[1:]))
		}
	}
	grant.Resolver = f
	grant.Dialer = f
	f.gateway = must(New(grant))
	t.Cleanup(f.gateway.Close)
	must(0, f.gateway.Start(f))
	if failures := f.gateway.Refresh(); failures != nil {
		t.Fatal(failures)
	}
	return f
}

func serve(t *testing.T, handler http.HandlerFunc) net.Listener {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener
}

// serveTLS has a certificate for example.com, its subdomains and 127.0.0.1.
func serveTLS(t *testing.T, handler http.HandlerFunc) (net.Listener, *x509.CertPool) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = silentLog()
	server.StartTLS()
	t.Cleanup(server.Close)
	authorities := x509.NewCertPool()
	authorities.AddCert(server.Certificate())
	return server.Listener, authorities
}

func (f *fixture) note(event string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.events = append(f.events, event)
}

// take returns the events since it was last called.
func (f *fixture) take() string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	events := strings.Join(f.events, "\n")
	f.events = nil
	return events
}

func (f *fixture) Listen(address netip.AddrPort) (net.Listener, error) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.listeners[address] = listener.Addr().String()
	return forgetting{listener, func() {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		delete(f.listeners, address)
	}}, nil
}

// forgetting leaves the fixture's table before its port is free for anyone else.
type forgetting struct {
	net.Listener
	forget func()
}

func (l forgetting) Close() error {
	l.forget()
	return l.Listener.Close()
}

func (f *fixture) listening(address string) (real string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.listeners[netip.MustParseAddrPort(address)]
}

func (f *fixture) ListenPacket(netip.AddrPort) (net.PacketConn, error) {
	socket := must(net.ListenPacket("udp", "127.0.0.1:0"))
	f.nameServer = socket.LocalAddr().String()
	return socket, nil
}

func (f *fixture) Flush() error {
	f.note("flush")
	return nil
}

func (f *fixture) Tell(_ net.Addr, line string) { f.note(line) }

func (f *fixture) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	f.note("lookup " + host)
	if host == "localhost" || strings.HasPrefix(host, "private.") {
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}
	return []netip.Addr{netip.MustParseAddr("203.0.113.1")}, nil
}

func (f *fixture) DialContext(_ context.Context, _, address string) (net.Conn, error) {
	f.note("dial " + address)
	return net.Dial("tcp", f.outside)
}

// dialInside connects as a program in the machine would.
func (f *fixture) dialInside(ctx context.Context, _, address string) (net.Conn, error) {
	host, port, _ := net.SplitHostPort(address)
	resolver := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", f.nameServer)
	}}
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if net.ParseIP(host) == nil {
		found, err := resolver.LookupHost(ctx, host+".")
		if err != nil {
			return nil, err
		}
		host = found[0]
	}
	real := f.listening(net.JoinHostPort(host, port))
	if real == "" {
		return nil, syscall.ECONNREFUSED
	}
	return net.Dial("tcp", real)
}

// client trusts the given authorities, or with none, the machine's.
func (f *fixture) client(proxied bool, authorities *x509.CertPool) *http.Client {
	if authorities == nil {
		authorities = x509.NewCertPool()
		authorities.AppendCertsFromPEM(f.gateway.Settings().Files[addedPath])
	}
	transport := &http.Transport{
		DialContext: f.dialInside, TLSClientConfig: &tls.Config{RootCAs: authorities}, DisableKeepAlives: true,
	}
	if proxied {
		transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: proxyAddress.String()})
	}
	return &http.Client{Transport: transport}
}

// fetch returns a response's status, headers, body and trailers, or the error.
func fetch(client *http.Client, location string, headers ...string) string {
	request := must(http.NewRequest(http.MethodGet, location, nil))
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprintln(response.Status, response.Header, string(body), response.Trailer, err)
}

func bothWays(t *testing.T, test func(t *testing.T, proxied bool)) {
	t.Run("proxied", func(t *testing.T) { test(t, true) })
	t.Run("direct", func(t *testing.T) { test(t, false) })
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in %q", part, text)
		}
	}
}

func wantNotIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("want no %q in %q", part, text)
		}
	}
}
