package server

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"

	"github.com/computerfs/computerfs/cmd/computerfsd/internal/replica"
	"github.com/computerfs/computerfs/cmd/internal/splice"
)

// tunnelProtocol is what a server upgrades to, for a bare connection to a port of a workspace that
// another owns. The first server speaks HTTP on it, so a request is never half sent to the wrong owner.
const tunnelProtocol = "computerfs-port"

// tunnel is a call's wish for a connection, which an owner may fulfil.
type tunnel struct {
	port port
	conn net.Conn
}

// bufferedConn is a connection that is read through the buffer in which HTTP may have left some of it.
type bufferedConn struct {
	net.Conn
	buffered io.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.buffered.Read(p) }

// openTunnel is [call.forward] for a port. The connection lasts while the call does, and the owner's lease.
func (c *call) openTunnel(owner *replica.OwnedError) (again bool, err error) {
	ctx, cancel := context.WithCancelCause(c.context())
	defer func() {
		if c.tunnel.conn == nil {
			cancel(nil)
		}
	}()
	go c.watchOwner(ctx, owner, cancel)
	var conn net.Conn
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) { conn = got.Conn },
	})
	target := &url.URL{Path: fmt.Sprintf("/v1/workspaces/%s/ports/%s/", c.name(), c.tunnel.port)}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, peerURL(owner.Address, target), nil)
	if err != nil {
		return true, err
	}
	token, err := c.server.tokens.forTunnel(c.caller)
	if err != nil {
		return false, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set(forwardedHeader, "1")
	request.Header.Set("Connection", "Upgrade")
	request.Header.Set("Upgrade", tunnelProtocol)
	answered, err := c.server.peers.RoundTrip(request)
	if err != nil {
		return true, fmt.Errorf("%w, which did not answer: %w", owner, err)
	}
	if answered.StatusCode == http.StatusSwitchingProtocols {
		c.tunnel.conn = bufferedConn{conn, answered.Body}
		context.AfterFunc(ctx, func() { _ = answered.Body.Close() })
		return false, errForwarded
	}
	defer answered.Body.Close()
	if answered.StatusCode == http.StatusMisdirectedRequest {
		return true, owner
	}
	refused := &problem{status: answered.StatusCode, Message: "the workspace's owner answered " + answered.Status}
	_ = json.NewDecoder(answered.Body).Decode(refused) // a proxy's answer is not JSON
	return false, refused
}

// serveTunnel is the owner's side.
func (c *call) serveTunnel(target port) error {
	inner, err := c.dialPort(target)
	if err != nil {
		return err
	}
	defer inner.Close()
	outer, buffer, err := c.Hijack()
	if err != nil {
		return err
	}
	defer outer.Close()
	_, err = io.WriteString(outer,
		"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: "+tunnelProtocol+"\r\n\r\n")
	if err != nil {
		return err
	}
	// The other server never closes one way alone, so neither side is offered CloseWrite.
	splice.Join(c.context(), bufferedConn{outer, buffer}, struct{ net.Conn }{inner})
	return nil
}
