package gateway

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// maxNames bounds the listeners that a grant of *.name can take. The least recently used name goes.
const maxNames = 128

var (
	nameServerAddress = netip.AddrPortFrom(proxyAddress.Addr(), 53)
	// namedRange holds the addresses that granted names resolve to.
	namedRange = netip.PrefixFrom(netip.AddrFrom4([4]byte{127, 78, 0, 0}), 16)
)

// names are the granted names that have been looked up. They belong to serveNames.
type names struct {
	// recent has the most recently used name last.
	recent []*name
	last   netip.Addr
}

// name has an address in the machine, with a listener on each of its ports.
type name struct {
	host      string
	address   netip.Addr
	listeners map[uint16]net.Listener
}

// serveNames answers every query itself. A name is looked up outside only when it is dialled.
func (g *Gateway) serveNames(questions net.PacketConn) {
	packet := make([]byte, 1500)
	for {
		n, client, err := questions.ReadFrom(packet)
		if err != nil {
			return
		}
		var query dnsmessage.Message
		if query.Unpack(packet[:n]) != nil || query.Response || len(query.Questions) != 1 {
			continue
		}
		if answer, err := g.answer(client, query).Pack(); err == nil {
			_, _ = questions.WriteTo(answer, client) // the client asks again
		}
	}
}

func (g *Gateway) answer(client net.Addr, query dnsmessage.Message) *dnsmessage.Message {
	reply := &dnsmessage.Message{
		Header: dnsmessage.Header{
			ID: query.ID, Response: true, RecursionDesired: query.RecursionDesired, RecursionAvailable: true,
		},
		Questions: query.Questions,
	}
	question := query.Questions[0]
	host := strings.TrimSuffix(strings.ToLower(question.Name.String()), ".")
	ports := g.grant.Ports(host)
	if len(ports) == 0 {
		reply.RCode = dnsmessage.RCodeNameError
		// Programs ask for other records, such as the name of an address, with no wish to connect.
		if question.Type == dnsmessage.TypeA || question.Type == dnsmessage.TypeAAAA {
			g.tell(client, fmt.Errorf("%s is not an allowed host: grant it with --allow-host %s", host, host))
		}
		return reply
	}
	if question.Type != dnsmessage.TypeA {
		return reply
	}
	named := g.names.use(host)
	if err := g.open(named, ports); err != nil {
		g.tell(client, err)
	}
	reply.Answers = []dnsmessage.Resource{{
		Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
		Body:   &dnsmessage.AResource{A: named.address.As4()},
	}}
	return reply
}

// open listens on the ports that a name still lacks. A server in the machine may be holding one.
func (g *Gateway) open(named *name, ports []uint16) error {
	var failure error
	for _, port := range ports {
		if named.listeners[port] != nil {
			continue
		}
		listener, err := g.forward(netip.AddrPortFrom(named.address, port), net.JoinHostPort(named.host, fmt.Sprint(port)))
		if err != nil {
			failure = err
			continue
		}
		named.listeners[port] = listener
	}
	return failure
}

// use returns a host's name, which becomes the most recently used.
func (n *names) use(host string) *name {
	if i := slices.IndexFunc(n.recent, func(known *name) bool { return known.host == host }); i >= 0 {
		known := n.recent[i]
		n.recent = append(slices.Delete(n.recent, i, i+1), known)
		return known
	}
	if len(n.recent) == maxNames {
		for _, listener := range n.recent[0].listeners {
			_ = listener.Close()
		}
		n.recent = slices.Delete(n.recent, 0, 1)
	}
	added := &name{host: host, address: n.freeAddress(), listeners: map[uint16]net.Listener{}}
	n.recent = append(n.recent, added)
	return added
}

// freeAddress goes round the whole range, since a program may remember an address that has been given up.
func (n *names) freeAddress() netip.Addr {
	for {
		n.last = n.last.Next()
		if !namedRange.Contains(n.last) {
			n.last = namedRange.Addr().Next()
		}
		if !slices.ContainsFunc(n.recent, func(known *name) bool { return known.address == n.last }) {
			return n.last
		}
	}
}
