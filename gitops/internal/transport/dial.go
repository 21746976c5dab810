package transport

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// dialer opens every connection of one transfer.
type dialer struct {
	git *repo.Session
	// named is the address that the command or its remote names, which an operator's call may reach.
	named string
}

func newDialer(git *repo.Session, location *url.URL, given string) dialer {
	// A script can write url.*.insteadOf, which must not take an operator's call to another host.
	_, rest, hasScheme := strings.Cut(Anonymous(given), "://")
	if !hasScheme {
		host, _, _ := strings.Cut(given[strings.IndexByte(given, '@')+1:], ":")
		rest = host
	}
	if host, _, _ := strings.Cut(rest, "/"); host != location.Host {
		return dialer{git: git}
	}
	return dialer{git: git, named: addressOf(location)}
}

func addressOf(location *url.URL) string {
	usual := map[string]string{"http": "80", "https": "443", "git": "9418"}[location.Scheme]
	return net.JoinHostPort(location.Hostname(), cmp.Or(location.Port(), usual))
}

func (d dialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if direct := d.git.Defaults.Direct; direct != nil && address == d.named {
		return direct.DialContext(ctx, network, address)
	}
	if d.git.Network == nil {
		return nil, fmt.Errorf("there is no network access: grant it with --allow-host %s", address)
	}
	return d.git.Network.DialContext(ctx, network, address)
}
