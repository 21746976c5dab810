// Package network decides which hosts a script may reach and which secrets go there, and opens its connections.
package network

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
)

// attemptTimeout bounds the wait for an address that has others after it.
const attemptTimeout = 5 * time.Second

// Resolver finds the addresses of a name, as [net.Resolver] does.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Dialer connects to an address, as [net.Dialer] does.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Grant is the hosts named by --allow-host, and the secrets that they may be sent. It is a command.Network.
type Grant struct {
	// Resolver and Dialer start as the host's own. The Dialer is given only checked IP addresses,
	// so a name cannot change its meaning between the check and the connection.
	Resolver Resolver
	Dialer   Dialer

	rules   []rule
	secrets []boundSecret
}

// Refusal is the error for a connection that the grant does not cover. It names the flag that would.
type Refusal struct{ message string }

func (r *Refusal) Error() string { return r.message }

// Unwrap returns [command.ErrNotGranted].
func (r *Refusal) Unwrap() error { return command.ErrNotGranted }

// Allow returns the grant of the given hosts. Each is a name, *.name or an IP address, with an
// optional :port. With none, it refuses everything.
func Allow(hosts ...string) (*Grant, error) {
	grant := &Grant{Resolver: net.DefaultResolver, Dialer: &net.Dialer{}}
	for _, host := range hosts {
		parsed, err := parseRule(host)
		if err != nil {
			return nil, fmt.Errorf("--allow-host %q: %w", host, err)
		}
		grant.rules = append(grant.rules, parsed)
	}
	return grant, nil
}

// DialContext opens a TCP connection to host:port, or returns a [*Refusal]. A name that was not
// granted is not looked up, since a lookup would carry it off the machine.
func (g *Grant) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if !slices.Contains([]string{"tcp", "tcp4", "tcp6"}, network) {
		return nil, &Refusal{"--allow-host grants TCP connections only, not " + network}
	}
	host, port, err := split(address)
	if err != nil {
		return nil, err
	}
	addresses, err := g.resolve(ctx, "ip"+strings.TrimPrefix(network, "tcp"), host, port)
	if err != nil {
		return nil, err
	}
	for _, candidate := range addresses[:len(addresses)-1] {
		attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
		connection, err := g.Dialer.DialContext(attempt, network, candidate.String())
		cancel()
		if err == nil || ctx.Err() != nil {
			return connection, err
		}
	}
	return g.Dialer.DialContext(ctx, network, addresses[len(addresses)-1].String())
}

// IsEmpty reports whether no host is granted.
func (g *Grant) IsEmpty() bool { return len(g.rules) == 0 }

// Includes reports whether the grant covers all of a host that is written as for [Allow].
func (g *Grant) Includes(host string) bool {
	wanted, err := parseRule(host)
	return err == nil && slices.ContainsFunc(g.rules, func(r rule) bool { return r.includes(wanted) })
}

// Check returns the [*Refusal] for a HOST:PORT that is not granted. It looks nothing up, so
// DialContext may still refuse the address that a name resolves to.
func (g *Grant) Check(address string) error {
	host, port, err := split(address)
	if err == nil && !g.covers(host, port) {
		return notGranted(host, port)
	}
	return err
}

func notGranted(host string, port uint16) error {
	return &Refusal{fmt.Sprintf("%s is not an allowed host: grant it with --allow-host %s",
		host, net.JoinHostPort(host, fmt.Sprint(port)))}
}

// resolve returns the addresses of host that may be dialled: at least one, or an error.
func (g *Grant) resolve(ctx context.Context, family, host string, port uint16) ([]netip.AddrPort, error) {
	if !g.covers(host, port) {
		return nil, notGranted(host, port)
	}
	if literal, err := netip.ParseAddr(host); err == nil {
		return []netip.AddrPort{netip.AddrPortFrom(literal, port)}, nil
	}
	found, err := g.Resolver.LookupNetIP(ctx, family, host)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	var allowed []netip.AddrPort
	for _, address := range found {
		if address = address.Unmap(); isPublic(address) || g.covers(address.String(), port) {
			allowed = append(allowed, netip.AddrPortFrom(address, port))
		}
	}
	if len(allowed) == 0 {
		private := found[0].Unmap()
		return nil, &Refusal{fmt.Sprintf("%s resolves to the private address %s: grant that too with --allow-host %s",
			host, private, netip.AddrPortFrom(private, port))}
	}
	return allowed, nil
}

func (g *Grant) covers(host string, port uint16) bool {
	return slices.ContainsFunc(g.rules, func(r rule) bool { return r.covers(host, port) })
}
