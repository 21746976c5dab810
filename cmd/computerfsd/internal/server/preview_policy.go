package server

import (
	"net/http"
	"slices"
	"strings"
)

// browserPolicy gives a server in the machine an origin of its own. It is told that the origin is
// http://localhost:PORT, so its checks of Host and Origin pass with no setting.
type browserPolicy struct {
	port port
	// origin is the preview's, as the browser has it.
	origin string
	tokens *tokens
}

func (p browserPolicy) editRequest(out *http.Request) {
	deleteHeaders(out.Header, "X-Forwarded-", "X-Auth-Request-", "Cf-Access-")
	for _, name := range []string{"Origin", "Referer"} {
		rest, own := strings.CutPrefix(out.Header.Get(name), p.origin)
		if own && (rest == "" || rest[0] == '/') {
			out.Header.Set(name, "http://"+p.port.host()+rest)
		}
	}
	// The application's own Authorization passes. A client may send the API's out of habit.
	if slices.ContainsFunc(out.Header.Values("Authorization"), p.isAPIToken) {
		out.Header.Del("Authorization")
	}
	cookies := strings.Split(strings.Join(out.Header.Values("Cookie"), "; "), ";")
	kept := strings.TrimSpace(strings.Join(slices.DeleteFunc(cookies, isPreviewCookie), ";"))
	out.Header.Del("Cookie")
	if kept != "" {
		out.Header.Set("Cookie", kept)
	}
}

func (p browserPolicy) isAPIToken(authorization string) bool {
	_, err := p.tokens.identify(authorization)
	return err == nil
}

func (p browserPolicy) editResponse(answered *http.Response) {
	// These would reach beyond this host name, or command a proxy in front.
	deleteHeaders(answered.Header, "Clear-Site-Data", "Alt-Svc", "X-Accel-", "X-Sendfile")
	cookies := slices.DeleteFunc(answered.Header["Set-Cookie"], isPreviewCookie)
	answered.Header.Del("Set-Cookie")
	for _, cookie := range cookies {
		answered.Header.Add("Set-Cookie", withoutDomain(cookie))
	}
	// A shared cache in front would serve the answer to those with no token.
	answered.Header.Add("Cache-Control", "private")
	target, err := answered.Location()
	if err == nil && p.port.isNamedBy(target) {
		target.Scheme, target.Host, _ = strings.Cut(p.origin, "://")
		answered.Header.Set("Location", target.String())
	}
}

func isPreviewCookie(cookie string) bool {
	name, _, _ := strings.Cut(cookie, "=")
	name = strings.TrimSpace(name)
	return name == previewCookie || name == framedCookie
}

// withoutDomain keeps a cookie to the preview's own host name.
func withoutDomain(cookie string) string {
	parts := strings.Split(cookie, ";")
	attributes := slices.DeleteFunc(parts[1:], func(attribute string) bool {
		name, _, _ := strings.Cut(attribute, "=")
		return strings.EqualFold(strings.TrimSpace(name), "Domain")
	})
	return strings.Join(parts[:1+len(attributes)], ";")
}
