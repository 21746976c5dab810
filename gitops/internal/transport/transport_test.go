package transport

import (
	"net/url"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/gitops/internal/refs"
)

func TestOnlyHTTPSOnItsOwnPortAsksForABareName(t *testing.T) {
	for given, want := range map[string]string{
		"https://Example.com/a": "example.com", "https://example.com:443/a": "example.com",
		"https://example.com:8443/a": "example.com:8443",
		"http://example.com/a":       "example.com:80", "http://example.com:443/a": "example.com:443",
	} {
		if location, _ := url.Parse(given); credentialHost(location) != want {
			t.Errorf("%s: got %s, want %s", given, credentialHost(location), want)
		}
	}
}

func FuzzGreeting(f *testing.F) {
	for _, name := range []string{"HEAD\x00symref=HEAD:refs/heads/main ofs-delta", "refs/../../config", "refs/tags/v^{}"} {
		var greeting message
		greeting.addf("%s %s\n", strings.Repeat("a", 40), name)
		f.Add(string(greeting) + flush)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		lines, _ := newPackets(strings.NewReader(stream)).lines()
		s := server{offers: map[string]string{}}
		_ = s.readGreeting(lines)
		for _, ref := range s.refs {
			if !refs.ValidName(ref.Name) || ref.Target != "" && !refs.ValidName(ref.Target) {
				t.Errorf("accepted %+v", ref)
			}
		}
	})
}
