package server

import (
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/porttest"
)

// previewServer also listens for browsers.
type previewServer struct {
	testServer
	address string
}

func startWithPreviews(t *testing.T) previewServer {
	s := startWithPort(t, func(c *Config) { c.PreviewURL = &url.URL{Scheme: "http", Host: "preview.test"} })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	web := &http.Server{}
	go func() { _ = s.handler.ServePreviews(web, listener) }() // it ends with Close
	t.Cleanup(func() { _ = web.Close() })
	return previewServer{s, listener.Addr().String()}
}

// preview is what a browser holds.
type preview struct{ host, token string }

func (s previewServer) grant(path string) preview {
	_, text := s.call("POST "+path, "")
	var granted struct{ URL string }
	_ = json.Unmarshal([]byte(text), &granted) // it is checked below
	entrance, err := url.Parse(granted.URL)
	if err != nil || entrance.Host == "" {
		s.Fatalf("no preview: %s", text)
	}
	return preview{entrance.Host, entrance.Query().Get(previewParameter)}
}

func (s previewServer) request(p preview, path string, headers ...string) *http.Request {
	request, _ := http.NewRequestWithContext(s.Context(), "GET", "http://"+s.address+path, nil)
	request.Host = p.host
	request.Header.Set("Cookie", "own=1; "+previewCookie+"=stale; "+previewCookie+"="+p.token)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	return request
}

func TestAPreviewsTokenBecomesACookieThatThePortNeverSees(t *testing.T) {
	t.Parallel()
	s := startWithPreviews(t)
	p := s.grant("a/previews/3000")
	origin := "http://" + p.host
	entered, _ := s.do(s.request(preview{host: p.host}, "/page?a=1&"+previewParameter+"="+p.token))
	cookies := entered.Cookies()
	if entered.Header.Get("Location") != origin+"/page?a=1" || len(cookies) != 2 || !cookies[0].HttpOnly {
		t.Fatalf("got %s %v", entered.Status, entered.Header)
	}
	_, seen := s.do(s.request(p, "/page", "Origin: "+origin, "Referer: "+origin+"/a", "Authorization: Bearer secret"))
	for _, part := range []string{"Cookie: own=1\r", "Origin: http://localhost:3000\r", "Referer: http://localhost:3000/a"} {
		if !strings.Contains(seen, part) || strings.Contains(seen, "secret") {
			t.Errorf("want %q and no token in %s", part, seen)
		}
	}
	if _, seen := s.do(s.request(p, "/", "Authorization: Bearer own")); !strings.Contains(seen, "Bearer own") {
		t.Errorf("the application's own token is not in %s", seen)
	}
	query := url.Values{
		"status": {"302"}, "Location": {"http://localhost:3000/next"},
		"Set-Cookie": {"a=b; domain=preview.test; Path=/", previewCookie + "=theirs"},
	}
	answered, _ := s.do(s.request(p, "/answer?"+query.Encode()))
	if strings.Join(answered.Header.Values("Set-Cookie"), ",") != "a=b; Path=/" ||
		answered.Header.Get("Location") != origin+"/next" {
		t.Errorf("got %v", answered.Header)
	}
	porttest.Upgrade(t, unredirected, s.request(p, "/socket", "Origin: "+origin))
}

func TestAPreviewsTokenGrantsNothingElse(t *testing.T) {
	t.Parallel()
	s := startWithPreviews(t)
	p := s.grant("a/previews/3000")
	otherPort := s.grant("a/previews/3001")
	s.want("PUT b", "", 201, "")
	otherWorkspace := s.grant("b/previews/3000")
	expired := s.expire(p.token)
	onAPI := s.portRequest("GET", "/", nil)
	onAPI.Header.Set("Authorization", "Bearer "+p.token)
	for what, row := range map[string]struct {
		request *http.Request
		status  int
	}{
		"its own":           {s.request(p, "/"), 200},
		"a link to it":      {s.request(p, "/", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: navigate"), 200},
		"the API's token":   {s.request(preview{p.host, "secret"}, "/", "Authorization: Bearer secret"), 401},
		"another port":      {s.request(preview{p.host, otherPort.token}, "/"), 401},
		"another workspace": {s.request(preview{p.host, otherWorkspace.token}, "/"), 401},
		"another host":      {s.request(preview{otherPort.host, p.token}, "/?"+previewParameter+"="+p.token), 401},
		"an edited token":   {s.request(preview{otherWorkspace.host, spliceTokens(otherWorkspace.token, p.token)}, "/"), 401},
		"an expired token":  {s.request(preview{p.host, expired}, "/"), 401},
		"a sibling's page":  {s.request(p, "/", "Sec-Fetch-Site: same-site", "Sec-Fetch-Mode: no-cors"), 403},
		"a foreign socket":  {s.request(p, "/socket", "Origin: http://"+otherPort.host), 403},
		"on the API":        {onAPI, 401},
	} {
		if response, text := s.do(row.request); response.StatusCode != row.status {
			t.Errorf("%s: got %s %s", what, response.Status, text)
		}
	}
	if _, seen := s.do(s.request(p, "/v1/workspaces/a/log")); !strings.HasPrefix(seen, "GET /v1/workspaces/a/log") {
		t.Errorf("the API's path gave %s", seen)
	}
	s.want("POST a/previews/3000", `{"expiresIn": 0}`, 400, "expiresIn")
}

func TestAPreviewEndsWithTheTokenThatAskedForIt(t *testing.T) {
	t.Parallel()
	s := startWithPreviews(t)
	writer := s
	writer.testServer = s.as(s.mint("a", "write"))
	p := writer.grant("a/previews/3000")
	asked, _ := s.handler.tokens.read(writer.token)
	given, _ := s.handler.tokens.read(p.token)
	if !given.ExpiresAt.Equal(asked.ExpiresAt.Time) {
		t.Errorf("it lasts until %v, and its token until %v", given.ExpiresAt, asked.ExpiresAt)
	}
	response, seen := s.do(s.request(p, "/", "Authorization: Bearer "+writer.token))
	if response.StatusCode != 200 || strings.Contains(seen, writer.token) {
		t.Errorf("got %s %s", response.Status, seen)
	}
	s.want("DELETE a/tokens", "", 204, "")
	if response, text := s.do(s.request(p, "/")); response.StatusCode != 401 {
		t.Errorf("after a revocation, got %s %s", response.Status, text)
	}
}
