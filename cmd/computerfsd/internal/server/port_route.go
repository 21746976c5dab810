package server

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// portRoute is outside the mux, which would clean the path. It takes any method and any query.
var portRoute = route{
	path: named + "/ports/{port}/{path...}", access: writers, effect: changes, handle: (*Server).reachPort,
}

var portPath = regexp.MustCompile(`^(/v1/workspaces/([^/]+)/ports/([^/]+))(/.*)?$`)

// locationHeader stands for Location in a redirect that leads away from the port.
const locationHeader = "Computerfs-Location"

// matchPortRoute sets the path's values as the mux would, but leaves them escaped.
func matchPortRoute(r *http.Request) bool {
	parts := portPath.FindStringSubmatch(r.URL.EscapedPath())
	if parts == nil {
		return false
	}
	r.SetPathValue("prefix", parts[1])
	r.SetPathValue("name", parts[2])
	r.SetPathValue("port", parts[3])
	r.SetPathValue("path", strings.TrimPrefix(parts[4], "/"))
	return true
}

func (s *Server) reachPort(c *call) error {
	target, err := parsePort(c.request.PathValue("port"))
	if err != nil {
		return err
	}
	if c.isForwarded() && c.request.Header.Get("Upgrade") == tunnelProtocol {
		return c.serveTunnel(target)
	}
	inner := url.URL{RawPath: "/" + c.request.PathValue("path"), RawQuery: c.request.URL.RawQuery}
	inner.Path, err = url.PathUnescape(inner.RawPath)
	if err != nil {
		return refusal(http.StatusBadRequest, "%v", err)
	}
	return c.proxyPort(target, inner, programPolicy{target, c.request.PathValue("prefix")})
}

// programPolicy keeps a server in the machine from the API's token and origin.
type programPolicy struct {
	port port
	// prefix is the path of the port's route.
	prefix string
}

func (p programPolicy) editRequest(out *http.Request) {
	// A proxy in front may have added credentials of its own, under the last three.
	deleteHeaders(out.Header, "Authorization", "Cookie", "Origin", "Referer",
		"X-Forwarded-", "X-Auth-Request-", "Cf-Access-")
}

// editResponse removes each header by which a browser would let the answer act for the whole origin.
func (p programPolicy) editResponse(answered *http.Response) {
	deleteHeaders(answered.Header, "Set-Cookie", "Set-Login", "Clear-Site-Data", "Content-Security-Policy",
		"Access-Control-", "Service-Worker-", "Alt-Svc", "Strict-Transport-Security", "Nel", "Report", "Refresh",
		"Www-Authenticate", "Accept-Ch", "Critical-Ch", "Use-As-Dictionary", "Speculation-Rules", "X-Accel-", "X-Sendfile")
	answered.Header.Set("Content-Security-Policy", "sandbox; default-src 'none'; frame-ancestors 'none'")
	answered.Header.Set("X-Content-Type-Options", "nosniff")
	p.confineRedirect(answered)
}

// confineRedirect lets a redirect lead only to the same port. A client that followed one to another
// route would send its token along, and so do there what the machine chose.
func (p programPolicy) confineRedirect(answered *http.Response) {
	written := answered.Header.Get("Location")
	target, err := answered.Location()
	answered.Header.Del("Location")
	if written == "" {
		return
	}
	if err != nil || !p.port.isNamedBy(target) || climbs(target.Path) {
		answered.Header.Set(locationHeader, written)
		return
	}
	within := url.URL{Path: target.Path, RawPath: target.RawPath, RawQuery: target.RawQuery, Fragment: target.Fragment}
	answered.Header.Set("Location", p.prefix+"/"+strings.TrimPrefix(within.String(), "/"))
}

// climbs finds the ".." that was escaped, or set off by backslashes, which some clients resolve too.
func climbs(path string) bool {
	return slices.Contains(strings.Split(strings.ReplaceAll(path, `\`, "/"), "/"), "..")
}
