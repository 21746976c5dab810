package network

import (
	"net/netip"
	"slices"
)

const (
	httpPort  = 80
	httpsPort = 443
)

// Ports returns the ports on which a host is granted and is likely to be called, for a caller that
// must listen on each. For a grant of any port, those are 80, 443, the ports of the host's secrets,
// and those of the granted addresses, since it may resolve to one.
func (g *Grant) Ports(host string) []uint16 {
	host = canonical(host)
	ports := []uint16{httpPort, httpsPort}
	for _, r := range g.rules {
		if r.covers(host, r.port) || isAddress(r.host) {
			ports = append(ports, r.port)
		}
	}
	for _, bound := range g.secrets {
		if bound.hosts.covers(host, bound.hosts.port) {
			ports = append(ports, bound.hosts.port)
		}
	}
	ports = slices.DeleteFunc(ports, func(port uint16) bool { return port == 0 || !g.covers(host, port) })
	slices.Sort(ports)
	return slices.Compact(ports)
}

// Addresses returns what is granted as an IP address. Port 0 stands for any.
func (g *Grant) Addresses() []netip.AddrPort {
	var granted []netip.AddrPort
	for _, r := range g.rules {
		if address, err := netip.ParseAddr(r.host); err == nil {
			granted = append(granted, netip.AddrPortFrom(address, r.port))
		}
	}
	return granted
}
