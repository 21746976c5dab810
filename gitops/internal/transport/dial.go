package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// dialer opens every connection of one transfer.
type dialer struct {
	git *repo.Session
	// typed is the address of a repository that the operator means, which needs no grant.
	typed string
	// swapped says that the operator meant another repository of the same host. Even if that host is
	// granted, the operator's token and key are not spent on this one.
	swapped bool
	hint    string
}

func newDialer(git *repo.Session, location *url.URL, endpoint Endpoint) dialer {
	d := dialer{git: git, hint: endpoint.Hint}
	for _, text := range endpoint.Intended {
		if IsPath(text) {
			continue
		}
		typed, err := parseLocation(text)
		if err != nil {
			continue
		}
		if stands(location, typed) {
			return dialer{git: git, typed: addressOf(location)}
		}
		if isWebForm(location, typed) {
			// It is the same repository, but at an address that needs a grant.
			continue
		}
		isOtherServer := location.Scheme == typed.Scheme && !strings.EqualFold(addressOf(location), addressOf(typed))
		d.swapped = d.swapped || strings.EqualFold(location.Hostname(), typed.Hostname()) && !isOtherServer
	}
	return d
}

func (d dialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if d.typed != "" && address == d.typed {
		return d.git.Defaults.Operator.Network.DialContext(ctx, network, address)
	}
	if d.git.Network == nil {
		return nil, d.explain(fmt.Errorf("there is no network access: grant it with --allow-host %s", address))
	}
	conn, err := d.git.Network.DialContext(ctx, network, address)
	if errors.Is(err, command.ErrNotGranted) {
		return nil, d.explain(err)
	}
	return conn, err
}

// explain tells the operator why a call of their own was refused.
func (d dialer) explain(refusal error) error {
	if d.hint == "" {
		return refusal
	}
	return fmt.Errorf("%w\n%s", refusal, d.hint)
}
