package server

import (
	"context"
	"errors"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs"
)

// ownHeaders starts the name of each header of this server's. None passes to or from a machine.
const ownHeaders = "Computerfs-"

// portHeader marks an answer as that of the server in the machine.
const portHeader = "Computerfs-Port"

// port is a port on the loopback of a workspace's machine.
type port int

func parsePort(text string) (port, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 || number > math.MaxUint16 {
		return 0, refusal(http.StatusBadRequest, "a port is a number from 1 to %d", math.MaxUint16)
	}
	return port(number), nil
}

func (p port) String() string { return strconv.Itoa(int(p)) }

// host is the name that the server on the port is asked by. Dev servers refuse most others.
func (p port) host() string { return "localhost:" + p.String() }

// isNamedBy reports whether a URL from the server on the port leads back to that server.
func (p port) isNamedBy(target *url.URL) bool {
	name := target.Hostname()
	address := net.ParseIP(name)
	local := strings.EqualFold(name, "localhost") || address.IsLoopback() || address.IsUnspecified()
	samePort := target.Port() == p.String() || target.Port() == "" && p == 80
	return target.Scheme == "http" && local && samePort
}

// dialPort connects to a port, through the workspace's owner if that is another server.
func (c *call) dialPort(target port) (net.Conn, error) {
	if c.server.config.Backend != computerfs.LinuxBackend {
		return nil, errNoLinux
	}
	c.tunnel = &tunnel{port: target}
	workspace, err := c.open()
	if errors.Is(err, errForwarded) {
		return c.tunnel.conn, nil
	}
	if err != nil {
		return nil, err
	}
	// What a port serves is provisional, as streamed output is.
	c.postponeCommit()
	c.endWithWorkspace()
	conn, err := workspace.DialPort(c.context(), int(target))
	if errors.Is(err, syscall.ECONNREFUSED) {
		return nil, &problem{status: http.StatusBadGateway, Code: "ECONNREFUSED",
			Message: "nothing is listening on port " + target.String() + " in the workspace"}
	}
	return conn, err
}

// portPolicy is what a way in lets a server in the machine see and say.
type portPolicy interface {
	editRequest(out *http.Request)
	editResponse(answered *http.Response)
}

// proxyPort passes the request to a port, as one for the given path and query.
func (c *call) proxyPort(target port, inner url.URL, policy portPolicy) error {
	conn, err := c.dialPort(target)
	if err != nil {
		return err
	}
	defer conn.Close()
	// Without this, the first byte of the answer would end the request's body.
	_ = http.NewResponseController(c.response).EnableFullDuplex() // HTTP/1 always has it
	inner.Scheme = "http"
	inner.Host = target.host()
	var failure error
	proxy := httputil.ReverseProxy{
		Transport: singleUse{c.context(), conn}, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL = &inner
			request.Out.Host = inner.Host
			deleteHeaders(request.Out.Header, ownHeaders)
			request.Out.Header.Del("Expect")
			policy.editRequest(request.Out)
		},
		ModifyResponse: func(answered *http.Response) error {
			deleteHeaders(answered.Header, ownHeaders)
			policy.editResponse(answered)
			answered.Header.Set(portHeader, target.String())
			return nil
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) { failure = err },
	}
	proxy.ServeHTTP(c.response, c.request)
	if _, known := errors.AsType[*problem](failure); known || failure == nil {
		return failure
	}
	return refusal(http.StatusBadGateway, "the server on port %s did not send an HTTP response: %v", target, failure)
}

// singleUse makes one request on a connection. With no pool, none can reach another workspace's port.
type singleUse struct {
	ctx  context.Context
	conn net.Conn
}

// RoundTrip replaces the proxy's context, whose trace would pass on 1xx answers with their headers unedited.
func (s singleUse) RoundTrip(request *http.Request) (*http.Response, error) {
	transport := http.Transport{
		DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: http.DefaultMaxHeaderBytes,
		DialContext: func(context.Context, string, string) (net.Conn, error) { return s.conn, nil },
	}
	return transport.RoundTrip(request.WithContext(s.ctx))
}

// deleteHeaders takes prefixes in their canonical case.
func deleteHeaders(header http.Header, prefixes ...string) {
	for name := range header {
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) {
				delete(header, name)
			}
		}
	}
}
