package network

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/secret"
)

// boundSecret is a secret and the hosts that may be sent it.
type boundSecret struct {
	secret.Secret
	hosts rule
	// variable is empty for a git credential.
	variable string
}

// AddSecret lets the value of a variable be sent to a host, which is written as for [Allow].
// It grants no connection. No error repeats the value.
func (g *Grant) AddSecret(name, value, host string) error {
	if !isVariable(name) {
		return errors.New("the name must be that of a variable")
	}
	hosts, err := parseRule(host)
	if err != nil {
		return err
	}
	switch {
	case len(value) < secret.MinLength:
		return errors.New("the value is too short to be recognised, and masked, if the host sends it back")
	case !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl):
		return errors.New("the value holds a line break, or another byte that a header cannot")
	}
	g.secrets = append(g.secrets, boundSecret{
		Secret: secret.Secret{
			Name: "the secret " + name, StandIn: secret.StandIn(name), Value: value,
			Unverified: hosts.port != httpsPort && (hosts.port != 0 || isLoopback(hosts.host)),
		},
		hosts: hosts, variable: name,
	})
	return nil
}

// AddGitCredential lets native git log in to a host. With no port, that is by https on its own port.
// A host that no URL could have is passed over, since the embedded git never matches it either.
func (g *Grant) AddGitCredential(host, user, password string) {
	hosts, err := parseRule(host)
	if err != nil || hosts.subdomains {
		return
	}
	if hosts.port == 0 {
		hosts.port = httpsPort
	}
	g.secrets = append(g.secrets, boundSecret{
		Secret: secret.Secret{
			Name: "the git credential", StandIn: secret.GitUser + ":" + secret.GitPassword, Value: user + ":" + password,
			Git: true, Unverified: hosts.port != httpsPort,
		},
		hosts: hosts,
	})
}

// SecretsFor makes a Grant a [secret.Keeper].
func (g *Grant) SecretsFor(address string) []secret.Secret {
	host, port, err := split(address)
	if err != nil {
		return nil
	}
	var found []secret.Secret
	for _, bound := range g.secrets {
		if bound.hosts.covers(host, port) {
			found = append(found, bound.Secret)
		}
	}
	return found
}

// StandIns returns the NAME=value pairs that scripts get in place of the secrets.
func (g *Grant) StandIns() []string {
	var environ []string
	for _, bound := range g.secrets {
		if bound.variable != "" {
			environ = append(environ, bound.variable+"="+bound.StandIn)
		}
	}
	return environ
}

// HasSecrets reports whether any host has a secret or a git credential.
func (g *Grant) HasSecrets() bool { return len(g.secrets) > 0 }

// GitOrigins returns each SCHEME://HOST:PORT that may be sent a git credential.
func (g *Grant) GitOrigins() []string {
	var origins []string
	for _, bound := range g.secrets {
		address := net.JoinHostPort(bound.hosts.host, fmt.Sprint(bound.hosts.port))
		if bound.Git {
			origins = append(origins, "https://"+address)
		}
		if bound.Git && bound.Unverified {
			origins = append(origins, "http://"+address)
		}
	}
	return origins
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

func isVariable(name string) bool {
	const digits = "0123456789"
	const letters = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return name != "" && strings.Trim(name, letters+digits) == "" && !strings.Contains(digits, name[:1])
}
