package gateway

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// Refresh gives each granted address its listeners in the machine. It is called before each call,
// since the host's own servers come and go. It returns a line for each that cannot be had.
func (g *Gateway) Refresh() (failures []string) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	wanted := g.grantedAddresses()
	for address, listener := range g.addresses {
		if wanted[address] != "" {
			continue
		}
		if listener != nil {
			_ = listener.Close()
		}
		delete(g.addresses, address)
	}
	for address, destination := range wanted {
		listener, tried := g.addresses[address]
		if listener != nil {
			continue
		}
		listener, err := g.forward(address, destination)
		g.addresses[address] = listener
		if err != nil && !tried {
			failures = append(failures, describe(err))
		}
	}
	return failures
}

// grantedAddresses maps each address that needs a listener to the HOST:PORT that it leads to.
func (g *Gateway) grantedAddresses() map[netip.AddrPort]string {
	wanted := map[netip.AddrPort]string{}
	for _, granted := range g.grant.Addresses() {
		for _, port := range g.portsOf(granted) {
			address := netip.AddrPortFrom(granted.Addr(), port)
			wanted[address] = address.String()
		}
	}
	// No program asks the name server for localhost. If the name is granted on some ports and its
	// address is not, a listener is the only way to say what is missing.
	if g.grant.Check("localhost:1") != nil {
		for _, port := range g.grant.Ports("localhost") {
			address := netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port)
			if wanted[address] == "" {
				wanted[address] = net.JoinHostPort("localhost", fmt.Sprint(port))
			}
		}
	}
	return wanted
}

func (g *Gateway) portsOf(granted netip.AddrPort) []uint16 {
	switch {
	case granted.Port() != 0:
		return []uint16{granted.Port()}
	case granted.Addr().IsLoopback():
		// To take every port would leave the machine's own servers none.
		return listeningPorts(granted.Addr())
	}
	return g.grant.Ports(granted.Addr().String())
}

// listeningPorts returns the ports on which the host has a server at an address.
func listeningPorts(address netip.Addr) []uint16 {
	const listening = "0A"
	var ports []uint16
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table) // a host without IPv6 has no second table
		for line := range strings.Lines(string(text)) {
			fields := strings.Fields(line)
			if len(fields) < 4 || fields[3] != listening {
				continue
			}
			local := ParseProcAddress(fields[1])
			if local.Addr() == address || local.Addr().IsUnspecified() {
				ports = append(ports, local.Port())
			}
		}
	}
	return ports
}

// ParseProcAddress reads an address as the tables in /proc/net have it. Other text gives the zero value.
func ParseProcAddress(text string) netip.AddrPort {
	words, portText, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(words)
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}
