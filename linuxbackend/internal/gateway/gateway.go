// Package gateway is a machine's only way out. It runs on the host, listens inside the machine, and
// opens connections through the same network.Grant as the embedded curl.
//
// A program comes to it in one of three ways:
//
//   - By the proxy variables, with CONNECT or a plain request (proxy.go).
//   - By a granted name, which resolves to an address of its own in the machine (dns.go).
//   - By a granted address, which has a listener in the machine (addresses.go).
//
// Each gives a connection and the HOST:PORT that it is for. Its bytes are passed on unread
// (tunnel.go), unless that host has a secret. Then the gateway ends the TLS itself, with a
// certificate that the machine trusts (intercept.go, authority.go), and sends each request on with
// the secret in place of its stand-in (relay.go).
//
// Nothing in the machine is trusted. The settings that it is given (settings.go) only help programs
// find the gateway: what holds them in is that the machine has no route.
package gateway

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/computerfs/computerfs/internal/host/network"
)

// A connection that stays silent for idleTimeout gives up its place among maxConnections.
const idleTimeout = 2 * time.Minute

// Machine is what the gateway needs of the machine that it serves.
type Machine interface {
	// Listen and ListenPacket open a TCP or UDP socket inside the machine, on any address.
	Listen(address netip.AddrPort) (net.Listener, error)
	ListenPacket(address netip.AddrPort) (net.PacketConn, error)
	// Flush commits what the machine's programs have written. It is called before any byte leaves.
	Flush() error
	// Tell shows a line to the user of the program whose socket has the given address, which is
	// still open.
	Tell(from net.Addr, line string)
}

// Gateway serves one run of a machine.
type Gateway struct {
	grant *network.Grant
	// authority is nil if no host has a secret.
	authority *authority
	settings  Settings

	machine Machine
	// life ends at Close, and every socket with it.
	life      context.Context
	end       context.CancelFunc
	places    chan struct{}
	requests  *handoff
	transport *http.Transport
	names     names

	// mutex guards addresses, which holds the listeners of the granted addresses.
	mutex     sync.Mutex
	addresses map[netip.AddrPort]net.Listener
}

// New returns a gateway that has its [Gateway.Settings], and does not listen yet.
func New(grant *network.Grant) (*Gateway, error) {
	g := &Gateway{
		grant:     grant,
		places:    make(chan struct{}, maxConnections),
		addresses: map[netip.AddrPort]net.Listener{},
	}
	if grant.HasSecrets() {
		authority, err := newAuthority()
		if err != nil {
			return nil, err
		}
		g.authority = authority
	}
	g.settings = newSettings(grant, g.authority)
	g.life, g.end = context.WithCancel(context.Background())
	g.requests = &handoff{life: g.life, connections: make(chan net.Conn)}
	g.transport = &http.Transport{
		DialContext: g.dial, DisableCompression: true,
		MaxIdleConns: 64, MaxIdleConnsPerHost: 16, IdleConnTimeout: idleTimeout, TLSHandshakeTimeout: idleTimeout,
	}
	return g, nil
}

// Start opens the proxy and the name server. The caller must Close, even after an error.
func (g *Gateway) Start(machine Machine) error {
	g.machine = machine
	server := &http.Server{
		Handler: http.HandlerFunc(g.serveHTTP), ErrorLog: silentLog(),
		ReadHeaderTimeout: idleTimeout, IdleTimeout: idleTimeout, DisableGeneralOptionsHandler: true,
		BaseContext: func(net.Listener) context.Context { return g.life },
		ConnContext: withDestination,
	}
	go func() { _ = server.Serve(g.requests) }() // it ends only with the gateway
	if _, err := g.listen(proxyAddress, g.requests.give); err != nil {
		return err
	}
	questions, err := machine.ListenPacket(nameServerAddress)
	if err != nil {
		return err
	}
	context.AfterFunc(g.life, func() { _ = questions.Close() })
	go g.serveNames(questions)
	return nil
}

// Close ends every listener and connection.
func (g *Gateway) Close() {
	g.end()
	g.transport.CloseIdleConnections()
}

// tell reports a failure that the program is likely to hide, or to describe in its own words.
func (g *Gateway) tell(from net.Addr, err error) {
	if g.life.Err() == nil && !errors.Is(err, context.Canceled) {
		g.machine.Tell(from, describe(err))
	}
}

// describe returns one printable line. An error may hold a name that a program made up.
func describe(err error) string {
	return "computerfs: " + strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, err.Error())
}

// silentLog keeps package net/http from writing a response's bytes to the operator's log.
func silentLog() *log.Logger { return log.New(io.Discard, "", 0) }
