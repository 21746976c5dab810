package page

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

// Local serves the page at the root of a loopback address, to whoever has the token.
type Local struct {
	API   API
	Token string
}

// IsLoopback reports whether a host, with no port, can only be this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func (l Local) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Any other name may be a foreign site's, made to lead here. The port is free, for ssh's forwarding.
	if !IsLoopback((&url.URL{Host: r.Host}).Hostname()) {
		sendRefusal(w, http.StatusForbidden, "the Host must be localhost or a loopback address")
		return
	}
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "http://"+r.Host) {
			sendRefusal(w, http.StatusForbidden, "the Origin is not this page's")
			return
		}
	}
	name, isCall := strings.CutPrefix(r.URL.Path, "/api/")
	switch {
	case isCall && l.hasToken(r):
		if err := l.API.Serve(w, r, name); err != nil {
			sendRefusal(w, http.StatusInternalServerError, wording.Describe(err))
		}
	case isCall:
		w.Header().Set("WWW-Authenticate", "Bearer")
		sendRefusal(w, http.StatusUnauthorized, "open the whole URL that computerfs ui printed, with its token")
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		ServeAsset(w, strings.TrimPrefix(r.URL.Path, "/"))
	default:
		sendRefusal(w, http.StatusMethodNotAllowed, "the page's files take GET")
	}
}

func (l Local) hasToken(r *http.Request) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(given), []byte(l.Token)) == 1
}
