package network

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// rule is one value of --allow-host.
type rule struct {
	host       string // in canonical form
	subdomains bool   // the names below host, and not host itself
	port       uint16 // 0 for any
}

func parseRule(text string) (rule, error) {
	var parsed rule
	if strings.Contains(text, "/") {
		return parsed, errors.New("give a host, with no scheme or path")
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host = text
		if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
			host = text[1 : len(text)-1]
		}
	} else if parsed.port, err = parsePort(port); err != nil {
		return parsed, err
	}
	host, parsed.subdomains = strings.CutPrefix(host, "*.")
	parsed.host = canonical(host)
	if isName(parsed.host) || isAddress(parsed.host) && !parsed.subdomains {
		return parsed, nil
	}
	return parsed, errors.New("want a name, *.name or an IP address, with an optional :port")
}

func (r rule) covers(host string, port uint16) bool {
	if r.port != 0 && r.port != port {
		return false
	}
	if r.subdomains {
		return isName(host) && strings.HasSuffix(host, "."+r.host)
	}
	return host == r.host
}

// includes reports whether r covers all that another does.
func (r rule) includes(other rule) bool {
	if !other.subdomains {
		return r.covers(other.host, other.port)
	}
	return r.subdomains && r.covers("any."+other.host, other.port)
}

// split returns the canonical host of a HOST:PORT, and its port.
func split(address string) (host string, port uint16, err error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, err
	}
	port, err = parsePort(portText)
	return canonical(host), port, err
}

func parsePort(text string) (uint16, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, fmt.Errorf("the port %q is not a number from 1 to 65535", text)
	}
	return uint16(port), nil
}

// canonical gives each host one spelling.
func canonical(host string) string {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().String()
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

func isAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// isName reports whether host is a DNS name in lower case. One that ends in a number is not:
// resolvers read it as an address.
func isName(host string) bool {
	last := ""
	for last = range strings.SplitSeq(host, ".") {
		if last == "" || strings.Trim(last, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	return strings.Trim(last, "0123456789") != ""
}
