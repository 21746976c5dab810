package server

import (
	"bufio"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/porttest"
)

// startWithPort has a server on port 3000 of the workspace a.
func startWithPort(t *testing.T, adjust func(*Config)) testServer {
	bind := porttest.Bind(t)
	s := start(t, func(c *Config) {
		c.Backend = computerfs.LinuxBackend
		c.Options.Linux.ReadOnlyBinds = []string{bind}
		if adjust != nil {
			adjust(c)
		}
	})
	if _, text := s.call("POST a/exec", scriptBody(porttest.Script)); !strings.Contains(text, `"job":2`) {
		t.Fatalf("the server did not start: %s", text)
	}
	return s
}

var unredirected = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (s testServer) portRequest(method, path string, body io.Reader) *http.Request {
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+"/v1/workspaces/a/ports/3000"+path, body)
	if err != nil {
		s.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer secret")
	return request
}

func (s testServer) do(request *http.Request) (*http.Response, string) {
	s.Helper()
	response, err := unredirected.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		s.Fatal(err)
	}
	return response, string(text)
}

func TestTheLinuxBackendIsTheDefaultWhereItIsOffered(t *testing.T) {
	t.Parallel()
	s := startWithPort(t, nil)
	s.want("POST a/exec", scriptBody("cd /tmp; echo > /dev/tcp/localhost/3000"), 200, `"exitCode":0`)
	s.want("POST a/exec", scriptBody("pwd"), 200, `"/workspace\n"`)
	s.want("POST a/exec", `{"script": "test -e /opt/porttest", "backend": "shell"}`, 200, `"exitCode":1`)
	s.want("POST a/mcp", toolCall("bash", `{"command": "sleep 1000 &"}`), 200, "left running is job")
	s.want("POST b/exec", scriptBody("echo > /dev/tcp/localhost/3000"), 200, "refused")
	s.want("GET b/ports/3000/", "", 502, "ECONNREFUSED")
	s.want("GET absent/ports/3000/", "", 404, "does not exist")
	s.want("GET a/ports/65536/", "", 400, "a port is")
	s.want("DELETE a/jobs/2", "", 200, `"leftBy":1`)
	s.want("GET a/ports/3000/", "", 502, "nothing is listening on port 3000")
}

func TestAPortGetsTheRequestAsItWasSentButForCredentials(t *testing.T) {
	t.Parallel()
	s := startWithPort(t, nil)
	const path = "/a%2Fb//c/../d?x=1;y=%zz"
	body := strings.Repeat("past --max-body ", 1000)
	request := s.portRequest("PROPFIND", path, strings.NewReader(body))
	request.Header.Set("X-Kept", "yes")
	request.Header.Set("Origin", s.url)
	request.Header.Set("Referer", s.url+"/page")
	for _, name := range []string{"Cookie", "Proxy-Authorization", "X-Forwarded-Access-Token", "Forwarded"} {
		request.Header.Set(name, "secret")
	}
	response, seen := s.do(request)
	for _, part := range []string{"PROPFIND " + path + " HTTP", "Host: localhost:3000", "X-Kept: yes", body} {
		if !strings.Contains(seen, part) {
			t.Errorf("%.50q is not in %.500s", part, seen)
		}
	}
	if strings.Contains(seen, "secret") || strings.Contains(seen, "127.0.0.1") || response.Header.Get(portHeader) != "3000" {
		t.Errorf("it saw %.500s, and answered %v", seen, response.Header)
	}
	request = s.portRequest("GET", "/", nil)
	request.Header.Del("Authorization")
	if response, _ := s.do(request); response.StatusCode != http.StatusUnauthorized {
		t.Errorf("with no token: %s", response.Status)
	}
}

func TestAPortCannotSpeakForTheAPIsOrigin(t *testing.T) {
	t.Parallel()
	s := startWithPort(t, nil)
	query := url.Values{"status": {"418"}}
	names := []string{
		"Set-Cookie", "Content-Security-Policy", "Clear-Site-Data", "Access-Control-Allow-Origin", "Refresh",
		"Service-Worker-Allowed", "X-Content-Type-Options", portHeader,
	}
	for _, name := range names {
		query.Set(name, "theirs")
	}
	response, _ := s.do(s.portRequest("GET", "/answer?"+query.Encode(), nil))
	for _, name := range names {
		if strings.Contains(strings.Join(response.Header.Values(name), " "), "theirs") {
			t.Errorf("%s passed", name)
		}
	}
	if response.StatusCode != 418 || !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "sandbox;") {
		t.Errorf("got %s %v", response.Status, response.Header)
	}
}

func TestARedirectFromAPortLeadsOnlyToThatPort(t *testing.T) {
	t.Parallel()
	s := startWithPort(t, nil)
	const prefix = "/v1/workspaces/a/ports/3000"
	for written, want := range map[string]string{
		"/login?next=1#top":       prefix + "/login?next=1#top",
		"http://localhost:3000/a": prefix + "/a",
		"../../../b/exec":         prefix + "/b/exec",
		"/v1/workspaces/b/exec":   prefix + "/v1/workspaces/b/exec",
		"/%2e%2E/%2e%2e/exec":     "",
		`/..\..\exec`:             "",
		s.url + "/v1":             "",
	} {
		response, _ := s.do(s.portRequest("POST", "/answer?status=307&Location="+url.QueryEscape(written), nil))
		if response.Header.Get("Location") != want || want == "" && response.Header.Get(locationHeader) != written {
			t.Errorf("%s: got %v", written, response.Header)
		}
	}
}

func TestAPortStreamsBothWaysAndUpgrades(t *testing.T) {
	t.Parallel()
	s := startWithPort(t, nil)
	body, sender := io.Pipe()
	defer sender.Close()
	response, err := unredirected.Do(s.portRequest("POST", "/duplex", io.MultiReader(strings.NewReader("\n"), body)))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	echoes := bufio.NewReader(response.Body)
	if _, err := echoes.ReadByte(); err != nil {
		t.Fatal(err)
	}
	porttest.WantEcho(t, sender, echoes)

	socket := porttest.Upgrade(t, unredirected, s.portRequest("GET", "/socket", nil))
	if len(socket.Cookies()) != 0 {
		t.Errorf("the upgrade set %v", socket.Cookies())
	}
}
