package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// checkOrigin refuses a request that a browser makes for a page from elsewhere.
func checkOrigin(r *http.Request) error {
	for _, origin := range r.Header.Values("Origin") {
		// A certificate vouches for the name, so over TLS there is no rebinding.
		certified := r.TLS != nil && strings.EqualFold(origin, "https://"+r.Host)
		if !certified && !isOwnOrigin(origin, r.Host) {
			return refusal(http.StatusForbidden,
				"the Origin %.200q is not this server's: send none, or have a proxy check and remove it", origin)
		}
	}
	return nil
}

// isOwnOrigin trusts no DNS name. After DNS rebinding, a foreign page's name leads here, and so
// its Origin agrees with its Host.
func isOwnOrigin(origin, host string) bool {
	if !strings.EqualFold(origin, "http://"+host) && !strings.EqualFold(origin, "https://"+host) {
		return false
	}
	name := (&url.URL{Host: host}).Hostname()
	_, err := netip.ParseAddr(name)
	return err == nil || strings.EqualFold(name, "localhost")
}
