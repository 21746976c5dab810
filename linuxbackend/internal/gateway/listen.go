package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"
)

const (
	// maxConnections bounds the descriptors that a machine can take from this process. More wait.
	maxConnections = 512
	// acceptPause is the wait after a failure, such as a lack of descriptors.
	acceptPause = 100 * time.Millisecond
)

// listen serves each connection to an address in the machine. It is serve's to close.
func (g *Gateway) listen(address netip.AddrPort, serve func(net.Conn)) (net.Listener, error) {
	listener, err := g.machine.Listen(address)
	if err != nil {
		return nil, err
	}
	go func() {
		defer context.AfterFunc(g.life, func() { _ = listener.Close() })()
		for {
			connection, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err != nil {
				time.Sleep(acceptPause)
				continue
			}
			g.admit(connection, serve)
		}
	}()
	return listener, nil
}

func (g *Gateway) admit(connection net.Conn, serve func(net.Conn)) {
	select {
	case g.places <- struct{}{}:
	case <-g.life.Done():
		_ = connection.Close()
		return
	}
	stop := context.AfterFunc(g.life, func() { _ = connection.Close() })
	go serve(&admitted{Conn: connection, release: sync.OnceFunc(func() {
		stop()
		<-g.places
	})})
}

// forward leads an address in the machine to a HOST:PORT outside it.
func (g *Gateway) forward(address netip.AddrPort, destination string) (net.Listener, error) {
	listener, err := g.listen(address, func(client net.Conn) {
		if g.intercepts(destination) {
			g.intercept(client, destination)
			return
		}
		g.tunnel(client, destination)
	})
	if err != nil {
		return nil, fmt.Errorf("%s can be reached only through $http_proxy: %w", destination, err)
	}
	return listener, nil
}

// admitted is a connection from the machine, which holds a place until it is closed.
type admitted struct {
	net.Conn
	release func()
}

func (c *admitted) Close() error {
	c.release()
	return c.Conn.Close()
}

func (c *admitted) CloseWrite() error { return closeWrite(c.Conn) }

// handoff is the listener of the gateway's one HTTP server.
type handoff struct {
	life        context.Context
	connections chan net.Conn
}

func (h *handoff) give(connection net.Conn) {
	select {
	case h.connections <- connection:
	case <-h.life.Done():
		_ = connection.Close()
	}
}

func (h *handoff) Accept() (net.Conn, error) {
	select {
	case connection := <-h.connections:
		return connection, nil
	case <-h.life.Done():
		return nil, net.ErrClosed
	}
}

func (h *handoff) Close() error { return nil }

func (h *handoff) Addr() net.Addr { return net.TCPAddrFromAddrPort(proxyAddress) }
