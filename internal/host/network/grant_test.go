package network_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/host/network"
)

var errUnreachable = errors.New("unreachable")

// fakeNetwork resolves every name to the same addresses, and connects to nothing.
type fakeNetwork struct {
	addresses      string
	asked, dialled []string
}

func (f *fakeNetwork) LookupNetIP(_ context.Context, _, host string) (found []netip.Addr, _ error) {
	f.asked = append(f.asked, host)
	for address := range strings.FieldsSeq(f.addresses) {
		found = append(found, netip.MustParseAddr(address))
	}
	return found, nil
}

func (f *fakeNetwork) DialContext(_ context.Context, _, address string) (net.Conn, error) {
	f.dialled = append(f.dialled, address)
	return nil, errUnreachable
}

func dial(t *testing.T, hosts, resolvesTo, target string) (*fakeNetwork, error) {
	t.Helper()
	grant, err := network.Allow(strings.Fields(hosts)...)
	if err != nil {
		t.Fatal(err)
	}
	fake := &fakeNetwork{addresses: resolvesTo}
	grant.Resolver, grant.Dialer = fake, fake
	_, err = grant.DialContext(t.Context(), "tcp", target)
	return fake, err
}

func TestOnlyGrantedHostsAreDialled(t *testing.T) {
	for _, c := range []struct{ hosts, resolvesTo, target, dialled string }{
		{"", "192.0.2.1", "a.test:80", ""},
		{"a.test", "192.0.2.1", "a.test:80", "192.0.2.1:80"},
		{"A.test.", "192.0.2.1 2001:db8::1", "a.TEST.:1", "192.0.2.1:1 [2001:db8::1]:1"},
		{"a.test", "192.0.2.1", "b.a.test:80", ""},
		{"a.test", "192.0.2.1", "192.0.2.1:80", ""},
		{"a.test:443", "192.0.2.1", "a.test:443", "192.0.2.1:443"},
		{"a.test:443", "192.0.2.1", "a.test:80", ""},
		{"*.a.test", "192.0.2.1", "c.b.a.test:80", "192.0.2.1:80"},
		{"*.a.test", "192.0.2.1", "a.test:80", ""},
		{"*.a.test", "192.0.2.1", "bada.test:80", ""},
		{"*.a.test", "192.0.2.1", "[::1%.a.test]:80", ""},
		{"127.0.0.1:81", "", "127.0.0.1:81", "127.0.0.1:81"},
		{"127.0.0.1:81", "", "[::ffff:127.0.0.1]:81", "127.0.0.1:81"},
		{"127.0.0.1:81", "", "127.0.0.1:82", ""},
		{"::1", "", "[0::1]:80", "[::1]:80"},
		{"[::1]", "", "[::1]:80", "[::1]:80"},
		{"a.test", "10.0.0.1 192.0.2.1", "a.test:80", "192.0.2.1:80"},
		{"a.test 10.0.0.1", "10.0.0.2 10.0.0.1", "a.test:80", "10.0.0.1:80"},
		{"a.test 10.0.0.1:81", "10.0.0.1", "a.test:80", ""},
	} {
		fake, err := dial(t, c.hosts, c.resolvesTo, c.target)
		if !slices.Equal(fake.dialled, strings.Fields(c.dialled)) {
			t.Errorf("%+v: dialled %q", c, fake.dialled)
		}
		if refused := errors.Is(err, command.ErrNotGranted) && strings.Contains(err.Error(), "--allow-host"); refused != (c.dialled == "") {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestNameOfPrivateAddressIsRefused(t *testing.T) {
	for address := range strings.FieldsSeq(`127.0.0.1 0.0.0.0 0.1.2.3 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1
		100.64.0.1 224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 fe80::1%eth0 fd00::1 64:ff9b::a00:1 2002:a00:1::`) {
		if fake, err := dial(t, "a.test", address, "a.test:80"); !errors.Is(err, command.ErrNotGranted) || fake.dialled != nil {
			t.Errorf("%s: %v, dialled %q", address, err, fake.dialled)
		}
	}
}

func TestRefusedNameIsNotLookedUp(t *testing.T) {
	if fake, _ := dial(t, "a.test", "192.0.2.1", "secret.b.test:80"); fake.asked != nil {
		t.Errorf("looked up %q", fake.asked)
	}
}

func TestBadGrantNamesTheFlag(t *testing.T) {
	for _, host := range []string{"", "*", "*.", "a.*.test", "https://a.test", "a.test:0", "a.test:http", "a.test:",
		"*.1.2.3.4", "127.1", "a b", "a..test", "10.0.0.0/8"} {
		if _, err := network.Allow(host); err == nil || !strings.Contains(err.Error(), "--allow-host") {
			t.Errorf("%q: %v", host, err)
		}
	}
}

func FuzzGrantCoversNoOtherHost(f *testing.F) {
	for _, seed := range []string{"a.test", "*.a.test:80", "[::1]:80"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, host string) {
		grant, err := network.Allow(host)
		if err != nil || strings.Contains(strings.ToLower(host), "unrelated") {
			return
		}
		fake := &fakeNetwork{addresses: "192.0.2.1"}
		grant.Resolver, grant.Dialer = fake, fake
		if _, err := grant.DialContext(t.Context(), "tcp", "unrelated:80"); !errors.Is(err, command.ErrNotGranted) {
			t.Errorf("%q: %v", host, err)
		}
	})
}
