package network

import (
	"net/netip"
	"slices"
)

// reserved lists the ranges, beyond those that package netip knows, that are not the internet.
var reserved = []string{
	"0.0.0.0/8",      // this network
	"100.64.0.0/10",  // carrier NAT, and many VPNs
	"192.0.0.0/24",   // protocol assignments
	"198.18.0.0/15",  // benchmarking
	"240.0.0.0/4",    // future use
	"::/96",          // IPv4-compatible
	"64:ff9b:1::/48", // local translation to IPv4
	"2001::/32",      // Teredo
	"fec0::/10",      // site-local
}

// isPublic reports whether an address is outside the machine and its own networks.
func isPublic(address netip.Addr) bool {
	address = address.WithZone("")
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	// NAT64 and 6to4 addresses stand for the IPv4 address that they hold.
	bytes := address.As16()
	switch {
	case within("64:ff9b::/96"):
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	case within("2002::/16"):
		address = netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() && !slices.ContainsFunc(reserved, within)
}
