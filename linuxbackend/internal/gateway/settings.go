package gateway

import (
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/internal/host/network"
	"github.com/computerfs/computerfs/internal/pure/secret"
)

// noProxy lists the machine's own addresses. Where one is granted, it has a listener.
const noProxy = "localhost,127.0.0.1,::1,0.0.0.0,computerfs,127.0.0.0/8"

// Settings lead the machine's programs to the gateway. They hold nothing private.
type Settings struct {
	// Files holds contents by absolute path, all below /etc.
	Files map[string][]byte
	// Environ holds NAME=value pairs for every call.
	Environ []string
	// GitConfig belongs in git's system configuration.
	GitConfig string
}

// Settings returns what the machine must be given.
func (g *Gateway) Settings() Settings { return g.settings }

func newSettings(grant *network.Grant, own *authority) Settings {
	s := Settings{Files: map[string][]byte{
		"/etc/resolv.conf": fmt.Appendf(nil, "nameserver %s\n", nameServerAddress.Addr()),
	}}
	s.set("http://"+proxyAddress.String(), "http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
	s.set(noProxy, "no_proxy", "NO_PROXY")
	if !grant.IsEmpty() {
		s.addTrust(own)
	}
	s.Environ = append(s.Environ, grant.StandIns()...)
	var config strings.Builder
	for _, origin := range grant.GitOrigins() {
		fmt.Fprintf(&config, "[credential %q]\n\thelper = \"!f() { echo username=%s; echo password=%s; }; f\"\n",
			origin, secret.GitUser, secret.GitPassword)
	}
	s.GitConfig = config.String()
	return s
}

func (s *Settings) set(value string, names ...string) {
	for _, name := range names {
		s.Environ = append(s.Environ, name+"="+value)
	}
}
