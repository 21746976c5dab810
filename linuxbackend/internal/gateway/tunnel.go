package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/computerfs/computerfs/command"
)

// dial opens every connection that leaves the machine.
func (g *Gateway) dial(ctx context.Context, _, destination string) (net.Conn, error) {
	// The host sees the connection itself, and a name server the lookup.
	if err := g.machine.Flush(); err != nil {
		return nil, err
	}
	connection, err := g.grant.DialContext(ctx, "tcp", destination)
	if errors.Is(err, command.ErrNotGranted) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", destination, err)
	}
	stop := context.AfterFunc(g.life, func() { _ = connection.Close() })
	return &outbound{Conn: connection, machine: g.machine, stop: stop}, nil
}

// outbound is a connection to a host. Whoever reads from it can count on what was written to the
// workspace before.
type outbound struct {
	net.Conn
	machine Machine
	stop    func() bool
}

func (c *outbound) Write(p []byte) (int, error) {
	if err := c.machine.Flush(); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func (c *outbound) CloseWrite() error {
	if err := c.machine.Flush(); err != nil {
		return err
	}
	return closeWrite(c.Conn)
}

func (c *outbound) Close() error {
	c.stop()
	return c.Conn.Close()
}

// tunnel joins a client to a host, and closes both.
func (g *Gateway) tunnel(client net.Conn, destination string) {
	server, err := g.dial(g.life, "tcp", destination)
	if err != nil {
		g.tell(client.RemoteAddr(), err)
		reset(client)
		return
	}
	join(client, server)
}

// join copies both ways until both have ended, or either fails.
func join(client, server net.Conn) {
	defer client.Close()
	defer server.Close()
	var sending sync.WaitGroup
	sending.Go(func() {
		// A host may answer and hang up before it has read everything. That answer is still wanted.
		_, _ = io.Copy(server, client)
		_ = closeWrite(server)
		_, _ = io.Copy(io.Discard, client)
	})
	if _, err := io.Copy(client, server); err != nil {
		reset(client)
		_ = server.Close()
	}
	_ = closeWrite(client)
	sending.Wait()
}

func closeWrite(connection net.Conn) error {
	if half, ok := connection.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return connection.Close()
}

// reset closes a client's connection so that it sees a failure, and not the end of the data.
func reset(client net.Conn) {
	switch c := client.(type) {
	case *watched:
		reset(c.Conn)
	case *hijacked:
		reset(c.Conn)
	case *admitted:
		reset(c.Conn)
	case *net.TCPConn:
		_ = c.SetLinger(0)
	}
	_ = client.Close()
}
