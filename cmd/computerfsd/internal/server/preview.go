package server

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// A preview has a host name of its own. Browsers keep scripts and storage apart by origin, but cookies
// by host name alone, so neither a path nor a port would do. Its first URL has the token as a
// parameter, which is traded for a cookie that no script can read.
const (
	previewParameter = "computerfs-preview"
	previewCookie    = "computerfs-preview"
	// framedCookie is the same token for a preview in another site's frame, where the first is not sent.
	framedCookie = previewCookie + "-framed"
)

// ServePreviews is [Server.Serve] for browsers. It has none of the API's routes, and ignores its token.
func (s *Server) ServePreviews(web *http.Server, listener net.Listener) error {
	return serveWatched(web, listener, http.HandlerFunc(s.handlePreview), s.config.Stall)
}

func (s *Server) handlePreview(w http.ResponseWriter, r *http.Request) {
	started := time.Now()
	response := &response{ResponseWriter: w, label: "preview"}
	defer func() {
		s.metrics.countRequest(r, response, started)
		s.config.Logger.Info("preview", "workspace", r.PathValue("name"), "method", r.Method, "path", r.URL.Path,
			"status", response.status, "duration", time.Since(started), "error", response.failure)
	}()
	origin := s.config.PreviewURL.Scheme + "://" + r.Host
	if token := r.URL.Query().Get(previewParameter); token != "" {
		s.enterPreview(response, r, origin, token)
		return
	}
	grant, err := s.authorisePreview(r, origin)
	if err != nil {
		response.fail(err)
		return
	}
	response.caller = caller{grant}
	r.SetPathValue("name", grant.Subject)
	deleteHeaders(r.Header, ownHeaders)
	s.serve(route{access: writers, effect: changes, handle: func(_ *Server, c *call) error {
		inner := url.URL{Path: r.URL.Path, RawPath: r.URL.RawPath, RawQuery: r.URL.RawQuery}
		return c.proxyPort(grant.Port, inner, browserPolicy{grant.Port, origin, s.tokens})
	}}, response, r)
}

var errNoPreviewToken = refusal(http.StatusUnauthorized,
	"this preview's token is missing, wrong or expired: open the whole URL that you were given, or ask for a new one")

// enterPreview sets the cookies, and sends the browser to the same URL without the token.
func (s *Server) enterPreview(response *response, r *http.Request, origin, token string) {
	grant, valid := s.readPreviewToken(token, r.Host)
	if !valid {
		response.fail(errNoPreviewToken)
		return
	}
	cookie := http.Cookie{
		Name: previewCookie, Value: token, Path: "/", Expires: grant.ExpiresAt.Time, HttpOnly: true,
		Secure: s.config.PreviewURL.Scheme == "https", SameSite: http.SameSiteLaxMode,
	}
	http.SetCookie(response, &cookie)
	cookie.Name = framedCookie
	cookie.Secure = true
	cookie.Partitioned = true
	cookie.SameSite = http.SameSiteNoneMode
	http.SetCookie(response, &cookie)

	rest := *r.URL
	pairs := slices.DeleteFunc(strings.Split(rest.RawQuery, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name) // a malformed one is not the token's
		return name == previewParameter
	})
	rest.RawQuery = strings.Join(pairs, "&")
	response.Header().Set("Location", origin+rest.RequestURI())
	response.Header().Set("Cache-Control", "no-store")
	response.WriteHeader(http.StatusTemporaryRedirect)
}

func (s *Server) authorisePreview(r *http.Request, origin string) (claims, error) {
	if isFromAnotherPage(r, origin) {
		return claims{}, refusal(http.StatusForbidden, "a page of another origin may open a preview, but not use it")
	}
	// A page can add cookies of these names, so each is tried.
	for _, cookie := range slices.Concat(r.CookiesNamed(previewCookie), r.CookiesNamed(framedCookie)) {
		if grant, valid := s.readPreviewToken(cookie.Value, r.Host); valid {
			return grant, nil
		}
	}
	return claims{}, errNoPreviewToken
}

// isFromAnotherPage does not leave it to SameSite, since the previews under one domain are one site.
func isFromAnotherPage(r *http.Request, origin string) bool {
	switch r.Header.Get("Sec-Fetch-Site") {
	case "same-origin", "none":
		return false
	case "":
		sender := r.Header.Get("Origin")
		return sender != "" && !strings.EqualFold(sender, origin)
	default:
		return r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Mode") != "navigate"
	}
}
